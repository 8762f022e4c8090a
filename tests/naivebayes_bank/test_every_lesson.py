"""Invariants of every lesson's generated files."""

import re
from pathlib import Path

import nbformat
import pytest

from bayesgrader.authoring.answer_cells import add_solution_markers
from bayesgrader.authoring.assignment_source import load_lesson_exercises
from bayesgrader.authoring.catalog import list_exercise_names
from bayeslab.manifest import PACKAGE_DIRECTORY, get_notebook_directory, list_lessons, load_manifest
from tests.answers.registry import run_cell

SOLUTION_DIRECTORY = Path(__file__).parents[2] / "solutions" / "notebooks"
# Any code may contain a line of up to this length by coincidence.
MAX_IDIOM_LENGTH = 45


@pytest.fixture(scope="module", params=list_lessons())
def lesson(request):
    return request.param


@pytest.fixture(scope="module")
def solution_cells(lesson):
    return nbformat.read(SOLUTION_DIRECTORY / f"{lesson}.ipynb", 4).cells


@pytest.fixture
def solution_outputs(solution_cells):
    return [output for cell in solution_cells for output in cell.get("outputs", [])]


@pytest.fixture
def figures(solution_outputs):
    return [output for output in solution_outputs if "image/png" in output.get("data", {})]


@pytest.fixture
def questions(lesson):
    return list_questions(lesson, "quizzes") + list_questions(lesson, "banks")


@pytest.fixture(scope="module")
def student_text():
    """The text of the student package and of the student notebooks."""
    paths = [*PACKAGE_DIRECTORY.rglob("*.py"), *PACKAGE_DIRECTORY.rglob("*.json")]
    texts = [path.read_text(encoding="utf-8") for path in paths]
    for path in get_notebook_directory().glob("*.ipynb"):
        texts += [cell.source for cell in nbformat.read(path, 4).cells]
    return "\n".join(texts)


def list_questions(lesson, kind):
    return [question for block in load_manifest(lesson)[kind].values() for question in block]


def list_written_question_ids(cells):
    metadata = [cell.metadata.get("nbgrader", {}) for cell in cells]
    return [entry["grade_id"] for entry in metadata if entry.get("grade") and entry.get("solution")]


def list_distinctive_solution_lines(exercise):
    """Return the lines of the solution, except short ones and the idiom that lists the classes."""
    bodies = re.findall(r"BEGIN SOLUTION(.*?)### END", add_solution_markers(exercise), re.DOTALL)
    lines = [line.strip() for body in bodies for line in body.splitlines()]
    return [line for line in lines if len(line) > MAX_IDIOM_LENGTH and "= np.unique(" not in line]


def test_has_a_heading_for_every_kind_of_section(solution_cells):
    text = "\n".join(cell.source for cell in solution_cells)
    headings = "\n".join(re.findall(r"^#+ .*", text, re.MULTILINE))
    for kind in ("Learn", "Trace", "Debug", "Trade-off", "Challenge", "Summary", "Sources"):
        assert kind in headings


def test_has_at_least_five_exercises(lesson):
    assert len(load_lesson_exercises(lesson)) >= 5


def test_has_a_trace(lesson):
    assert load_manifest(lesson)["traces"]


def test_has_five_quiz_questions(lesson):
    assert len(list_questions(lesson, "quizzes")) == 5


def test_has_a_written_question(solution_cells):
    assert list_written_question_ids(solution_cells)


def test_every_written_question_has_a_rubric(solution_cells):
    grade_ids = {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in solution_cells}
    for question_id in list_written_question_ids(solution_cells):
        assert f"rubric_{question_id}" in grade_ids


def test_has_at_least_three_figures(figures):
    assert len(figures) >= 3


def test_every_figure_has_alt_text(figures):
    assert all(figure.metadata["image/png"]["alt"] for figure in figures)


def test_no_solution_cell_waits_for_an_exercise(solution_outputs):
    assert not any("Run this cell again" in output.get("text", "") for output in solution_outputs)


def test_solution_notebook_earns_full_points(lesson, solution_cells):
    scores = {
        cell.id.removeprefix("test_"): float(cell.outputs[-1].data["text/plain"])
        for cell in solution_cells
        if cell.id.startswith("test_")
    }
    assert scores == load_manifest(lesson)["exercises"]


def test_every_question_has_at_least_three_options_and_no_duplicate(questions):
    for question in questions:
        texts = [option["text"]["markdown"] for option in question["options"]]
        assert len(set(texts)) == len(texts) >= 3


def test_every_option_has_an_explanation(questions):
    for question in questions:
        assert all(len(option["why"]["markdown"]) > 20 for option in question["options"])


def test_question_code_prints_the_correct_option(questions, capsys):
    for question in questions:
        if question["code"]:
            run_cell(question["code"])
            (correct_option,) = (option for option in question["options"] if option["right"])
            expected = correct_option["text"]["markdown"].strip("`")
            assert capsys.readouterr().out.split() == expected.split()


def test_student_files_contain_no_line_of_a_reference_solution(lesson, student_text):
    for exercise in load_lesson_exercises(lesson).values():
        for line in list_distinctive_solution_lines(exercise):
            is_leaked = line in student_text  # so that a failure does not print all of the text
            assert not is_leaked, f"{exercise.name}: {line}"


def test_only_answer_cells_define_exercise_names(solution_cells):
    exercise_names = set(list_exercise_names())
    for cell in solution_cells:
        if cell.cell_type == "code" and cell.id not in exercise_names:
            definitions = re.findall(r"^\s*(?:def|class) (\w+)", cell.source, re.MULTILINE)
            assignments = re.findall(r"^\s*(\w+) = ", cell.source, re.MULTILINE)
            assert exercise_names.isdisjoint(definitions + assignments), cell.source
