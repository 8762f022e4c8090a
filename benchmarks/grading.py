"""Time `bayesgrader grade` beside unmodified nbgrader, and print a Markdown table.

Run `python -m benchmarks.grading` on a quiet Linux machine. Both graders start cold, as commands,
on the same distinct submissions. It exits with an error if their scores differ.
"""

import argparse
import os
import platform
import select
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bayesgrader.grading.workers import count_usable_cores
from bayesgrader.paths import Course
from bayesgrader.workflows.init import create_course
from bayeslab.manifest import list_lessons
from benchmarks.classes import generate_class

GRADE_ARGUMENTS = ("-c", "from bayesgrader.cli import app; app()", "grade")
SCORES_QUERY = """
    SELECT a.student_id, c.name, g.auto_score FROM grade g
    JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
    JOIN submitted_assignment a ON a.id = n.assignment_id
"""
SECONDS_BETWEEN_SAMPLES = 0.25


@dataclass(frozen=True)
class ResourceUsage:
    """The wall time and the peak memory of a command."""

    seconds: float
    megabytes: float


def measure_command(course: Course, *arguments: str) -> ResourceUsage:
    """Run Python with `arguments` in the directory of `course`, and exit if it fails.

    Memory is the peak, over the whole process tree, of the sum of proportional set sizes.
    """
    peak, start = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        command = psutil.Popen(
            [sys.executable, *arguments], cwd=course.root, stdout=log, stderr=log
        )
        process_descriptor = os.pidfd_open(command.pid)
        while not select.select([process_descriptor], [], [], SECONDS_BETWEEN_SAMPLES)[0]:
            peak = max(peak, _measure_tree_memory(command))
        seconds = time.perf_counter() - start
        os.close(process_descriptor)
        if command.wait():
            log.seek(0)
            sys.exit(f"{' '.join(arguments)} failed:\n{log.read().decode()[-3000:]}")
    return ResourceUsage(seconds, peak / 1e6)


def _measure_tree_memory(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def copy_course_with_class(
    empty_course: Course, destination: Path, lesson: str, class_size: int, extra_cell_count: int = 1
) -> Course:
    """Copy `empty_course` to `destination`, and add the submissions of `generate_class`.

    A submission depends only on the student's number, so a smaller class is part of a larger one.
    """
    course = Course(shutil.copytree(empty_course.root, destination))
    for student_id, notebook in generate_class(course, lesson, class_size, extra_cell_count):
        directory = course.submitted / student_id / lesson
        directory.mkdir(parents=True)
        (directory / f"{lesson}.ipynb").write_bytes(notebook)
    return course


def load_scores(course: Course) -> set[tuple[str, str, float | None]]:
    """Return the student id, the cell name and the automatic score of each grade in `course`."""
    with closing(sqlite3.connect(course.gradebook)) as database:
        return set(database.execute(SCORES_QUERY))


def measure_stock_nbgrader(course: Course, lesson: str) -> tuple[float, float]:
    """Return nbgrader's start-up time, and its total time for `lesson` of `course`, in seconds."""
    (course.root / "nbgrader_config.py").write_text("", encoding="utf-8")
    commands = [("-m", "nbgrader", command) for command in ("autograde", "generate_feedback")]
    startup_seconds = sum(
        measure_command(course, *command, "--version").seconds for command in commands
    )
    return startup_seconds, sum(
        measure_command(course, *command, lesson).seconds for command in commands
    )


def compare_graders(lesson: str, sizes: list[int], stock_size: int, directory: Path) -> None:
    """Print a row for `lesson` at each of `sizes`, using courses created under `directory`.

    nbgrader grades at most `stock_size` submissions, and its time is extrapolated from those.
    """
    empty_course = create_course(directory / "empty", [lesson])
    measured_size = min(stock_size, *sizes)
    stock_course = copy_course_with_class(empty_course, directory / "stock", lesson, measured_size)
    startup_seconds, total_seconds = measure_stock_nbgrader(stock_course, lesson)
    for size in sizes:
        course = copy_course_with_class(empty_course, directory / str(size), lesson, size)
        first_run = measure_command(course, *GRADE_ARGUMENTS)
        rerun = measure_command(course, *GRADE_ARGUMENTS)
        if differences := load_scores(stock_course) - load_scores(course):
            sys.exit(f"{lesson}: only nbgrader gives these scores: {sorted(differences, key=str)}")
        stock_seconds = startup_seconds + (total_seconds - startup_seconds) * size / measured_size
        cells = (
            lesson,
            f"{size:,}",
            f"{stock_seconds:,.0f}" + (f" (from {measured_size})" if measured_size < size else ""),
            f"{first_run.seconds:,.1f}",
            f"{stock_seconds / first_run.seconds:.0f}×",
            f"{rerun.seconds:.1f}",
            f"{first_run.megabytes:.0f}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)
        shutil.rmtree(course.root)


def main() -> None:
    """Print the table for the lessons and class sizes on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", nargs="+", default=[""], help="numbers (default: all)")
    parser.add_argument("--sizes", nargs="+", type=int, default=[30, 240])
    parser.add_argument(
        "--stock-size",
        type=int,
        default=30,
        help="nbgrader grades only this many, and all but its start-up is scaled (default: 30)",
    )
    options = parser.parse_args()
    lessons = [name for name in list_lessons() if name.startswith(tuple(options.lessons))]
    if not lessons:
        parser.error(f"no such lesson: choose from {', '.join(list_lessons())}")
    print(
        f"{count_usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}\n"
    )
    print("| lesson | students | nbgrader, s | bayesgrader, s | speed-up | rerun, s | peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    for lesson in lessons:
        with tempfile.TemporaryDirectory() as directory:
            compare_graders(lesson, options.sizes, options.stock_size, Path(directory))


if __name__ == "__main__":
    main()
