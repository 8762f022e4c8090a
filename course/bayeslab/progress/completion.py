"""The page that a student can print after completing the course."""

from datetime import date
from html import escape
from pathlib import Path
from string import Template

from bayeslab.progress.status import TopicStatus


def write_completion_page(directory: Path, topics: list[TopicStatus], student_name: str) -> Path:
    """Write a page with `student_name` and a row for each of `topics` to `directory`.

    Return the page's path.
    """
    rows = "\n".join(
        f"<tr><td>{escape(topic.label)}</td>"
        f"<td>{topic.passed_count} of {len(topic.exercise_scores)}</td>"
        f"<td>{topic.quiz_summary}</td></tr>"
        for topic in topics
    )
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    total = sum(topic.passed_count for topic in topics)
    html = template.substitute(name=escape(student_name), rows=rows, total=total, date=date.today())
    path = directory / "completion.html"
    path.write_text(html, encoding="utf-8")
    return path
