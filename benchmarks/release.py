"""Time `bayesgrader release` on a composed homework, on the example, and on a graded homework.

python -m benchmarks.release [CLASS_SIZE]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from bayesgrader.demo import canvas
from bayesgrader.demo.sample import generate_class
from bayesgrader.workflows.init import create_course
from bayesgrader.workflows.new import create_assignment
from benchmarks.week import measure_cli

EXAMPLE = Path(__file__).parents[1] / "examples" / "logistic_regression"
ITEMS = [
    "fit_gaussian=20",
    "own_or_shared=10",
    "fit_multinomial=10",
    "naive_bayes=30",
    "roc_points",
]


def measure_releases(directory: Path, class_size: int) -> dict[str, str]:
    """Return the time of each release, by description, in a course that has every lesson."""
    course = create_course(directory / "course")
    shutil.copytree(EXAMPLE, course.root, dirs_exist_ok=True)
    path = create_assignment(course, "hw", "A homework", ITEMS)

    def measure_release(*arguments: str) -> str:
        return measure_cli("release", *arguments, "--course", course.root)

    times = {
        "five items from four lessons": measure_release("hw"),
        "the example, with five exercises of its own": measure_release("logistic"),
        "the same with `--mutants`": measure_release("logistic", "--mutants"),
    }
    canvas.write_download(directory / "hw.zip", "hw", generate_class(course, "hw", class_size))
    measure_cli("grade", directory / "hw.zip", "--course", course.root)
    canvas.grade_written_answers(course)
    text = path.read_text().replace('"roc_points"', '"posterior"').replace("=10", "=12")
    path.write_text(text)
    description = f"new points and a replaced exercise, after grading {class_size:,} students"
    return times | {description: measure_release("hw")}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        size = int(sys.argv[1]) if sys.argv[1:] else 250
        for label, time_text in measure_releases(Path(temporary_directory), size).items():
            print(f"| {label} | {time_text} |")
