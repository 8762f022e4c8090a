"""Time the review page in Chromium: from pressing Enter until the next answer is ready.

python -m benchmarks.review [CLASS_SIZE] [--moves N]

Each notebook has all the saved outputs and figures of the worked lesson. The marker reads for half
a second, then presses 1, 3 and Enter at ten keys a second. Feedback is refreshed meanwhile.
An answer is ready once it is claimed and painted.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from bayesgrader.paths import Course
from bayesgrader.workflows.grade import grade_course
from bayesgrader.workflows.init import create_course
from benchmarks.classes import generate_class
from benchmarks.week import LESSON, measure_cli
from tests.support.jupyter_server import TOKEN
from tests.support.review import start_review_server
from tests.support.submissions import WRITTEN_QUESTION, write_submission

WORKED_NOTEBOOK = Path(__file__).parents[1] / "solutions" / "notebooks" / f"{LESSON}.ipynb"
READING_SECONDS, KEY_INTERVAL_SECONDS = 0.5, 0.1
# Leaves a promise of the next move's duration. A task that a frame queues runs after its paint.
START_TIMER = """() => {
  window.duration = new Promise((resolve) => {
    let start;
    addEventListener("keydown", (event) => (start = event.timeStamp), true);
    const view = document.getElementById("answer-view");
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(view, { attributeFilter: ["data-answer-id"] });
  });
}"""


def create_graded_course(directory: Path, class_size: int) -> Course:
    """Return a course in `directory` with `class_size` written answers waiting to be graded."""
    course = create_course(directory, [LESSON])
    worked_cells = {cell["id"]: cell for cell in json.loads(WORKED_NOTEBOOK.read_bytes())["cells"]}
    model_answer = "".join(worked_cells[WRITTEN_QUESTION]["source"])
    for student_id, content in generate_class(course, LESSON, class_size):
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            if cell["id"] == WRITTEN_QUESTION:
                cell["source"] += rf" {model_answer} So $\hat\sigma^2 = \frac1n \sum_i d_i^2$."
            elif outputs := worked_cells.get(cell["id"], {}).get("outputs"):
                cell["outputs"] = outputs
        write_submission(course, student_id, json.dumps(notebook, indent=1).encode())
    grade_course(course)
    return course


def measure_page(course: Course, directory: Path, move_count: int) -> dict[str, str]:
    """Grade `move_count` answers of `course`, and return each formatted time by its description."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with start_review_server(course, directory, "--log-level=ERROR") as url, sync_playwright() as p:
        page = p.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{url}review?token={TOKEN}")
        durations = []
        for _ in range(move_count):
            page.locator("#marking:not([inert]) #items button").first.wait_for()
            time.sleep(READING_SECONDS)
            page.evaluate(START_TIMER)
            for key in ("1", "3", "Enter"):
                time.sleep(KEY_INTERVAL_SECONDS)
                page.keyboard.press(key)
            durations.append(page.evaluate("duration"))
        assert not page.locator("#failures").inner_text()
        page.locator("#marking:not([inert])").wait_for()
        start = time.perf_counter()
        page.keyboard.press("h")
        page.locator("#dialog-body > *").first.wait_for(timeout=0)
        held_seconds = time.perf_counter() - start
    percentiles = statistics.quantiles(durations, n=100, method="inclusive")
    return {
        "next answer, median": f"{statistics.median(durations):.0f} ms",
        "next answer, 95th percentile": f"{percentiles[94]:.0f} ms",
        "next answer, slowest": f"{max(durations):.0f} ms",
        "listing the held grades": f"{held_seconds:.1f} s",
        "`sheet export`": measure_cli("sheet", "export", WRITTEN_QUESTION, "--course", course.root),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("class_size", type=int, nargs="?", default=3000)
    parser.add_argument("--moves", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        graded_course = create_graded_course(root / "course", options.class_size)
        times = measure_page(
            graded_course, root / "jupyter", min(options.moves, options.class_size - 1)
        )
    for label, text in times.items():
        print(f"| {label} | {text} |")
