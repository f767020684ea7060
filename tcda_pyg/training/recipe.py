"""Recipes: YAML files of settings, which may build on another and differ by language."""

import hashlib
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ArgumentError, ArgumentParser

from tcda_pyg.core.errors import InputError, check_choice
from tcda_pyg.formats.reading import read_text
from tcda_pyg.training.config import CHOICE_SETTINGS, SETTINGS, TrainConfig

RECIPES = Path(__file__).parent / "recipes"
_LANGUAGES = ("en", "zh")


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def read_recipe(name: str, language: str, _within: tuple[Path, ...] = ()) -> dict[str, Any]:
    """Return the settings of a recipe: its ``base``, then its own, then those of the language."""
    beside = _within[-1].parent if _within else Path()
    path = (RECIPES / f"{name}.yaml" if name in recipe_names() else beside / name).resolve()
    if not path.is_file():
        raise InputError(f"the recipe {name} is no file, nor one of: {', '.join(recipe_names())}")
    if path in _within:
        raise InputError(f"{path} is its own base")
    try:
        own = yaml.safe_load(read_text(path)) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(own, dict) or not all(isinstance(own.get(k, {}), dict) for k in _LANGUAGES):
        raise InputError(f"{path} must hold 'setting: value' lines, also under 'en' and 'zh'")
    base = own.pop("base", None)
    by_language = {key: own.pop(key, {}) for key in _LANGUAGES}
    inherited = read_recipe(str(base), language, (*_within, path)) if base else {}
    return inherited | typed_settings(own | by_language[language], path)


def recipe_digest(name: str) -> str:
    """Identify a user's recipe. A built-in one has no digest, as its runs outlive a release."""
    if name in recipe_names():
        return ""
    settings = [sorted(read_recipe(name, language).items()) for language in _LANGUAGES]
    return hashlib.sha256(ascii(settings).encode()).hexdigest()


def typed_settings(settings: dict[str, Any], source: Path | str) -> dict[str, Any]:
    """Check and convert settings exactly as their flags would be."""
    if unknown := settings.keys() - SETTINGS.keys():
        raise InputError(f"{source}: {unknown.pop()!r} is no setting; see `tcda train --help`")
    for name in settings.keys() & CHOICE_SETTINGS.keys():
        check_choice(f"{source}: {name}", settings[name], CHOICE_SETTINGS[name])
    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(TrainConfig)
    try:
        parsed = parser.parse_object(settings)
    except ArgumentError as error:
        raise InputError(f"{source}: {' '.join(str(error).split())}") from None
    return {key: parsed[key] for key in settings}
