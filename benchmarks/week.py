"""Time an instructor's week: `grade` from a Canvas zip, the class report and `export`.

python -m benchmarks.week [CLASS_SIZE ...]
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bayesgrader.demo import canvas
from bayesgrader.demo.sample import generate_class
from bayesgrader.reporting.class_report import write_report
from bayesgrader.reporting.final_grade import load_final_grades
from bayesgrader.workflows.init import create_course

LESSON = "04_gaussian"
COLUMNS = ("Students", "`grade`", "The same zip again", "Report alone", "`export`", "Report size")


def measure_cli(*arguments: str | Path) -> str:
    """Run `bayesgrader` with `arguments`, and return its formatted time, start-up included."""
    command = [sys.executable, "-c", "from bayesgrader.cli import app; app()", *arguments]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return f"{time.perf_counter() - start:.1f} s"


def measure_week(directory: Path, size: int) -> list[str]:
    """Grade and export a class of `size` under `directory`, and return the table row's cells."""
    course = create_course(directory / "course", [LESSON])
    download, gradebook = directory / "submissions.zip", directory / "gradebook.csv"
    canvas.write_download(download, LESSON, generate_class(course, LESSON, size))
    canvas.write_gradebook(gradebook, LESSON, size)
    grade_times = [measure_cli("grade", download, "--course", course.root) for _ in range(2)]
    # Manual scores make every feedback page stale, which is the worst case for an export.
    canvas.grade_written_answers(course)
    start = time.perf_counter()
    report = write_report(course, load_final_grades(course))
    report_time = f"{time.perf_counter() - start:.2f} s"
    export_time = measure_cli("export", gradebook, "--course", course.root)
    return [
        f"{size:,}",
        *grade_times,
        report_time,
        export_time,
        f"{report.stat().st_size / 1000:.0f} kB",
    ]


def main() -> None:
    """Print a table row for each class size on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[30, 3000])
    sizes = parser.parse_args().sizes
    print(
        f"{LESSON}, {os.cpu_count()} cores, {platform.machine()}, Python {sys.version.split()[0]}\n"
    )
    print(f"| {' | '.join(COLUMNS)} |\n|{'---:|' * len(COLUMNS)}", flush=True)
    for size in sizes:
        with tempfile.TemporaryDirectory() as directory:
            print(f"| {' | '.join(measure_week(Path(directory), size))} |", flush=True)


if __name__ == "__main__":
    main()
