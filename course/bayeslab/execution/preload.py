"""Libraries that are imported before the limits apply, so that they cost a student no time."""

import importlib
import re
from collections.abc import Iterable
from contextlib import suppress

# A fixed list: the server is outside the sandbox, so a student must not choose what it imports.
_LIBRARIES = {
    "pandas": "",
    "scipy": "sparse special stats linalg optimize integrate spatial interpolate signal",
    "sklearn": "base datasets feature_extraction linear_model metrics model_selection naive_bayes "
    "neighbors preprocessing",
    "matplotlib": "pyplot",
    "ipywidgets": "",
    "seaborn": "",
    "nbformat": "",
}
_MODULES = {
    module: frozenset(module.split("."))
    for library, submodules in _LIBRARIES.items()
    for module in (library, *(f"{library}.{name}" for name in submodules.split()))
}
_MODULE_WORD = re.compile(rf"\b(?:{'|'.join(sorted(frozenset().union(*_MODULES.values())))})\b")
# Code that makes the student package or IPython import a library, with that library's words.
_INDIRECT_IMPORTS = {
    re.compile(r"arguments:compress|data\.(addresses|paragraphs|speakers)\("): "scipy sparse",
    re.compile(r"data\.(addresses|paragraphs|speakers)\("): "pandas sklearn feature_extraction",
    re.compile(r"data\.(breast_cancer|digits|linnerud|wine)\("): "sklearn datasets",
    re.compile(r"arguments:build_pandas_object"): "pandas",
    re.compile(r"bayeslab\.(lessons|figures)"): "matplotlib pyplot",
    re.compile(r"%pylab|%matplotlib"): "matplotlib pyplot",
    re.compile(r"%run .*\.ipynb"): "nbformat",
}


def find_mentioned_modules(sources: Iterable[str]) -> list[str]:
    """Return the preloadable modules whose name components all occur as words in `sources`."""
    text = re.sub(r'(?s)""".*?"""', "", "\n".join(sources))  # a docstring imports nothing
    indirect_words = (words for pattern, words in _INDIRECT_IMPORTS.items() if pattern.search(text))
    words = set(_MODULE_WORD.findall(" ".join([text, *indirect_words])))
    return [module for module, parts in _MODULES.items() if parts <= words]


def preload_modules(modules: Iterable[str]) -> None:
    """Import those of `modules` that are preloadable and installed."""
    for module in modules:
        if module in _MODULES:
            with suppress(ImportError):
                importlib.import_module(module)
