"""The settings that the grader reads from nbgrader_config.py."""

import pytest

from bayesgrader.errors import UserError
from bayesgrader.nbgrader_config import MAX_TIMEOUT_SECONDS
from bayesgrader.paths import Course
from bayesgrader.workflows.preparation import load_grading_options


def make_course(root, config, settings=""):
    (root / "nbgrader_config.py").write_text(config)
    (root / "course.toml").write_text(settings)
    return Course(root)


@pytest.mark.parametrize(
    ("config", "settings", "check_seconds", "assertion_seconds"),
    [
        ("", "", 5, 30),
        ("", "[limits]\ncpu_seconds = 2", 2, 2),
        ("c.Execute.timeout = 300", "[limits]\ncpu_seconds = 2", 300, 300),
        ("c.ExecutePreprocessor.timeout = 10", "", 10, 10),
        ("c.Autograde.Execute.timeout = 9\nc.Execute.timeout = 7", "", 9, 9),
        ("c.Execute.timeout = None", "", MAX_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS),
    ],
)
def test_cpu_limits_combine_the_nbgrader_timeout_and_course_toml(
    tmp_path, config, settings, check_seconds, assertion_seconds
):
    options = load_grading_options(make_course(tmp_path, config, settings), confined=True)
    assert options.check_limits.cpu_seconds == check_seconds
    assert options.assertion_limits.cpu_seconds == assertion_seconds


@pytest.mark.parametrize(
    "line",
    [
        "AssignLatePenalties.plugin_class = 'late.Plugin'",
        "Autograde.autograde_preprocessors = []",
        "Autograde.post_convert_hook = print",
        "CourseDirectory.directory_structure = '{student_id}/{nbgrader_step}/{assignment_id}'",
        "Execute.kernel_name = 'ir'",
    ],
)
def test_unsupported_setting_is_named_in_the_error(tmp_path, line):
    with pytest.raises(UserError, match=line.split()[0]):
        make_course(tmp_path, f"c.{line}").require_gradebook()


def test_appended_ignore_pattern_keeps_the_defaults(tmp_path):
    course = make_course(tmp_path, "c.CourseDirectory.ignore.append('*.csv')")
    assert {"*.csv", "*.pyc"} <= set(course.nbgrader_config.ignore_patterns)


@pytest.mark.parametrize(("configured_root", "expected"), [("course", 99), ("other", None)])
def test_user_config_applies_only_to_its_configured_root(
    tmp_path, monkeypatch, configured_root, expected
):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    root = str(tmp_path / configured_root)
    make_course(tmp_path, f"c.CourseDirectory.root = {root!r}\nc.Execute.timeout = 99")
    assert Course(tmp_path / "course").nbgrader_config.timeout_seconds == expected
