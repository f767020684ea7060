"""From a recipe and flags to a finished run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from safetensors import SafetensorError

from tcda_pyg.core.console import console
from tcda_pyg.core.errors import InputError, TrainingError, is_out_of_memory
from tcda_pyg.datasets.splits import Splits
from tcda_pyg.models.base import Model
from tcda_pyg.models.factory import build_model, fit_vocabulary
from tcda_pyg.models.precision import runs_on_cpu
from tcda_pyg.models.storage import find_model, load_model
from tcda_pyg.training.config import TrainConfig
from tcda_pyg.training.data import FrozenCache, attach_frozen_states, prepare_graphs
from tcda_pyg.training.loop import Trainer
from tcda_pyg.training.recipe import recipe_digest, typed_settings
from tcda_pyg.training.run_folder import RunFolder, RunSettings
from tcda_pyg.training.settings import (
    check_requirements,
    data_digest,
    resolve_config,
    resumed_config,
)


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
    if resume and not (folder.started or recipe or settings):
        raise InputError(f"there is no run in {output} to resume")
    resume = resume and folder.started
    if resume:
        config, splits = resumed_config(folder, recipe, settings)
    else:
        folder.check_free(overwrite)
        recipe, config, splits = resolve_config(recipe, settings)
        if config.init and find_model(config.init).resolve() == output.resolve():
            raise InputError(f"--init and --output are both {output}; name another --output")
    check_requirements(config, splits)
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
                digests = data_digest(splits), recipe_digest(str(recipe))
                folder.start(RunSettings(Path(str(recipe)).stem, pinned, *digests))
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
            "make room or put the fault right, and go on with --resume"
        ) from None
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise TrainingError(
            "out of memory. Raise --accumulation, add --checkpointing or pass --cache_frozen "
            "false, and go on with --resume; or start again with a lower --batch_size or "
            "--window_tokens"
        ) from None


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
