"""`bayesgrader init`, and the student bundle that it writes."""

import subprocess
import sys
import zipfile

import pytest
from typer.testing import CliRunner

from bayesgrader.cli import app
from bayesgrader.paths import Course
from bayesgrader.workflows.init import create_course
from bayeslab.manifest import get_notebook_directory
from bayeslab.notebook import read_notebook
from tests.support.homework import read_bundle

LESSON = "04_gaussian"
# Imports every module of the student package, with the instructor's packages made unimportable.
STANDALONE_SCRIPT = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys(["naivebayes", "bayesgrader", "nbgrader", "jupytext"]))
import bayeslab
for module in pkgutil.walk_packages(bayeslab.__path__, "bayeslab."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
pooled_variances = lambda variances, counts: counts @ variances / sum(counts)
bayeslab.check("pooled_variances")
print(bayeslab.__file__)
"""


@pytest.mark.parametrize("target", [".", "gradebook.db"], ids=["non-empty directory", "file"])
def test_init_refuses_to_overwrite_an_existing_path(tmp_path, target):
    (tmp_path / "gradebook.db").write_text("scores")
    result = CliRunner().invoke(app, ["init", str(tmp_path / target)])
    assert result.exit_code == 2
    assert "already exists" in result.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["scores"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["DIR", "--lessons", "03", "1"], ["01_bayes_rule", "03_gaussian_by_hand"]),
        (["--lessons", "01_bayes_rule", "03", "DIR"], ["01_bayes_rule", "03_gaussian_by_hand"]),
        (["DIR", "--empty"], []),
    ],
)
def test_init_releases_only_the_chosen_lessons(tmp_path, monkeypatch, arguments, expected):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["init", *arguments]).exit_code == 0
    names = read_bundle(Course(tmp_path / "DIR"))
    assert [name.removesuffix(".ipynb") for name in names if name.endswith(".ipynb")] == expected


@pytest.mark.parametrize("options", [["--lessons", "99"], ["--lessons", "04", "--empty"], ["04"]])
def test_init_refuses_an_invalid_choice_of_lessons(tmp_path, options):
    assert CliRunner().invoke(app, ["init", str(tmp_path / "course"), *options]).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("init") / "ML [2027] é", [LESSON])


def test_courses_have_different_secrets(course, tmp_path):
    assert create_course(tmp_path, [LESSON]).read_secret() != course.read_secret()


def test_secret_is_only_in_the_secret_file(course):
    secret = course.read_secret().encode()
    paths = [path for path in course.root.rglob("*") if path.is_file()]
    assert [path for path in paths if secret in path.read_bytes()] == [course.secret_file]


def test_bundle_contains_no_solution_hidden_case_or_secret(course):
    with zipfile.ZipFile(course.root / "student-bundle.zip") as bundle:
        content = b"\n".join(bundle.read(name) for name in bundle.namelist())
    secret = course.read_secret().encode()
    for private_text in (b"BEGIN SOLUTION", b"HIDDEN TESTS", b'"hidden":true', secret):
        assert private_text not in content


def test_a_released_lesson_has_the_cells_of_the_checkouts(course):
    actual, expected = (
        read_notebook((directory / f"{LESSON}.ipynb").read_bytes())
        for directory in (course.release / LESSON, get_notebook_directory())
    )
    assert [cell.source for cell in actual.cells] == [cell.source for cell in expected.cells]


@pytest.fixture(scope="module")
def student_directory(course, tmp_path_factory):
    """The directory that `bayeslab learn` creates in the extracted bundle."""
    directory = tmp_path_factory.mktemp("bundle")
    with zipfile.ZipFile(course.root / "student-bundle.zip") as bundle:
        bundle.extractall(directory)
    command = [sys.executable, "-m", "bayeslab", "learn", "--no-launch"]
    subprocess.run(command, cwd=directory / "naive-bayes", check=True)
    return directory / "naive-bayes" / "my-lessons"


def test_the_students_copy_is_the_only_notebook_outside_the_package(student_directory):
    paths = [*student_directory.parent.glob("*.ipynb"), *student_directory.rglob("*.ipynb")]
    assert paths == [student_directory / f"{LESSON}.ipynb"]


def test_verify_beside_the_readme_checks_the_students_copy(student_directory):
    command = [sys.executable, "-m", "bayeslab", "verify", f"{LESSON}.ipynb"]
    process = subprocess.run(command, cwd=student_directory.parent, capture_output=True, text=True)
    assert process.stdout.startswith(f"Checked {student_directory / LESSON}.ipynb")


def test_bundled_package_checks_an_answer_without_the_instructor_packages(student_directory):
    command = [sys.executable, "-c", STANDALONE_SCRIPT]
    output = subprocess.check_output(command, cwd=student_directory, text=True)
    assert str(student_directory / "bayeslab") in output
    assert "pooled_variances: 2 of 2 points" in output
