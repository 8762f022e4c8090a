import pytest

from bayesgrader.lms.column_inference import ColumnMapping, infer_mappings
from bayeslab.syllabus import LESSONS
from tests.support.grades import make_final_grade

ASSIGNMENT_IDS = ["03_gaussian_by_hand", "04_gaussian", "05_multinomial"]


@pytest.fixture
def infer_titles(parse_grade_file):
    """Return the title inferred for each of `graded_ids`. `known_indices` maps ids to columns."""

    def infer_titles(titles, graded_ids, known_indices=()):
        headers = ",".join(f"{title} ({number})" for number, title in enumerate(titles))
        columns = parse_grade_file(f"Student,ID,Section,{headers}\nS,7\n").columns
        known = [ColumnMapping(key, columns[index], "") for key, index in known_indices]
        grades = {assignment_id: [make_final_grade("7", 1)] for assignment_id in graded_ids}
        mappings = infer_mappings(
            columns, grades, known, {key: LESSONS.get(key, "") for key in ASSIGNMENT_IDS}
        )
        return {mapping.assignment_id: mapping.column.title for mapping in mappings}

    return infer_titles


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["Homework 3", "Homework 4", "Quiz 4", "Homework 14"], "Homework 4"),
        (["HW04", "HW05"], "HW04"),
        (["Homework 4", "Week two: 04_gaussian"], "Week two: 04_gaussian"),
        ([LESSONS["04_gaussian"], "Essay"], LESSONS["04_gaussian"]),
        (["Programming task"], "Programming task"),
        (["Homework 4", "Lab 4"], None),
        (["Homework 1", "Homework 2"], None),
        (["Homework 4: Multinomial Naive Bayes"], None),
        (["Midterm"], None),
    ],
)
def test_a_column_is_inferred_only_from_unambiguous_titles(infer_titles, titles, expected):
    assert infer_titles(titles, ["04_gaussian"]).get("04_gaussian") == expected


def test_only_an_assignment_with_a_matching_number_is_mapped(infer_titles):
    actual = infer_titles(["Homework 1", "Homework 5"], ["04_gaussian", "05_multinomial"])
    assert actual == {"05_multinomial": "Homework 5"}


def test_numbers_are_ignored_once_a_known_mapping_contradicts_them(infer_titles):
    actual = infer_titles(
        ["Homework 1", "Homework 5"], ["04_gaussian", "05_multinomial"], [("04_gaussian", 0)]
    )
    assert actual == {"04_gaussian": "Homework 1"}
