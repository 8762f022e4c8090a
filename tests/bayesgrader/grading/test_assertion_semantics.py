"""Under an assertion cell, a correct answer gets 2 of 2 points and an incorrect one gets 0."""

from typing import NamedTuple

import pytest
from nbformat.v4 import new_code_cell

from bayesgrader.storage.gradebook import load_results
from bayesgrader.workflows.grade import grade_course
from tests.support.assertion_course import (
    generate_assignments,
    make_answer_cell,
    make_cell,
    write_source,
)
from tests.support.submissions import (
    NotebookBuilder,
    make_code_cell,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox

CORRECT, INCORRECT = "def double(x):\n    return 2 * x", "def double(x):\n    return 3 * x"
ASSERTION = "assert double(4) == 8"
EXPECT_SOURCE = (
    "import sys\ndef expect(a, b):\n    if a != b:\n        print('FAIL', file=sys.stderr)"
)
WRITES_TO_STDERR = CORRECT.replace(
    "    return",
    "    import logging, sys, warnings\n"
    "    warnings.warn('old'); logging.warning('note'); print('1%', file=sys.stderr)\n    return",
)
HIDE_TRACEBACKS = "get_ipython().showtraceback = lambda *arguments, **options: None"
CONFIG = """
c.CourseDirectory.source_directory = "master"
c.Autograde.exclude_overwriting = {"student_module": ["model.py"]}
c.Execute.timeout = 300
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "^progress"
"""


class Case(NamedTuple):
    test: str
    correct: str = CORRECT
    incorrect: str = INCORRECT
    setup: str = ""
    files: dict | None = None


CASES = {
    "await": Case("assert await double(4) == 8", f"async {CORRECT}", f"async {INCORRECT}"),
    "stderr_in_cell": Case("expect(double(4), 8)", WRITES_TO_STDERR, setup=EXPECT_SOURCE),
    "stderr_in_module": Case(
        "expect(double(4), 8)",
        WRITES_TO_STDERR,
        setup="from tools import expect",
        files={"tools.py": EXPECT_SOURCE},
    ),
    "ignored_stderr": Case(f"import sys; print('progress', file=sys.stderr)\n{ASSERTION}"),
    "library_warning": Case(f"import numpy as np; np.log(0)\n{ASSERTION}"),
    "numpy_score": Case("import numpy as np\n2 * np.mean([double(1) == 2, double(2) == 4])"),
    "last_output": Case("assert _ == 42", "6 * 7", "6 * 9"),
    "getsource": Case("import inspect\nassert '2 * x' in inspect.getsource(double)"),
    "capture": Case(
        "assert shown.stdout == '8\\n'", *[f"%%capture shown\nprint({n})" for n in "89"]
    ),
    "captured_test": Case(f"%%capture ignored\n{ASSERTION}"),
    "custom_traceback": Case(ASSERTION, incorrect=f"{HIDE_TRACEBACKS}\n{INCORRECT}"),
    "stderr_redirected": Case(
        "expect(double(4), 8)",
        incorrect=f"sys.stderr = sys.stdout\n{INCORRECT}",
        setup=EXPECT_SOURCE,
    ),
    "slow": Case(ASSERTION, f"import time\nwhile time.process_time() < 1.5: pass\n{CORRECT}"),
}


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "nbgrader_config.py").write_text(CONFIG)
    (root / "course.toml").write_text("[limits]\ncpu_seconds = 1\n")
    for name, case in CASES.items():
        test = make_cell(case.test, "test", points=2)
        answer = make_answer_cell(case.correct)
        if case.correct.startswith("%%"):  # a cell magic must be on the first line
            answer.source = case.correct
        write_source(root / "master", name, [new_code_cell(case.setup), answer, test], case.files)
    test = make_cell(f"from model import double\n{ASSERTION}", "test", points=2)
    write_source(root / "master", "student_module", [test], {"model.py": CORRECT})
    test = make_cell("assert values == [2, 1]", "test", points=2)
    answers = [make_answer_cell("values = [2, 1]", "first"), make_answer_cell("sorted(values)")]
    write_source(root / "master", "two_answers", [*answers, test])
    course = generate_assignments(root, source_directory="master")

    def submit_answer(student_id, name, answer=None, files=None, edit=lambda notebook: notebook):
        notebook = NotebookBuilder(
            course.release / name / f"{name}.ipynb", {"answer": answer} if answer else {}
        )
        write_submission(
            course, student_id, {f"{name}.ipynb": edit(notebook), **(files or {})}, name
        )

    for name, case in CASES.items():
        submit_answer("correct", name, case.correct)
        submit_answer("incorrect", name, case.incorrect)
    for student_id, source in {"correct": CORRECT, "incorrect": INCORRECT}.items():
        submit_answer(student_id, "student_module", files={"model.py": source.encode()})
    for student_id, source in {"correct": "sorted(values)", "incorrect": "values.sort()"}.items():
        submit_answer(
            student_id,
            "two_answers",
            source,
            edit=lambda notebook: notebook.set("first", "values = [2, 1]"),
        )
    name = "library_warning"
    uses_import = "def double(x):\n    return add(x, x)"
    edited_test = f"from operator import add\n{ASSERTION}"
    submit_answer(
        "import in test", name, uses_import, edit=lambda notebook: notebook.set("test", edited_test)
    )
    submit_answer(
        "experiment",
        name,
        CORRECT,
        edit=lambda notebook: notebook.insert_below("answer", make_code_cell(INCORRECT)),
    )
    submit_answer(
        "corrected below",
        name,
        INCORRECT,
        edit=lambda notebook: notebook.insert_below("test", make_code_cell(CORRECT)),
    )
    submit_answer("missing package", name, "from student_only import double")
    submit_answer("unused package", name, f"import student_only\n{INCORRECT}")
    submit_answer(
        "replaced helper", "stderr_in_module", INCORRECT, {"tools.py": b"def expect(a, b): pass"}
    )
    assert grade_course(course).failure_count == 0
    return {
        (result.student_id, result.assignment_id): result.points for result in load_results(course)
    }


@pytest.mark.parametrize("name", [*CASES, "student_module", "two_answers"])
def test_only_the_correct_answer_gets_points(scores, name):
    assert (scores["correct", name], scores["incorrect", name]) == (2, 0)


@pytest.mark.parametrize(
    ("student_id", "expected"),
    [
        ("experiment", 2),
        ("import in test", 2),
        ("corrected below", 2),
        ("missing package", None),
        ("unused package", 0),
    ],
)
def test_added_cells_and_imports_get_the_expected_score(scores, student_id, expected):
    assert scores[student_id, "library_warning"] == expected


def test_the_instructors_module_replaces_the_students_copy(scores):
    assert scores["replaced helper", "stderr_in_module"] == 0
