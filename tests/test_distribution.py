"""The declared dependencies, the package's exports, and the wheel."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
import yaml

import naivebayes
from bayesgrader.authoring.assignment_source import find_lesson_sources, load_lesson_exercises
from bayesgrader.workflows.student_package import read_requirements
from bayeslab.manifest import list_lessons

ROOT = Path(__file__).parents[1]
BANK_DIRECTORY = ROOT / "autograder" / "naivebayes_bank"


def list_environment_requirements():
    """Return the requirements in environment.yml, except Python, pip and this project."""
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    *conda_requirements, pip_section = environment["dependencies"]
    return {
        requirement
        for requirement in conda_requirements + pip_section["pip"]
        if not requirement.startswith(("python>", "pip", "--editable"))
    }


def test_environment_requirements_are_declared_in_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert list_environment_requirements() <= set(project["dependencies"])


def test_environment_lists_the_notebook_and_grading_tools():
    packages = {requirement.partition(">")[0] for requirement in list_environment_requirements()}
    assert packages >= {"jupyterlab", "numpy", "matplotlib", "nbgrader", "nbval", "pytest"}


def test_the_student_package_needs_only_libraries_that_the_project_declares():
    def list_names(requirements):
        return {re.split(r"[^\w-]", requirement)[0] for requirement in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert list_names(read_requirements().split()) < list_names(project["dependencies"])


def test_naivebayes_exports_every_reference_solution():
    expected = {
        name: exercise.reference
        for lesson in list_lessons()
        for name, exercise in load_lesson_exercises(lesson).items()
    }
    assert len(expected) >= 60
    assert {name: getattr(naivebayes, name, None) for name in expected} == expected


@pytest.fixture(scope="module")
def wheel_directory(tmp_path_factory):
    """The extracted wheel, outside the checkout."""
    output_directory = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", output_directory, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(output_directory.glob("*.whl"))) as wheel:
        wheel.extractall(output_directory / "site")
    return output_directory / "site"


def run_wheel_command(wheel_directory, package, *arguments):
    """Run the command line of the wheel's `package`, in the parent of `wheel_directory`."""
    script = (
        f"import {package}.cli as cli\n"
        f"assert cli.__file__.startswith({str(wheel_directory)!r}), cli.__file__\n"
        "cli.app()"
    )
    environment = os.environ | {"PYTHONPATH": str(wheel_directory)}
    command = [sys.executable, "-c", script, *arguments]
    subprocess.run(command, cwd=wheel_directory.parent, env=environment, check=True)


@pytest.fixture(scope="module")
def student_directory(wheel_directory):
    run_wheel_command(wheel_directory, "bayeslab", "learn", "--no-launch")
    return wheel_directory.parent / "my-lessons"


@pytest.fixture(scope="module")
def course_directory(wheel_directory):
    run_wheel_command(wheel_directory, "bayesgrader", "init", "course")
    return wheel_directory.parent / "course"


def test_wheel_contains_the_bank_settings(wheel_directory):
    packaged_path = wheel_directory / "naivebayes_bank" / "bank.toml"
    assert packaged_path.read_bytes() == (BANK_DIRECTORY / "bank.toml").read_bytes()


def test_wheel_contains_every_written_question(wheel_directory):
    def list_question_paths(directory):
        return {path.relative_to(directory) for path in directory.glob("[!_]*/*.md")}

    expected = list_question_paths(BANK_DIRECTORY)
    assert expected
    assert list_question_paths(wheel_directory / "naivebayes_bank") == expected


def test_wheel_registers_the_bank_entry_point(wheel_directory):
    (distribution,) = distributions(path=[str(wheel_directory)])
    entry_points = distribution.entry_points.select(group="bayesgrader.banks")
    assert [entry_point.module for entry_point in entry_points] == ["naivebayes_bank"]


def test_wheel_has_no_lesson_source_in_bayesgrader(wheel_directory):
    sources = {lesson: path.read_bytes() for lesson, path in find_lesson_sources().items()}
    paths = [path for path in (wheel_directory / "bayesgrader").rglob("*") if path.is_file()]
    assert paths
    for path in paths:
        is_lesson_source = path.stem in sources or path.read_bytes() in sources.values()
        assert not is_lesson_source, path


def test_learn_from_the_wheel_copies_every_lesson(student_directory):
    assert sorted(path.stem for path in student_directory.iterdir()) == list_lessons()


def test_init_from_the_wheel_releases_every_lesson(course_directory):
    assert sorted(path.stem for path in (course_directory / "release").iterdir()) == list_lessons()


def test_a_homework_is_composed_and_released_from_the_wheel(wheel_directory):
    for command in (
        "init own --empty",
        "new exercise compute_margin --course own",
        "new assignment hw compute_margin own_or_shared --course own",
        "release hw --course own",
    ):
        run_wheel_command(wheel_directory, "bayesgrader", *command.split())
    assert (wheel_directory.parent / "own" / "release" / "hw" / "hw.ipynb").is_file()


def test_grade_from_the_wheel_scores_a_blank_notebook(
    wheel_directory, student_directory, course_directory, tmp_path
):
    (tmp_path / "student-001").mkdir()
    shutil.copy(student_directory / "04_gaussian.ipynb", tmp_path / "student-001")
    run_wheel_command(wheel_directory, "bayesgrader", "grade", tmp_path, "--course", "course")
    scores = (course_directory / "results" / "exercises.csv").read_text()
    assert "fit_gaussian,0,3,not_attempted" in scores
