"""Summarise one assignment for the class: scores, hardest exercises and common mistakes."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from bayesgrader.models import ExerciseResult, FinalGrade, SubmissionResult
from bayesgrader.storage.releases import StoredSuite
from bayeslab.checking.result import Status

_BIN_COUNT = 10
_DOCSTRING = re.compile(r'\n[ \t]+r?""".*?"""', re.DOTALL)
_MAX_EXAMPLE_LINES = 25
_MAX_EXAMPLE_WIDTH = 200


class Outcome(StrEnum):
    """The segments of an exercise's bar in the report, in order. The values are their labels."""

    FULL_SCORE = "Full points"
    PARTIAL_SCORE = "Some points"
    ZERO_SCORE = "No points"
    ERROR = "Crashed or timed out"
    NOT_ATTEMPTED = "Not attempted"


_ZERO_SCORE_OUTCOMES = {
    Status.NOT_ATTEMPTED: Outcome.NOT_ATTEMPTED,
    Status.ERROR: Outcome.ERROR,
    Status.TIMEOUT: Outcome.ERROR,
}


@dataclass(frozen=True)
class ExerciseSummary:
    """The class's scores on one exercise."""

    name: str
    mean_fraction: float  # of the exercise's points
    outcome_counts: Counter[Outcome]


@dataclass(frozen=True)
class MistakeSummary:
    """One mistake in one exercise, with the students who made it and the shortest example."""

    id: str
    exercise: str
    message: str
    section: str
    example: str
    student_labels: list[str]


@dataclass(frozen=True)
class AssignmentSummary:
    """The class's results for one assignment, before late penalties."""

    assignment_id: str
    title: str
    submission_count: int
    ungraded_count: int  # submissions with a written answer that has no score yet
    review_count: int
    late_count: int
    score_fractions: list[float]  # of the automatic points only, unless `ungraded_count` is 0
    exercises: list[ExerciseSummary]  # lowest mean first
    mistakes: list[MistakeSummary]  # most frequent first

    @property
    def median(self) -> float | None:
        """The median of `score_fractions`, or None if there are none."""
        return statistics.median(self.score_fractions) if self.score_fractions else None

    @property
    def histogram(self) -> list[int]:
        """The number of scores in each tenth of the range, lowest first."""
        # Rounding keeps a score of exactly 70% out of the bin below.
        counts = Counter(
            min(_BIN_COUNT - 1, int(round(fraction * _BIN_COUNT, 6)))
            for fraction in self.score_fractions
        )
        return [counts[index] for index in range(_BIN_COUNT)]

    @property
    def sections(self) -> list[tuple[str, int]]:
        """The sections to teach again, with how many students made a mistake that each covers."""
        students = defaultdict(set)
        for mistake in self.mistakes:
            students[mistake.section].update(mistake.student_labels)
        counts = {section: len(labels) for section, labels in students.items() if section}
        return Counter(counts).most_common()


def compute_score_fraction(result: SubmissionResult, *, is_automatic_only: bool) -> float | None:
    """Return the fraction of its points that `result` earned, or None if a score is unknown.

    With `is_automatic_only`, manually graded exercises are left out.
    """
    exercises = [
        exercise
        for exercise in result.exercises
        if not (is_automatic_only and exercise.is_manually_graded)
    ]
    scores = [exercise.points for exercise in exercises if exercise.points is not None]
    max_points = sum(exercise.max_points for exercise in exercises)
    return (
        max(0, sum(scores)) / max_points if max_points and len(scores) == len(exercises) else None
    )


def summarise_assignment(
    assignment_id: str, title: str, grades: list[FinalGrade], suites: Mapping[str, StoredSuite]
) -> AssignmentSummary:
    """Summarise the `grades` of `assignment_id`. Its `suites` explain each mistake."""
    ungraded = [grade for grade in grades if grade.ungraded_answers and not grade.review_message]
    fractions = [
        compute_score_fraction(grade.result, is_automatic_only=bool(ungraded)) for grade in grades
    ]
    # Blank written answers score 0 at once, so a partly graded question would look the hardest.
    ungraded_names = {name for grade in ungraded for name in grade.ungraded_answers}
    return AssignmentSummary(
        assignment_id,
        title,
        submission_count=len(grades),
        ungraded_count=len(ungraded),
        review_count=sum(1 for grade in grades if grade.review_message),
        late_count=sum(
            1 for grade in grades if grade.late_penalty and grade.late_penalty.days != 0
        ),
        score_fractions=[fraction for fraction in fractions if fraction is not None],
        exercises=_summarise_exercises(grades, excluded_names=ungraded_names),
        mistakes=_summarise_mistakes(grades, suites),
    )


def _summarise_exercises(
    grades: list[FinalGrade], excluded_names: set[str]
) -> list[ExerciseSummary]:
    results_by_exercise = defaultdict(list)
    for grade in grades:
        for result in grade.result.exercises:
            results_by_exercise[result.notebook, result.name].append(result)
    summaries = []
    for (_, name), results in results_by_exercise.items():
        scored = [result for result in results if result.points is not None and result.max_points]
        if scored and name not in excluded_names:
            mean = statistics.fmean((result.points or 0) / result.max_points for result in scored)
            summaries.append(ExerciseSummary(name, mean, Counter(map(_classify_outcome, scored))))
    return sorted(summaries, key=lambda summary: summary.mean_fraction)


def _classify_outcome(result: ExerciseResult) -> Outcome:
    if result.points:
        return Outcome.FULL_SCORE if result.points >= result.max_points else Outcome.PARTIAL_SCORE
    return _ZERO_SCORE_OUTCOMES.get(result.status, Outcome.ZERO_SCORE)


def _summarise_mistakes(
    grades: list[FinalGrade], suites: Mapping[str, StoredSuite]
) -> list[MistakeSummary]:
    occurrences_by_mistake = defaultdict(list)
    for grade in grades:
        for result in grade.result.exercises:
            if result.mistake:
                key = result.name, result.mistake
                occurrences_by_mistake[key].append((grade.student_label, result))
    summaries = []
    for (exercise_name, mistake_id), occurrences in occurrences_by_mistake.items():
        student_labels, results = zip(*occurrences, strict=True)
        shortest = min(results, key=lambda result: len(result.code) or math.inf)
        message, section = _find_feedback(suites.get(exercise_name), mistake_id)
        summaries.append(
            MistakeSummary(
                mistake_id,
                exercise_name,
                message or shortest.message,
                section,
                _format_example(shortest.code),
                list(student_labels),
            )
        )
    return sorted(summaries, key=lambda summary: len(summary.student_labels), reverse=True)


def _find_feedback(stored: StoredSuite | None, mistake_id: str) -> tuple[str, str]:
    """Return the message and the section for `mistake_id`. Each is "" if it is not declared."""
    if stored is None:
        return "", ""
    suite = stored.parse_suite()
    declared = ((item.message, item.section) for item in suite.mistakes if item.id == mistake_id)
    return next(declared, ("", suite.section))


def _format_example(code: str) -> str:
    """Return `code` without its first docstring, which is the task, and cut to fit the page."""
    lines = _DOCSTRING.sub("", code, count=1).strip().splitlines()
    if len(lines) > _MAX_EXAMPLE_LINES:
        lines[_MAX_EXAMPLE_LINES:] = ["…"]
    return "\n".join(line[:_MAX_EXAMPLE_WIDTH] for line in lines)
