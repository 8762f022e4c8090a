"""Score a notebook's exercises. The best attempt counts, and a full score ends the search.

An exercise is scored after each cell that defines it, at its test cell and at the end of the
notebook. In further runs, it is also scored after each cell that it depends on.

All text shown to a student comes from the visible cases. So that it cannot reveal a hidden case, a
process receives none until it has run all its visible cases. Hidden cases can only lower a score.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bayeslab.execution.attempts import Attempt, ExerciseTests
from bayeslab.execution.cells import CodeCell, ExecutionRole
from bayeslab.execution.dependencies import Dependencies, DependencyGraph
from bayeslab.execution.errors import BudgetExceededError
from bayeslab.execution.protocol import CellError
from bayeslab.execution.schedule import Run, build_first_run, build_further_runs, build_isolated_run
from bayeslab.execution.session import NotebookContext, Session
from bayeslab.notebook import scan_defined_names

_MAX_EXTRA_ATTEMPTS = 30


@dataclass
class ExerciseState:
    """The attempts at one exercise, across all runs of a notebook."""

    tests: ExerciseTests
    attempts: list[Attempt] = field(default_factory=list)  # only those whose points are final
    defining_cells: set[CodeCell] = field(default_factory=set)
    # The sequences of relevant cells after which the answer hung or crashed.
    terminated_after: set[tuple[CodeCell, ...]] = field(default_factory=set)
    review_reason: str = ""

    @property
    def best_attempt(self) -> Attempt | None:
        """The earliest attempt with the highest rank, or None if there is none."""
        return max(self.attempts, key=lambda attempt: attempt.rank, default=None)

    @property
    def has_passed(self) -> bool:
        """Whether any attempt earned all the points."""
        return any(attempt.result.passed for attempt in self.attempts)


@dataclass
class _RunState:
    """The state of one run while its visible cases are scored. The keys are exercise names."""

    run: Run
    names: Collection[str]  # the exercises to score
    is_first: bool
    open_names: set[str]  # those of `names` that may still get an attempt
    attempts: list[Attempt] = field(default_factory=list)
    # An exercise has an entry once the student's code has defined it.
    attempts_since_definition: dict[str, list[Attempt]] = field(default_factory=dict)
    # A test cell is not executed, so it can reuse the attempt made after the previous cell.
    attempt_since_last_cell: dict[str, Attempt] = field(default_factory=dict)

    def record_execution(self, defined_names: Collection[str]) -> None:
        """Record that a cell was executed, and gave new values to `defined_names`."""
        self.attempt_since_last_cell.clear()
        for name in defined_names:
            for attempt in self.attempts_since_definition.get(name, ()):
                attempt.is_latest_definition = False
            self.attempts_since_definition[name] = []

    def add_attempt(self, name: str, attempt: Attempt) -> None:
        """Record a new `attempt` at the exercise `name`."""
        self.attempts.append(attempt)
        self.attempts_since_definition[name].append(attempt)
        self.attempt_since_last_cell[name] = attempt


class NotebookEvaluation:
    """Scores the exercises of `tests` by executing `cells` in processes that `context` starts.

    Call `run`, and then read `exercises` and `cell_errors`.
    """

    def __init__(
        self, cells: Sequence[CodeCell], tests: Sequence[ExerciseTests], context: NotebookContext
    ) -> None:
        self.cells, self.context = cells, context
        self.exercises = {exercise.suite.name: ExerciseState(exercise) for exercise in tests}
        # From each cell's first execution, and never from a process that has seen hidden cases.
        self.cell_errors: dict[CodeCell, tuple[CellError, ...]] = {}
        self.environment_errors: dict[tuple[CodeCell, int], CellError] = {}
        self._dependencies: dict[str, Dependencies] = {}

    def run(self) -> None:
        """Execute the notebook, and repeat it in other orders while a score could improve."""
        open_names = list(self.exercises)
        try:
            self._score_run(build_first_run(self.cells), open_names, is_first=True)
            open_names = list(filter(self._can_improve, open_names))
            if not open_names:
                return
            for run, names in self._generate_further_runs(open_names):
                if names := [name for name in names if not self.exercises[name].has_passed]:
                    self._score_run(run, names, is_first=False)
        except BudgetExceededError as error:
            for name in open_names:
                self.exercises[name].review_reason = str(error)

    def get_dependencies(self, name: str) -> Dependencies:
        """Return the statements that can affect the exercise `name`."""
        if name not in self._dependencies:
            self._dependencies[name] = self._graph.find_dependencies([name])
        return self._dependencies[name]

    def find_answer_cells(self, name: str) -> list[CodeCell]:
        """Return the student's cells that define the exercise `name`, or appear intended to."""
        return [
            cell
            for cell, names in self._scanned_names.items()
            if name in names or cell in self.exercises[name].defining_cells
        ]

    @cached_property
    def _scanned_names(self) -> dict[CodeCell, set[str]]:
        return {
            cell: {cell.grade_id, *scan_defined_names(cell.source)}
            for cell in self.cells
            if cell.role is ExecutionRole.STUDENT
        }

    @cached_property
    def _input_factories(self) -> set[str]:
        return {name for state in self.exercises.values() for name in state.tests.input_factories}

    @cached_property
    def _graph(self) -> DependencyGraph:
        # A stub is not a version of an answer.
        return DependencyGraph(
            [
                cell
                for cell in self.cells
                if cell.role is not ExecutionRole.TEST and not self._is_stub(cell)
            ]
        )

    def _is_stub(self, cell: CodeCell) -> bool:
        return cell.role is ExecutionRole.SETUP and cell.grade_id in self.exercises

    def _generate_further_runs(self, names: list[str]) -> Iterator[tuple[Run, list[str]]]:
        """Yield each run with the exercises that it could improve. The slow runs come last."""
        failed = {cell for cell, errors in self.cell_errors.items() if errors}
        answers = {cell for name in self.exercises for cell in self.find_answer_cells(name)}
        for run in build_further_runs(self.cells, failed, answers, include_lesson=False):
            yield run, names
        for name in names:
            yield build_isolated_run(self.cells, self.get_dependencies(name).cells), [name]
        names = [name for name in names if self.get_dependencies(name).needs_lesson_cells]
        cells = self._remove_hanging_cells()
        for run in build_further_runs(cells, failed, answers, include_lesson=True):
            yield run, names

    def _can_improve(self, name: str) -> bool:
        state = self.exercises[name]
        if state.has_passed:
            return False
        dependencies = self.get_dependencies(name)
        if not state.attempts:
            return bool(dependencies.cells)
        has_raised = any(
            attempt.list_exceptions() or attempt.list_exceptions(hidden=True)
            for attempt in state.attempts
        )
        has_opaque_state = bool(self.context.local_modules)
        return has_raised or has_opaque_state or not dependencies.is_order_independent

    def _remove_hanging_cells(self) -> list[CodeCell]:
        """Return the cells, without the lesson's cells that mention an answer which hangs."""
        hanging = {name for name, state in self.exercises.items() if state.terminated_after}
        return [
            cell
            for cell in self.cells
            if cell.role is not ExecutionRole.LESSON
            or hanging.isdisjoint(re.findall(r"\w+", cell.source))
        ]

    def _score_run(self, run: Run, names: Collection[str], *, is_first: bool) -> None:
        run_state = _RunState(run, names, is_first, open_names=set(names))
        with self._open_session(run, names) as session:
            self._run_visible_cases(session, run_state)
            pending = []
            for attempt in run_state.attempts:
                if attempt.needs_hidden_cases:
                    pending.append(attempt)
                else:
                    self._record_attempt(run, attempt)
            if is_first:
                self._confirm_attempts(session, run, pending)
        self._repeat_with_hidden_cases(run, pending)

    def _confirm_attempts(self, session: Session, run: Run, attempts: Sequence[Attempt]) -> None:
        """Record each of `attempts` that keeps its points on the hidden cases at the end of `run`.

        Later cells seldom change an answer, so this usually avoids repeating the run.
        """
        for attempt in filter(self._can_be_best, attempts):
            if attempt.is_latest_definition:
                trial = replace(attempt)
                trial.run_hidden_cases(session)
                if trial.result.points == attempt.result.points:
                    self._record_attempt(run, trial)

    def _can_be_best(self, attempt: Attempt) -> bool:
        state = self.exercises[attempt.result.name]
        best = state.best_attempt
        return not state.has_passed and (best is None or attempt.rank > best.rank)

    def _repeat_with_hidden_cases(self, run: Run, attempts: Sequence[Attempt]) -> None:
        """Repeat `run` in a new process, and finish each attempt at the cell where it was made."""
        with self._open_session(run, ()) as session:
            executed_count = 0
            for attempt in filter(self._can_be_best, attempts):
                for cell in run.cells[executed_count : attempt.cell_index + 1]:
                    if cell.role is not ExecutionRole.TEST:
                        session.execute_cell(cell)
                executed_count = attempt.cell_index + 1
                state = self.exercises[attempt.result.name]
                if not self._is_known_to_hang(state, run, attempt.cell_index):
                    attempt.run_hidden_cases(session)
                    self._record_attempt(run, attempt)
                if session.has_terminated_cell:
                    state.review_reason = "A cell hung or crashed in only one of two equal runs."

    def _run_visible_cases(self, session: Session, run_state: _RunState) -> None:
        """Execute the run's cells, and after each one score the exercises that are due."""
        for index, cell in enumerate(run_state.run.cells):
            due_names = self._find_due_names(run_state, index)
            if cell.role is not ExecutionRole.TEST:
                defined_names = self._execute_cell(session, cell)
                run_state.record_execution(defined_names)
                due_names.update(defined_names)
            for name in sorted(due_names & run_state.open_names):
                if name in run_state.attempts_since_definition:
                    self._score_exercise(session, run_state, name, index)
            if not run_state.open_names:
                break

    def _find_due_names(self, run_state: _RunState, cell_index: int) -> set[str]:
        """Return the exercises to score after a cell, apart from those that it defines."""
        run, cell = run_state.run, run_state.run.cells[cell_index]
        names = set(cell.checked_names)
        if cell_index in (run.end_index, len(run.cells) - 1):
            names.update(run_state.names)
        elif not run_state.is_first and cell.role is not ExecutionRole.TEST:
            names.update(
                name
                for name in run_state.names
                if self._is_checkpoint(name, cell, run_state.attempts)
            )
        return names

    def _score_exercise(
        self, session: Session, run_state: _RunState, name: str, cell_index: int
    ) -> None:
        """Score the exercise `name` on its visible cases, after the cell at `cell_index`."""
        state, run = self.exercises[name], run_state.run
        if self._is_known_to_hang(state, run, cell_index):
            return
        attempt = run_state.attempt_since_last_cell.get(name)
        if attempt is None:
            attempt = Attempt.run_visible_cases(state.tests, session, cell_index)
            run_state.add_attempt(name, attempt)
            self._record_termination(run, attempt)
        attempt.is_at_test_cell |= name in run.cells[cell_index].checked_names
        if run_state.is_first and attempt.result.passed:
            run_state.open_names.remove(name)

    def _is_checkpoint(self, name: str, cell: CodeCell, attempts: Sequence[Attempt]) -> bool:
        """Return whether the exercise `name` depends on `cell`, and is cheap to score again."""
        if cell not in self.get_dependencies(name).cells or len(attempts) > _MAX_EXTRA_ATTEMPTS:
            return False
        return not any(attempt.has_reached_limit for attempt in self.exercises[name].attempts)

    def _execute_cell(self, session: Session, cell: CodeCell) -> list[str]:
        """Return the exercises to which the student's code gave a new value."""
        result = session.execute_cell(cell)
        self.cell_errors.setdefault(cell, result.errors)
        for error in result.errors:
            if error.is_environment_error:
                self.environment_errors.setdefault((cell, error.statement_index), error)
        if cell.role is not ExecutionRole.STUDENT:
            return []
        names = [name for name in result.rebound_names if name in self.exercises]
        for name in names:
            self.exercises[name].defining_cells.add(cell)
        return names

    def _open_session(self, run: Run, watched_names: Collection[str]) -> Session:
        return Session(
            self.context,
            [*(cell.source for cell in run.cells), *self._input_factories],
            continue_on_error=run.continue_on_error,
            watched_names=tuple(watched_names),
        )

    def _record_attempt(self, run: Run, attempt: Attempt) -> None:
        self.exercises[attempt.result.name].attempts.append(attempt)
        self._record_termination(run, attempt)

    def _record_termination(self, run: Run, attempt: Attempt) -> None:
        if attempt.was_terminated:
            name = attempt.result.name
            relevant = self._list_relevant_cells(name, run, attempt.cell_index)
            self.exercises[name].terminated_after.add(relevant)

    def _is_known_to_hang(self, state: ExerciseState, run: Run, cell_index: int) -> bool:
        """Return whether the answer has already hung or crashed after the same relevant cells.

        Each timeout takes seconds, so it is repeated only if the answer may have changed.
        """
        return bool(state.terminated_after) and (
            self._list_relevant_cells(state.tests.suite.name, run, cell_index)
            in state.terminated_after
        )

    def _list_relevant_cells(self, name: str, run: Run, cell_index: int) -> tuple[CodeCell, ...]:
        relevant = self.get_dependencies(name).cells
        latest_first = (cell for cell in run.cells[cell_index::-1] if cell in relevant)
        return tuple(dict.fromkeys(latest_first))
