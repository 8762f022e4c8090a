"""Read the nbgrader settings that can change a grade. Each is honoured, or refused by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path

from bayesgrader.errors import UserError

# `Execute.timeout = None` disables the timeout, but an infinite loop must still end.
MAX_TIMEOUT_SECONDS = 3600

_STEPS = ("source", "release", "submitted", "autograded", "feedback")
_DEFAULT_IGNORE = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")
# traitlets applies a base class's section to its subclasses. The last section takes precedence.
_BASE_SECTIONS = {
    "Autograde": ("BaseConverter",),
    "Execute": ("NotebookClient", "ExecutePreprocessor"),
}
# Settings that the grader cannot follow, with the values that it does accept.
_ACCEPTED_VALUES: dict[str, tuple[Any, ...]] = {
    "AssignLatePenalties.plugin_class": (),
    "Autograde.autograde_preprocessors": (),
    "Autograde.exporter_class": ("bayesgrader.plugins.ConfinedAutograde",),
    "Autograde.post_convert_hook": (None,),
    "Autograde.pre_convert_hook": (None, "bayesgrader.plugins.expect_any_name"),
    "Autograde.sanitize_preprocessors": (),
    "CourseDirectory.directory_structure": ("{nbgrader_step}/{student_id}/{assignment_id}",),
    "CourseDirectory.include": (["*"],),
    "Execute.enabled": (True,),
    "Execute.extra_arguments": ([], ["--HistoryManager.hist_file=:memory:"]),
    "Execute.kernel_name": ("", "python", "python3"),
    "Execute.skip_cells_with_tag": ("skip-execution",),
    "Execute.timeout_func": (None,),
    "OverwriteCells.enabled": (True,),
    "SaveAutoGrades.enabled": (True,),
}


@dataclass(frozen=True)
class NbgraderConfig:
    directories: dict[str, str] = field(default_factory=dict)  # by step, such as "source"
    db_url: str = ""
    excluded_students: tuple[str, ...] = ()
    ignore_patterns: tuple[str, ...] = _DEFAULT_IGNORE
    # By assignment: the files in source/ that the student's own version replaces.
    exclude_overwriting: dict[str, list[str]] = field(default_factory=dict)
    timeout_seconds: float | None = None  # for one cell; None if it is not set
    stderr_ignore_pattern: str = ""
    late_submission_scores_zero: bool = False


def load_nbgrader_config(root: Path) -> NbgraderConfig:
    """Load the settings that nbgrader would use in the course directory `root`."""
    config = _load_files(root)

    def get_value(name: str, default: Any = None) -> Any:
        return [default, *_find_values(config, name)][-1]

    for name, accepted in _ACCEPTED_VALUES.items():
        if any(value not in accepted for value in _find_values(config, name)):
            alternative = f" or set it to {accepted[-1]!r}" if accepted else ""
            raise UserError(
                f"nbgrader_config sets {name}, which can change a grade and which bayesgrader "
                f"does not support. Remove the setting{alternative}."
            )
    try:
        timeouts = [
            min(timeout, MAX_TIMEOUT_SECONDS) if timeout and timeout > 0 else MAX_TIMEOUT_SECONDS
            for timeout in _find_values(config, "Execute.timeout")
        ]
        pattern = get_value("IgnorePattern.pattern", "")
        excluded = get_value("CourseDirectory.student_id_exclude", "").split(",")
        return NbgraderConfig(
            directories={s: str(get_value(f"CourseDirectory.{s}_directory", s)) for s in _STEPS},
            db_url=get_value("CourseDirectory.db_url", ""),
            excluded_students=tuple(filter(None, map(str.strip, excluded))),
            ignore_patterns=tuple(get_value("CourseDirectory.ignore", _DEFAULT_IGNORE)),
            exclude_overwriting=dict(get_value("Autograde.exclude_overwriting", {})),
            timeout_seconds=timeouts[-1] if timeouts else None,
            stderr_ignore_pattern=(
                re.compile(pattern).pattern if get_value("IgnorePattern.enabled") else ""
            ),
            late_submission_scores_zero=get_value("LateSubmissionPlugin.penalty_method") == "zero",
        )
    except (TypeError, ValueError, AttributeError, re.error) as error:
        raise UserError(f"nbgrader_config has a setting of the wrong type: {error}.") from None


def _load_files(root: Path) -> Any:
    """Merge Jupyter's system and user files with the course's, which takes precedence."""
    from traitlets.config.loader import Config, JSONFileConfigLoader, PyFileConfigLoader

    merged = Config()
    for directory in (*map(Path, reversed(jupyter_config_path())), root):
        for suffix, loader in (("py", PyFileConfigLoader), ("json", JSONFileConfigLoader)):
            path = directory / f"nbgrader_config.{suffix}"
            if not path.is_file():
                continue
            try:
                config = loader(path.name, str(directory)).load_config()
            except Exception as error:
                raise UserError(f"{path} cannot be loaded: {error!r}") from None
            configured_root = Path(config.CourseDirectory.get("root", root))
            if directory == root or configured_root.resolve() == root.resolve():
                merged.merge(config)
    return merged


def _find_values(config: Any, name: str) -> Iterator[Any]:
    """Yield each value given for the setting `name`, in increasing order of precedence."""
    from traitlets.config.loader import LazyConfigValue

    section, _, key = name.partition(".")
    for scope in (config, config.Autograde):
        for section_name in (*_BASE_SECTIONS.get(section, ()), section):
            if key in scope[section_name]:
                value = scope[section_name][key]
                if isinstance(value, LazyConfigValue):  # as after `c.Section.key.append(item)`
                    initial = {"ignore": list(_DEFAULT_IGNORE), "exclude_overwriting": {}}
                    value = value.get_value(initial.get(key, []))
                yield value
