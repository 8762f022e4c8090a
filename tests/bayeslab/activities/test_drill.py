import random
from collections import Counter

import pytest

from bayeslab.activities.drill import DrillView, choose_questions
from bayeslab.manifest import get_lesson_title, list_lessons
from bayeslab.progress import store
from bayeslab.progress.status import list_questions

BANK = list_questions("banks", "12_interview")
INCORRECT_ID, CORRECT_ID, UNANSWERED_ID = (question["id"] for question in BANK[:3])
INCORRECT_QUIZ_ID = list_questions("quizzes", "04_gaussian")[0]["id"]
SAMPLE = choose_questions(store.Progress(), random.Random(1))


@pytest.fixture(scope="module")
def sampled_ids():
    """The sets of question ids in 100 drills."""
    answers = {INCORRECT_ID: False, INCORRECT_QUIZ_ID: False, CORRECT_ID: True}
    progress, rng = store.Progress(questions=answers), random.Random(0)
    return [{question["id"] for _, question in choose_questions(progress, rng)} for _ in range(100)]


@pytest.fixture(scope="module")
def sample_counts(sampled_ids):
    return Counter(question_id for ids in sampled_ids for question_id in ids)


@pytest.fixture
def finished_view():
    """A drill of SAMPLE in which the first guess was incorrect for the first question only."""
    view = DrillView(SAMPLE)
    for index, (_, question) in enumerate(SAMPLE):
        assert view.next_button.disabled
        correctness = [option["right"] for option in question["options"]]
        view.question_view.buttons[correctness.index(index > 0)].click()
        view.question_view.buttons[correctness.index(True)].click()
        view.next_button.click()
    return view


def test_the_bank_has_at_least_60_distinct_questions():
    assert len({question["id"] for question in BANK}) == len(BANK) >= 60


def test_the_bank_covers_every_lesson():
    assert {question["topic"] for question in BANK} == set(list_lessons())


def test_a_drill_has_ten_distinct_questions(sampled_ids):
    assert {len(ids) for ids in sampled_ids} == {10}


@pytest.mark.parametrize("question_id", [INCORRECT_ID, INCORRECT_QUIZ_ID], ids=["bank", "quiz"])
def test_an_incorrectly_answered_question_is_usually_sampled(sample_counts, question_id):
    assert sample_counts[question_id] > 80


def test_a_correctly_answered_question_is_sampled_least(sample_counts):
    assert sample_counts[CORRECT_ID] < sample_counts[UNANSWERED_ID] < 50


def test_the_summary_counts_first_guesses(finished_view):
    assert "9 of 10 right" in finished_view.header.value


def test_the_summary_names_the_lesson_of_an_incorrect_answer(finished_view):
    _, question = SAMPLE[0]
    title = get_lesson_title(question["topic"])
    assert title
    assert title in finished_view.header.value


@pytest.mark.usefixtures("finished_view")
def test_first_guesses_are_recorded(tmp_path):
    assert sum(store.read_progress(tmp_path).questions.values()) == 9
