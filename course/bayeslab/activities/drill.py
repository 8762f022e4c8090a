"""The interview drill, which favours questions that were answered incorrectly, and a stopwatch."""

import random
import time
from typing import Any

from bayeslab.activities.quiz import Question, QuestionView, format_question
from bayeslab.activities.widgets import create_text_widget
from bayeslab.display import NEUTRAL_COLOUR, PARTIAL_COLOUR, SUCCESS_COLOUR, render_panel
from bayeslab.manifest import get_lesson_title, list_lessons, load_activity
from bayeslab.progress.status import ProgressLevel, compute_topic_statuses, list_questions
from bayeslab.progress.store import Progress, load_notebook_progress
from bayeslab.widget_output import publish_widget

_CORE_BANK = "12-core"
# The title and the number of questions of each round, by question bank.
_ROUNDS = {_CORE_BANK: ("Naive Bayes", 7), "12-neighbours": ("Neighbouring topics", 3)}
# The sampling weight of a question, by the student's previous answer to it.
_INCORRECT_WEIGHT = 60
_IN_PROGRESS_WEIGHT = 6  # unanswered, and on a topic that is in progress
_UNANSWERED_WEIGHT = 3
_CORRECT_WEIGHT = 1


def drill() -> None:
    """Ask ten questions, one at a time. Run the cell again for another ten."""
    # The text that is saved in the notebook must be the same on every run.
    fixed_sample = choose_questions(Progress(), random.Random(0))
    markdown = "\n\n".join(format_question(question) for _, question in fixed_sample)
    view = DrillView(choose_questions(load_notebook_progress(), random.Random()))
    publish_widget(
        view.widget,
        "a new drill",
        {"text/markdown": markdown, "text/plain": "A ten-question drill"},
    )


def choose_questions(progress: Progress, rng: random.Random) -> list[tuple[str, Question]]:
    """Sample (round title, question) pairs with `rng`, weighted by the answers in `progress`.

    The core round also samples the quiz questions that were answered incorrectly in any lesson.
    """
    topics = compute_topic_statuses(progress)
    in_progress = {topic.lesson for topic in topics if topic.level is ProgressLevel.IN_PROGRESS}

    def get_weight(question: Question) -> int:
        if question["id"] in progress.questions:
            return _CORRECT_WEIGHT if progress.questions[question["id"]] else _INCORRECT_WEIGHT
        return _IN_PROGRESS_WEIGHT if question["topic"] in in_progress else _UNANSWERED_WEIGHT

    banks = {name: load_activity("banks", name) for name in _ROUNDS}
    incorrect_questions = [
        question
        for question in list_questions("quizzes", *list_lessons())
        if get_weight(question) == _INCORRECT_WEIGHT
    ]
    banks[_CORE_BANK] = [*banks[_CORE_BANK], *incorrect_questions]
    sample = []
    for bank, (title, question_count) in _ROUNDS.items():
        # Weighted sampling without replacement: sort by exponential variates with those rates.
        shuffled = sorted(banks[bank], key=lambda question: rng.expovariate(get_weight(question)))
        sample += [(title, question) for question in shuffled[:question_count]]
    return sample


class DrillView:
    """The widgets that show the (round title, question) pairs of `sample` one at a time."""

    def __init__(self, sample: list[tuple[str, Question]]) -> None:
        import ipywidgets

        self._sample = sample
        self._results: list[bool] = []
        self.header = create_text_widget()
        self.next_button = ipywidgets.Button(description="Next")
        self.next_button.on_click(self._show_next_page)
        self.widget = ipywidgets.VBox()
        self._show_next_page()

    def _show_next_page(self, button: Any = None) -> None:
        index = len(self._results)
        if index == len(self._sample):
            self.header.value = self._render_summary()
            self.widget.children = [self.header]
            return
        title, question = self._sample[index]
        self.header.value = render_panel(
            f"<b>{index + 1} of {len(self._sample)}</b> · {title}", NEUTRAL_COLOUR
        )
        self.question_view = QuestionView(question, self._handle_guess)
        self.next_button.disabled = True
        self.widget.children = [self.header, self.question_view.widget, self.next_button]

    def _handle_guess(self, view: QuestionView) -> None:
        if len(view.guesses) == 1:
            self._results.append(view.is_solved)
            self.next_button.disabled = False

    def _render_summary(self) -> str:
        results = self._results
        score = f"<b>{results.count(True)} of {len(results)} right at the first try.</b>"
        if all(results):
            return render_panel(score, SUCCESS_COLOUR)
        lessons = {
            question["topic"]
            for (_, question), is_correct in zip(self._sample, results, strict=True)
            if question["topic"] and not is_correct
        }
        titles = ", ".join(f"{lesson[:2]} {get_lesson_title(lesson)}" for lesson in sorted(lessons))
        suggestion = f" Worth rereading: {titles}." if titles else ""
        return render_panel(
            f"{score}{suggestion} Run the cell again, and your misses will come back.",
            PARTIAL_COLOUR,
        )


def stopwatch(minutes: int) -> None:
    """Time yourself against a target of `minutes`. The time is neither stored nor graded."""
    import ipywidgets

    button, label = ipywidgets.Button(description="Start"), create_text_widget()
    started_at = 0.0

    def toggle_timer(_: Any) -> None:
        nonlocal started_at
        if button.description == "Start":
            started_at, button.description = time.time(), "Stop"
            deadline = time.strftime("%H:%M", time.localtime(started_at + 60 * minutes))
            label.value = f"Running. Aim to pass the check by {deadline}."
        else:
            button.description = "Start"
            elapsed_minutes, seconds = divmod(round(time.time() - started_at), 60)
            label.value = f"You took {elapsed_minutes} min {seconds} s, against {minutes} min."

    button.on_click(toggle_timer)
    text = f"A stopwatch, with a target of {minutes} minutes"
    publish_widget(ipywidgets.HBox([button, label]), "the stopwatch", {"text/plain": text})
