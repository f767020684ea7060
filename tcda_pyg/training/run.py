"""From a recipe and flags to a finished run."""

import hashlib
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from safetensors import SafetensorError

from tcda_pyg.console import console
from tcda_pyg.datasets.splits import Splits, load_splits
from tcda_pyg.errors import InputError, TrainingError
from tcda_pyg.formats.read import language_of
from tcda_pyg.graphs.syntax import check_parser
from tcda_pyg.models.base import Model
from tcda_pyg.models.factory import build_model, fit_vocabulary
from tcda_pyg.models.precision import runs_on_cpu
from tcda_pyg.models.storage import find_model, load_model, read_record
from tcda_pyg.sentence import Sentence
from tcda_pyg.training.config import TrainConfig
from tcda_pyg.training.data import FrozenCache, attach_frozen_states, prepare_graphs
from tcda_pyg.training.loop import Trainer
from tcda_pyg.training.recipe import read_recipe, typed_settings
from tcda_pyg.training.run_folder import RunFolder, RunSettings

# What a resumed run may change: none of it changes what is learned, beyond rounding and dropout.
_FREE_ON_RESUME = {
    "data", "encoding", "accumulation", "checkpointing", "cache_frozen", "precision", "device",
    "save_minutes", "tensorboard",
}  # fmt: skip


def train(
    output: str | Path,
    recipe: str | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train a model into the folder ``output``, as ``tcda train`` does.

    Args:
        output: The run's folder, which then is a model that ``Extractor`` loads.
        recipe: A recipe's name or file. By default it follows from the data.
        resume: Go on with the run in ``output``, if there is one.
        overwrite: Replace the run in ``output``.
        settings: Any fields of ``TrainConfig``, which override the recipe.

    Returns:
        The best epoch's record, with its validation ``scores``.
    """
    return train_with_cache(Path(output), recipe, settings, resume, overwrite, {})


def train_with_cache(
    output: Path,
    recipe: str | None,
    settings: dict[str, Any],
    resume: bool,
    overwrite: bool,
    frozen_cache: FrozenCache,
) -> dict[str, Any]:
    folder = RunFolder(output)
    settings = typed_settings(
        {k: str(v) if isinstance(v, Path) else v for k, v in settings.items()}, "train"
    )
    resume = resume and folder.started
    if resume:
        config, splits = _resumed_config(folder, recipe, settings)
    else:
        folder.check_free(overwrite)
        recipe, config, splits = resolve_config(recipe, settings)
        if config.init and find_model(config.init).resolve() == output.resolve():
            raise InputError(f"--init and --output are both {output}; name another --output")
    _check_requirements(config, splits)
    accelerator = make_accelerator(config)
    try:
        with accelerator.local_main_process_first():
            model = initial_model(config, splits).to(accelerator.device)
            graphs = prepare_graphs(model, splits.train, labelled=True)
            valid_graphs = prepare_graphs(model, splits.valid, labelled=False)
        model.check_labels(graphs)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            if not resume:
                pinned = replace(config, revision=model.config.revision)
                folder.start(RunSettings(Path(str(recipe)).stem, pinned, _digest(splits)))
            console.print(
                f"Training {config.encoder} on {len(splits.train)} documents of {config.data}, "
                f"validating on {len(splits.valid)}, on {accelerator.device}, into {output}"
            )
        accelerator.wait_for_everyone()
        if config.cache_frozen and config.frozen_layers and model.encoder.packs:
            attach_frozen_states(model, graphs + valid_graphs, config.precision, frozen_cache)
        valid: list[tuple[Any, list[Any]]] = [(document, []) for document in splits.valid]
        for graph in valid_graphs:
            valid[int(graph.document)][1].append(graph)
        best = Trainer(model, config, accelerator, folder, graphs, valid).run()
        accelerator.wait_for_everyone()
        return best
    except (OSError, SafetensorError) as error:
        raise TrainingError(
            f"cannot write the run ({error}). The last good checkpoint in {output} is kept; "
            "make room, and go on with --resume"
        ) from None
    except (RuntimeError, MemoryError) as error:
        # On a CPU, torch raises a plain RuntimeError.
        named = isinstance(error, torch.OutOfMemoryError | MemoryError)
        if not named and "allocate" not in str(error):
            raise
        raise TrainingError(
            "out of memory. Raise --accumulation, add --checkpointing or pass --cache_frozen "
            "false, and go on with --resume; or start again with a lower --batch_size or "
            "--window_tokens"
        ) from None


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


def _resumed_config(
    folder: RunFolder, recipe: str | None, settings: dict[str, Any]
) -> tuple[TrainConfig, Splits]:
    stored = folder.read_settings()
    if recipe and Path(recipe).stem != stored.recipe:
        raise InputError(
            f"{folder.path} was started with the recipe {stored.recipe}; name another --output"
        )
    config = replace(stored.config, **settings)
    splits = load_splits(config.data, config.encoding)
    for name, value in asdict(stored.config).items():
        if name not in _FREE_ON_RESUME and settings.get(name, value) != value:
            raise InputError(
                f"{folder.path} was started with --{name} {value}, and cannot resume with "
                f"{settings[name]}; to train on from its model, use --init {folder.path}"
            )
    if _digest(splits) != stored.data_digest:
        raise InputError(f"{config.data} is not the data that {folder.path} was started on")
    return config, splits


def _digest(splits: Splits) -> str:
    """Identify the data by its texts and numbers of labels, which no later release will change."""
    summary = [
        (item.text, len(item.opinions))
        if isinstance(item, Sentence)
        else ([u.text for u in item.utterances], len(item.quadruples))
        for item in (*splits.train, *splits.valid)
    ]
    return hashlib.sha256(ascii(summary).encode()).hexdigest()


def _check_requirements(config: TrainConfig, splits: Splits) -> None:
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


def make_accelerator(config: TrainConfig) -> Accelerator:
    return Accelerator(cpu=runs_on_cpu(config.device))


def initial_model(config: TrainConfig, splits: Splits) -> Model[Any]:
    torch.manual_seed(config.seed)
    if config.init:
        model = load_model(find_model(config.init), config)
    else:
        model = build_model(config, fit_vocabulary(config, splits.train))
    if config.checkpointing:
        model.encoder.enable_checkpointing()
    return model
