"""Exports that are imported on first use, so that torch loads only where it is needed."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_exports(package: str, modules: Mapping[str, list[str]]) -> Callable[[str], Any]:
    """Return a module-level ``__getattr__`` that serves the names listed for each submodule."""
    homes = {name: module for module, names in modules.items() for name in names}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return load
