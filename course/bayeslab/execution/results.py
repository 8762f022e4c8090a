"""Turn an evaluation into a result for each exercise. An uncertain score is `needs_review`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bayeslab.checking.result import CheckResult, Status
from bayeslab.execution.attempts import Attempt
from bayeslab.execution.cells import CodeCell, ExecutionRole
from bayeslab.execution.errors import is_environment_error
from bayeslab.execution.evaluation import ExerciseState, NotebookEvaluation
from bayeslab.execution.protocol import CellError
from bayeslab.execution.session import CRASH, TIMEOUT
from bayeslab.execution.statements import find_missing_optional_import, parse_statements
from bayeslab.notebook import Cell

ENVIRONMENT_MESSAGE = "Your answer needs something that is not available during grading."
SAVED_PASS_MESSAGE = "This answer passed when you last ran its check, but fails in a new kernel."


def build_check_results(
    evaluation: NotebookEvaluation, cells: Sequence[Cell]
) -> dict[str, CheckResult]:
    """Return the results of `evaluation` by exercise. `cells` is the notebook, with its outputs."""
    saved_outputs = {text for cell in cells for text in cell.check_outputs}
    results = {
        name: _build_check_result(evaluation, state, saved_outputs)
        for name, state in evaluation.exercises.items()
    }
    failed_names = [name for name, result in results.items() if not result.passed]
    return {name: result.add_failed_dependency(failed_names) for name, result in results.items()}


def _build_check_result(
    evaluation: NotebookEvaluation, state: ExerciseState, saved_outputs: Collection[str]
) -> CheckResult:
    best, tests = state.best_attempt, state.tests
    if best and best.result.passed:
        return best.result
    if state.review_reason:
        return tests.make_zero_result(Status.NEEDS_REVIEW, state.review_reason)
    is_defined = bool(best and (best.visible_response.call_results or best.was_terminated))
    is_name_missing = not is_defined or any(map(_has_name_error, state.attempts))
    if failure := next(_find_environment_failures(evaluation, state, is_name_missing), ""):
        return tests.make_zero_result(Status.NEEDS_REVIEW, ENVIRONMENT_MESSAGE, failure)
    result = best.result if best and is_defined else tests.make_zero_result(Status.NOT_ATTEMPTED)
    if not is_defined or (best and _has_name_error(best)):
        result = _add_cell_error(evaluation, result, is_defined)
    passing_output = replace(result, points=result.max_points, status=Status.PASSED).headline
    has_raised = result.status in (Status.ERROR, Status.TIMEOUT) or (
        best and best.list_exceptions()
    )
    if has_raised and passing_output in saved_outputs:
        # The student may have another version of Python or of a library, or a faster machine.
        failure_details = "\n".join(filter(None, [result.failure_details, result.message]))
        return tests.make_zero_result(Status.NEEDS_REVIEW, SAVED_PASS_MESSAGE, failure_details)
    return result


def _has_name_error(attempt: Attempt) -> bool:
    return any(call.error_type == "NameError" for call in attempt.list_exceptions())


def _find_environment_failures(
    evaluation: NotebookEvaluation, state: ExerciseState, is_name_missing: bool
) -> Iterator[str]:
    """Describe each failure that the grading environment caused and that the answer depends on."""
    is_forbidden = evaluation.context.is_forbidden_access
    for attempt in state.attempts:
        for is_hidden in (False, True):
            for call in attempt.list_exceptions(hidden=is_hidden):
                if is_environment_error(call.error_type) and not is_forbidden(call.error_message):
                    visible_text = f"{call.error_line}\n{call.error_type}: {call.error_message}"
                    yield "It failed on a hidden case." if is_hidden else visible_text
    dependencies = evaluation.get_dependencies(state.tests.suite.name)
    statements = (
        dependencies.named | dependencies.dynamic if is_name_missing else dependencies.named
    )
    for location, error in evaluation.environment_errors.items():
        if location in statements and not is_forbidden(error.message):
            yield error.description
    local_modules = evaluation.context.local_modules
    for cell, index in dependencies.named:
        statement = parse_statements(cell.source)[index]
        if module := find_missing_optional_import(statement, local_modules):
            yield f"{cell.label} handles the absence of the package {module}."
    for cell, error in _list_cell_errors(evaluation, dependencies.cells):
        if cell.role is not ExecutionRole.STUDENT and error.type_name in (TIMEOUT, CRASH):
            yield error.description


def _add_cell_error(
    evaluation: NotebookEvaluation, result: CheckResult, is_defined: bool
) -> CheckResult:
    """Explain a missing name by the error that prevented its definition."""
    dependencies = evaluation.get_dependencies(result.name)
    if is_defined:
        errors = [
            error
            for cell, error in _list_cell_errors(evaluation, dependencies.cells)
            if (cell, error.statement_index) in dependencies.named
            or error.type_name in (TIMEOUT, CRASH)
        ]
        message = "This line failed, and your answer depends on it."
    else:
        cells = {
            *evaluation.find_answer_cells(result.name),
            *(cell for cell, _ in dependencies.named),
        }
        errors = [error for _, error in _list_cell_errors(evaluation, cells)]
        message = "This line failed, so your answer was never defined."
    if not errors:
        return result
    # Prefer the student's own error to an environment error.
    error = min(errors, key=lambda error: error.is_environment_error)
    failure_details = "\n\n".join(filter(None, [error.description, result.failure_details]))
    status = Status.TIMEOUT if error.type_name == TIMEOUT else Status.ERROR
    result = replace(result, message=message, failure_details=failure_details, mistake="")
    return result if result.points else replace(result, status=status)


def _list_cell_errors(
    evaluation: NotebookEvaluation, cells: Collection[CodeCell]
) -> list[tuple[CodeCell, CellError]]:
    return [
        (cell, error)
        for cell, errors in evaluation.cell_errors.items()
        if cell in cells
        for error in errors
        if error.type_name != "NotImplementedError"
    ]


def describe_cell_errors(evaluation: NotebookEvaluation) -> list[str]:
    """Return a line for each student cell of `evaluation` that has a reportable error."""
    return [
        describe_cell_error(errors)
        for cell, errors in evaluation.cell_errors.items()
        if cell.role is ExecutionRole.STUDENT and any(map(_is_reportable, errors))
    ]


def describe_cell_error(errors: Sequence[CellError]) -> str:
    """Describe the first reportable one of a cell's `errors`, or else the first, in one line."""
    error = next(filter(_is_reportable, errors), errors[0])
    return f"A statement did not run: {error.description}".replace("\n", " - ")


def _is_reportable(error: CellError) -> bool:
    """A stub raises NotImplementedError, and skipping a lesson cell can cause a NameError."""
    return error.type_name not in ("NameError", "NotImplementedError")
