"""The bank, the lessons' sources and the student package list the same content."""

import re
from collections import Counter
from pathlib import Path

import naivebayes_bank
from bayesgrader.authoring.assignment_source import find_lesson_sources, load_lesson_exercises
from bayesgrader.authoring.catalog import list_exercise_names
from bayeslab.manifest import list_lessons


def test_lesson_sources_match_the_lessons_of_the_student_package():
    assert list(find_lesson_sources()) == list_lessons()


def test_every_exercise_is_used_by_exactly_one_lesson():
    lesson_counts = Counter(
        name for lesson in list_lessons() for name in load_lesson_exercises(lesson)
    )
    assert dict(lesson_counts) == dict.fromkeys(list_exercise_names(), 1)


def test_every_written_question_is_used_by_a_lesson():
    bank_directory = Path(naivebayes_bank.__file__).parent
    question_names = {path.stem for path in bank_directory.glob("[!_]*/*.md")}
    sources = "\n".join(path.read_text(encoding="utf-8") for path in find_lesson_sources().values())
    used_names = set(re.findall(r'^```python question="(\w+)"', sources, re.MULTILINE))
    assert question_names
    assert used_names == question_names
