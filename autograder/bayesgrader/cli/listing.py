"""`bayesgrader list`."""

from pathlib import Path

import typer

from bayesgrader.cli.options import CourseOption
from bayesgrader.paths import Course


def list_exercises(course: CourseOption = Path()) -> None:
    """List the exercises and written questions that an assignment can use."""
    from bayesgrader.workflows.listing import list_catalog

    rows = [("name", "topic", "kind", "points", "summary")]
    for entry in list_catalog(Course(course.resolve()).exercises):
        kind = "written" if entry.is_written_question else "code"
        points = "" if entry.points is None else f"{entry.points:g}"
        rows.append((entry.name, entry.topic, kind, points, entry.summary))
    name_width, topic_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    # One line each, however narrow the terminal, so that the output can be searched.
    for name, topic, kind, points, summary in rows:
        typer.echo(f"{name:{name_width}}  {topic:{topic_width}}  {kind:7}  {points:>6}  {summary}")
