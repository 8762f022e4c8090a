"""Prepare a course's assignment for grading."""

from collections.abc import Sequence
from dataclasses import replace

from bayesgrader.errors import InvalidTestError, UserError
from bayesgrader.grading.assignment import Assignment, GradingOptions, prepare_assignment
from bayesgrader.grading.source_changes import describe_source_changes
from bayesgrader.grading.validation import validate_assignment
from bayesgrader.notebook.template import NotebookTemplate
from bayesgrader.paths import Course
from bayesgrader.sandbox.pool import SandboxWorker
from bayesgrader.storage.nbgrader_db import load_settings
from bayesgrader.workflows.suites import load_released_suite
from bayeslab.execution.errors import KernelError

NBGRADER_DEFAULT_TIMEOUT = 30


def load_grading_options(course: Course, confined: bool) -> GradingOptions:
    """Return the options of `course`. The larger of `cpu_seconds` and `Execute.timeout` applies."""
    settings, timeout = load_settings(course), course.nbgrader_config.timeout_seconds
    limits = settings.limits
    check_seconds = max(limits.cpu_seconds, timeout or 0)
    # A plain test must not fail here if it would pass under nbgrader's own default.
    default_seconds = timeout or NBGRADER_DEFAULT_TIMEOUT
    assertion_seconds = check_seconds if settings.has_cpu_limit else default_seconds
    return GradingOptions(
        replace(limits, cpu_seconds=check_seconds),
        replace(limits, cpu_seconds=assertion_seconds),
        confined,
        course.nbgrader_config,
        tuple(path.resolve() for path in course.list_private_paths()),
    )


def prepare_course_assignment(
    course: Course,
    all_templates: Sequence[NotebookTemplate],
    assignment_id: str,
    options: GradingOptions,
    worker: SandboxWorker,
) -> Assignment:
    """Load and validate the tests. Any error but InvalidTestError goes in `error_message`."""
    templates = [template for template in all_templates if template.assignment_id == assignment_id]
    source, cache_directory = course.source / assignment_id, course.private / "tables"
    try:
        assignment = prepare_assignment(
            templates,
            options,
            lambda name: load_released_suite(course, assignment_id, name).prepare(),
            source,
        )
        assignment.warnings += describe_source_changes(templates, source)
        if not assignment.error_message:
            cache_path = cache_directory / f"{assignment_id}.validation.json"
            validate_assignment(
                assignment, worker, source, course.release / assignment_id, cache_path
            )
    except InvalidTestError:
        raise
    except Exception as error:
        cause = (
            str(error).rstrip(".") if isinstance(error, UserError | KernelError) else repr(error)
        )
        message = f"The grader could not prepare the tests: {cause}"
        return Assignment(assignment_id, templates, options, error_message=message)
    return assignment
