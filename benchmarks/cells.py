"""Time `bayesgrader grade` as the number of cells in a notebook grows.

python -m benchmarks.cells [CELL_COUNT ...]
"""

import argparse
import tempfile
from pathlib import Path

from bayesgrader.workflows.init import create_course
from benchmarks.grading import GRADE_ARGUMENTS, copy_course_with_class, measure_command

LESSON = "04_gaussian"
CLASS_SIZE = 10


def main() -> None:
    """Print a table row for each cell count on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cell_counts", nargs="*", type=int, default=[1, 190, 950, 1900])
    print(f"| added cells | s for {CLASS_SIZE} notebooks |\n|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        empty_course = create_course(Path(directory, "empty"), [LESSON])
        for count in parser.parse_args().cell_counts:
            destination = Path(directory, str(count))
            course = copy_course_with_class(empty_course, destination, LESSON, CLASS_SIZE, count)
            usage = measure_command(course, *GRADE_ARGUMENTS)
            print(f"| {count:,} | {usage.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
