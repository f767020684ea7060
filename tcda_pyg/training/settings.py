"""Works out a run's config, from a recipe and flags or from the run that it resumes."""

import hashlib
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tcda_pyg.core.documents import language_of
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.datasets.splits import Splits, load_splits
from tcda_pyg.graphs.syntax import check_parser
from tcda_pyg.models.storage import find_model, read_record
from tcda_pyg.training.config import TrainConfig
from tcda_pyg.training.recipe import read_recipe, recipe_digest
from tcda_pyg.training.run_folder import RunFolder

# What a resumed run may change: none of it changes what is learned, beyond rounding and dropout.
_FREE_ON_RESUME = {
    "data", "encoding", "accumulation", "checkpointing", "cache_frozen", "precision", "device",
    "save_minutes", "tensorboard",
}  # fmt: skip


def resolve_config(recipe: str | None, settings: dict[str, Any]) -> tuple[str, TrainConfig, Splits]:
    """Read the data, and lay the settings over the recipe for its kind and language."""
    given = (read_recipe(recipe, "en") if recipe else {}) | settings
    splits = load_splits(given.get("data", "sample"), given.get("encoding", "utf-8"))
    sentences = isinstance(splits.train[0], Sentence)
    if recipe is None and given.get("init"):
        recipe = "adapt"
    elif recipe is None:
        recipe = "sentences" if sentences else "default" if "data" in given else "demo"
    chosen = read_recipe(recipe, language_of(splits.train))
    if given.get("init"):
        chosen |= read_record(find_model(given["init"]))["model"]
    elif "encoder" in settings:
        chosen.pop("revision", None)
    return recipe, TrainConfig(**chosen | settings), splits


def resumed_config(
    folder: RunFolder, recipe: str | None, settings: dict[str, Any]
) -> tuple[TrainConfig, Splits]:
    stored = folder.read_settings()
    if recipe and Path(recipe).stem != stored.recipe:
        raise InputError(
            f"{folder.path} was started with the recipe {stored.recipe}; name another --output"
        )
    if recipe and stored.recipe_digest not in ("", recipe_digest(recipe)):
        raise InputError(
            f"{recipe} has changed since {folder.path} was started; name another --output"
        )
    config = replace(stored.config, **settings)
    splits = load_splits(config.data, config.encoding)
    for name, value in asdict(stored.config).items():
        if name not in _FREE_ON_RESUME and settings.get(name, value) != value:
            raise InputError(
                f"{folder.path} was started with --{name} {value}, and cannot resume with "
                f"{settings[name]}; to train on from its model, use --init {folder.path}"
            )
    if data_digest(splits) != stored.data_digest:
        raise InputError(f"{config.data} is not the data that {folder.path} was started on")
    return config, splits


def data_digest(splits: Splits) -> str:
    """Identify the data by its texts and numbers of labels, which no later release will change."""
    summary = [
        (item.text, len(item.opinions))
        if isinstance(item, Sentence)
        else ([u.text for u in item.utterances], len(item.quadruples))
        for item in (*splits.train, *splits.valid)
    ]
    return hashlib.sha256(ascii(summary).encode()).hexdigest()


def check_requirements(config: TrainConfig, splits: Splits) -> None:
    if config.reads_sentences != isinstance(splits.train[0], Sentence):
        held, recipe = (
            ("conversations", "default") if config.reads_sentences else ("sentences", "sentences")
        )
        raise InputError(
            f"{config.data} holds {held}, which --scheme {config.scheme} cannot read; "
            f"try --recipe {recipe}"
        )
    if config.parser:
        check_parser(config.parser)
    if config.tensorboard and find_spec("tensorboard") is None:
        raise InputError('--tensorboard needs TensorBoard: pip install ".[tensorboard]"')
