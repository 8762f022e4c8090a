"""Find the installed exercise banks, without importing them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ENTRY_POINT_GROUP = "bayesgrader.banks"


@dataclass(frozen=True)
class Bank:
    """A package of exercises, with the settings of its `bank.toml`."""

    package: str
    directory: Path
    solution_packages: tuple[str, ...]
    forbidden_modules: tuple[str, ...]
    lesson_modules: tuple[str, ...]
    lesson_directory: Path | None
    demo: dict[str, Any]


@cache
def list_banks() -> tuple[Bank, ...]:
    """Return each installed package that an entry point of the group `bayesgrader.banks` names."""
    packages = sorted({point.module for point in entry_points(group=ENTRY_POINT_GROUP)})
    specs = filter(None, map(find_spec, packages))
    return tuple(_load_bank(spec.name, Path(spec.origin).parent) for spec in specs if spec.origin)


def list_private_packages() -> tuple[str, ...]:
    """Return the packages that hold tests or solutions, which students' code must not read."""
    names = (name for bank in list_banks() for name in (bank.package, *bank.solution_packages))
    return ("bayesgrader", *names)


def _load_bank(package: str, directory: Path) -> Bank:
    path = directory / "bank.toml"
    settings = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    candidates = [directory / name for name in settings.get("lesson_directories", ())]
    return Bank(
        package,
        directory,
        solution_packages=tuple(settings.get("solution_packages", ())),
        forbidden_modules=tuple(settings.get("forbidden_modules", ())),
        lesson_modules=tuple(settings.get("lesson_modules", ())),
        lesson_directory=next((path.resolve() for path in candidates if path.is_dir()), None),
        demo=settings.get("demo", {}),
    )
