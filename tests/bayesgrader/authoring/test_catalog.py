"""A second bank, on another subject, is found from its entry point and its files alone."""

import os
import subprocess
import sys

import pytest

EXERCISE_SOURCE = """
"Return the fraction of `flags` that equal 1."
from bayesgrader.authoring import Case, Exercise, Mistake, case_group

def compute_fraction(flags):
    return sum(flags) / len(flags)

@case_group("ordinary")
def generate_cases(rng):
    for size in (5, 8, 13):
        yield Case(flags=[1, 1, 0, *rng.integers(0, 2, size).tolist()])

EXERCISE = Exercise(
    name="compute_fraction",
    reference=compute_fraction,
    cases=[generate_cases],
    mistakes=[Mistake("count-for-fraction", "You return a count.", lambda flags: sum(flags))],
)
"""
SCORE_ANSWER = """
from bayesgrader.authoring import catalog
from bayesgrader.authoring.suites import build_visible_suite
from bayeslab.checking.runner import run_test_cases
from bayeslab.checking.scoring import score_results
suite = build_visible_suite(catalog.load_exercise("compute_fraction"))
namespace = {"compute_fraction": lambda flags: sum(flags)}
print(score_results(suite, run_test_cases(namespace, suite.build_request())).mistake)
"""


@pytest.fixture
def run_with_bank(tmp_path):
    """Return a function that runs code where EXERCISE_SOURCE is installed as a bank."""
    files = {
        "other_bank/__init__.py": "",
        "other_bank/counting/compute_fraction.py": EXERCISE_SOURCE,
        "other_bank/counting/_shared.py": "",
        "other-1.dist-info/METADATA": "Name: other\nVersion: 1\n",
        "other-1.dist-info/entry_points.txt": "[bayesgrader.banks]\nother = other_bank\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    search_path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    def run_code(code):
        environment = os.environ | {"PYTHONPATH": search_path}
        command = [sys.executable, "-c", code]
        completed = subprocess.run(command, env=environment, capture_output=True, text=True)
        return (completed.stdout or completed.stderr).strip()

    return run_code


def test_an_exercise_of_another_bank_names_its_mistake(run_with_bank):
    assert run_with_bank(SCORE_ANSWER) == "count-for-fraction"


def test_shared_modules_are_not_exercises(run_with_bank):
    code = """
from bayesgrader.authoring import catalog
print([name for name, entry in catalog.list_entries().items() if entry.topic == "counting"])
"""
    assert run_with_bank(code) == "['compute_fraction']"


def test_every_bank_is_private(run_with_bank):
    code = "from bayesgrader import banks; print(*sorted(banks.list_private_packages()))"
    assert run_with_bank(code) == "bayesgrader naivebayes naivebayes_bank other_bank"


def test_a_name_in_two_banks_is_refused(run_with_bank, tmp_path):
    (tmp_path / "other_bank" / "counting" / "fit_gaussian.py").touch()
    assert "fit_gaussian.py has the same name as" in run_with_bank(SCORE_ANSWER)


def test_a_file_that_is_not_named_after_its_exercise_is_refused(run_with_bank, tmp_path):
    (tmp_path / "other_bank" / "counting" / "compute_fraction.py").write_text("EXERCISE = 1")
    assert 'must define EXERCISE = Exercise(name="compute_fraction"' in run_with_bank(SCORE_ANSWER)
