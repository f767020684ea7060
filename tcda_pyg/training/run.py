"""From a recipe and flags to a finished run."""

from itertools import chain
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from tcda_pyg.core.console import console
from tcda_pyg.core.errors import InputError, TrainingError, is_out_of_memory
from tcda_pyg.datasets.corpus import Corpus
from tcda_pyg.tasks.model import Model
from tcda_pyg.tasks.registry import architecture_of
from tcda_pyg.tasks.storage import find_model, load_model
from tcda_pyg.training.config import RunConfig
from tcda_pyg.training.data import FrozenCache, attach_frozen_states, prepare_graphs
from tcda_pyg.training.loop import StepHook, Trainer
from tcda_pyg.training.mixing import Mixture
from tcda_pyg.training.processes import Processes
from tcda_pyg.training.recipe import recipe_digest, typed_settings
from tcda_pyg.training.run_folder import RunFolder, RunSettings
from tcda_pyg.training.settings import (
    Plan,
    check_requirements,
    data_digest,
    resolve_config,
    resumed_config,
)
from tcda_pyg.training.teacher import take_heads


def train(
    output: str | Path,
    recipe: str | None = None,
    *,
    resume: bool = False,
    overwrite: bool = False,
    on_step: StepHook | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train a model into the folder ``output``, as ``tcda train`` does.

    Args:
        output: The run's folder, which then is a model that ``Extractor`` loads.
        recipe: A recipe's name or file. By default it follows from the data.
        resume: Go on with the run in ``output``, if there is one.
        overwrite: Replace the run in ``output``.
        on_step: Is called as training goes on, with the steps taken and the steps in all.
        settings: Any fields of ``TrainConfig``, which override the recipe.

    Returns:
        The best epoch's record, with its validation ``scores``.
    """
    return train_with_cache(Path(output), recipe, settings, resume, overwrite, {}, on_step)


def train_with_cache(
    output: Path,
    recipe: str | None,
    settings: dict[str, Any],
    resume: bool,
    overwrite: bool,
    frozen_cache: FrozenCache,
    on_step: StepHook | None = None,
) -> dict[str, Any]:
    folder = RunFolder(output)
    settings = typed_settings(
        {k: str(v) if isinstance(v, Path) else v for k, v in settings.items()}, "train"
    )
    if resume and not (folder.started or recipe or settings):
        raise InputError(f"there is no run in {output} to resume")
    resume = resume and folder.started
    if resume:
        plan = resumed_config(folder, recipe, settings)
    else:
        folder.check_free(overwrite)
        plan = resolve_config(recipe, settings)
        if plan.run.init and find_model(plan.run.init).resolve() == output.resolve():
            raise InputError(f"--init and --output are both {output}; name another --output")
    check_requirements(plan)
    try:
        return _carry_out(plan, folder, resume, frozen_cache, on_step)
    except (OSError, SafetensorError) as error:
        if plan.run.compact:
            raise TrainingError(f"cannot write the model ({error})") from None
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


def _carry_out(
    plan: Plan, folder: RunFolder, resume: bool, frozen_cache: FrozenCache, on_step: StepHook | None
) -> dict[str, Any]:
    run, splits = plan.run, plan.splits
    processes = Processes.start(run.machine.device)
    with processes.state.local_main_process_first():
        # The other processes are sent the first one's weights.
        model = initial_model(plan, taught=processes.is_main)
        place_model(model, run, processes.device)
        corpora = [Corpus(run.data.name), *run.data.mixed]
        cached = not run.compact
        graphs = [prepare_graphs(model, own, True, cached) for own in (splits.train, *splits.mixed)]
        valid_graphs = prepare_graphs(model, splits.valid, labelled=False, cached=cached)
    mixture = Mixture(list(zip(corpora, graphs, strict=True)), run.seed)
    read = mixture.read_in(run.epochs)
    model.processor.check_labels(read)
    processes.state.wait_for_everyone()
    if processes.is_main:
        if not resume:
            digests = data_digest(splits), recipe_digest(plan.recipe)
            folder.start(RunSettings(Path(plan.recipe).stem, model.config, run, *digests))
        console.print(
            f"Training {plan.model.encoder.name} on {sum(map(len, (splits.train, *splits.mixed)))} "
            f"documents of {run.data.names}, validating on {len(splits.valid)}, "
            f"on {processes.device}, into {folder.path}"
        )
    processes.state.wait_for_everyone()
    if run.machine.cache_frozen and model.encoder.frozen_layers and model.encoder.packs:
        # Graphs with labels and those without cannot share a batch.
        for alike in (read, valid_graphs):
            attach_frozen_states(model, alike, run.machine.precision, frozen_cache, processes)
    valid: list[tuple[Any, list[Any]]] = [(document, []) for document in splits.valid]
    for graph in valid_graphs:
        valid[int(graph.document)][1].append(graph)
    best = Trainer(model, run, processes, folder, mixture, valid, splits.valid_names).run(on_step)
    processes.state.wait_for_everyone()
    return best


def initial_model(plan: Plan, taught: bool = True) -> Model:
    torch.manual_seed(plan.run.seed)
    documents = list(chain(plan.splits.train, *plan.splits.mixed))
    if plan.run.init:
        model = load_model(find_model(plan.run.init), plan.model, documents)
    else:
        vocabulary = architecture_of(plan.model.scheme).vocabulary(plan.model, documents)
        model = Model(plan.model, vocabulary)
    if plan.run.teacher and taught:
        take_heads(model, plan.run.teacher, documents, plan.run.machine.precision)
    if plan.run.machine.checkpointing:
        model.encoder.enable_checkpointing()
    return model


def place_model(model: Model, run: RunConfig, device: torch.device) -> None:
    """Make the model ready for a run's steps."""
    if run.adversarial and not (model.encoder.frozen_layers and model.encoder.packs):
        raise InputError(
            "--adversarial pushes the output of frozen layers, so it needs --frozen_layers, and "
            "an encoder of the BERT, RoBERTa or ModernBERT families"
        )
    model.network.to(device)
    if run.machine.precision == "int8":
        model.encoder.use_integers()
