"""Put the lessons inside the wheel, so that both commands work outside a checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeLessonsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        course = Path(self.root, "course")
        included = build_data["force_include"]
        included[str(course / "source")] = "naivebayes_bank/_lessons"
        for notebook in course.glob("*.ipynb"):
            included[str(notebook)] = f"bayeslab/notebooks/{notebook.name}"
