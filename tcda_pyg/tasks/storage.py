"""Model folders: JSON and safetensors, so that loading one unpickles nothing and runs no code."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from huggingface_hub import snapshot_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from tcda_pyg.core import shipped
from tcda_pyg.core.atomic import replace_text, replacing
from tcda_pyg.core.errors import InputError, first_cause
from tcda_pyg.formats.reading import get, read_text
from tcda_pyg.tasks.config import ModelConfig
from tcda_pyg.tasks.model import Model
from tcda_pyg.tasks.registry import architecture_of, model_config
from tcda_pyg.tasks.settings import check_known

FORMAT_VERSION = 1
CONFIG, WEIGHTS, ENCODER = "config.json", "model.safetensors", "encoder"


def trainable_weights(model: Model) -> dict[str, Tensor]:
    return {name: value for name, value in model.network.named_parameters() if value.requires_grad}


def check_new_folder(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty; name a new folder")


def save_model(
    model: Model, folder: str | Path, about: dict[str, Any] | None = None, compact: bool = False
) -> None:
    """Write a model with its card, as a folder that ``Extractor`` and ``--model`` load.

    Args:
        model: The model, with its adapters unmerged.
        folder: Where to write.
        about: How it was trained and how it scored.
        compact: Keep only what was trained, in half precision. The rest of the encoder is then
            loaded by its name and revision.
    """
    folder, about = Path(folder), about or {}
    if compact:
        _check_rest_is_pretrained(model)
    weights = trainable_weights(model) if compact else model.network.state_dict()
    dtype = torch.float16 if compact else None
    stored = {name: value.detach().to("cpu", dtype).contiguous() for name, value in weights.items()}
    if not compact:
        _save_encoder_files(model, folder / ENCODER)
    with replacing(folder / WEIGHTS) as partial:
        save_file(stored, partial)
    describe_model(model, folder, about, compact)


def describe_model(model: Model, folder: Path, about: dict[str, Any], compact: bool) -> None:
    """Write the settings and the card that go beside a model's weights."""
    record = {
        "format_version": FORMAT_VERSION,
        "compact": compact,
        "model": model.config.flat(),
        "threshold": model.threshold,
        "vocabulary": model.vocabulary,
        "about": about,
    }
    replace_text(folder / "README.md", _card(model, about))
    replace_text(folder / CONFIG, json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def _save_encoder_files(model: Model, folder: Path) -> None:
    """Replace the files that differ, so that a kill cannot damage the model that is there."""
    with TemporaryDirectory() as scratch:
        model.encoder.transformer.config.save_pretrained(scratch)
        model.encoder.tokenizer.pretrained.save_pretrained(scratch)
        for file in filter(Path.is_file, Path(scratch).iterdir()):
            target = folder / file.name
            if not target.exists() or target.read_bytes() != file.read_bytes():
                with replacing(target) as partial:
                    partial.write_bytes(file.read_bytes())


def _check_rest_is_pretrained(model: Model) -> None:
    fresh = Model(model.config, model.vocabulary, safetensors_only=True)
    for own, pretrained in zip(model.network.parameters(), fresh.network.parameters(), strict=True):
        if not own.requires_grad and not torch.equal(own.cpu(), pretrained):
            raise InputError(
                f"the model's frozen layers differ from those of {model.config.encoder.name}, "
                "so it cannot be stored without them; leave out --compact"
            )


def _card(model: Model, about: dict[str, Any]) -> str:
    config, encoder = model.config, model.config.encoder
    lines = [
        f"---\nlibrary_name: tcda-pyg\n---\n\n# A tcda-pyg model for {model.task.finds}\n",
        "Run it with `tcda predict FILE --model FOLDER`.\n",
        f"- Encoder: `{encoder.name}`" + (f" at `{encoder.revision}`" if encoder.revision else ""),
        f"- Scheme: `{config.scheme}`",
        *(f"- {key.capitalize()}: `{value}`" for key, value in about.items() if key != "scores"),
        "\n| Validation score | Precision | Recall | F1 |\n| --- | --- | --- | --- |",
    ]
    for name, values in about.get("scores", {}).items():
        lines.append(f"| {name} | " + " | ".join(f"{100 * v:.2f}" for v in values.values()) + " |")
    return "\n".join(lines) + "\n"


def find_model(name: str | Path) -> Path:
    """Return the folder of a shipped model, a local one, or one downloaded from the hub."""
    if shipped.is_shipped(name):
        return shipped.FOLDER / name
    if name and isinstance(name, str) and shipped.goes_by_language(name):
        members = " or ".join(shipped.shipped_families()[name])
        raise InputError(f"{name} is one model for each language; here, name {members}")
    path = Path(name)
    if (
        not path.exists()
        and isinstance(name, str)
        and len(path.parts) == 2
        and not path.parent.exists()
    ):
        try:
            path = _from_hub(name)
        except Exception as error:
            reason = first_cause(error)
            raise InputError(f"{name} is no folder, nor a model on the hub ({reason})") from None
    if not (path / CONFIG).is_file():
        raise InputError(
            f"there is no model in {name}; give {', '.join(shipped.shipped_models())}, the "
            "--output folder of a run that has finished an epoch, or a hub id"
        )
    return path


def _from_hub(name: str) -> Path:
    """Download a model once. After that it needs no network."""
    weights = try_to_load_from_cache(name, WEIGHTS)
    if isinstance(weights, str) and (Path(weights).parent / CONFIG).is_file():
        return Path(weights).parent
    return Path(snapshot_download(name, allow_patterns=[CONFIG, WEIGHTS, f"{ENCODER}/*"]))


def read_record(folder: Path) -> dict[str, Any]:
    """Return a model's ``config.json``, with its settings checked and complete."""
    text = read_text(folder / CONFIG)
    try:
        record = json.loads(text)
        if (version := get(record, "format_version", int)) != FORMAT_VERSION:
            raise InputError(f"format version {version} is unknown here; upgrade tcda-pyg")
        get(record, "compact", bool)
        get(record, "threshold", (float, int))
        get(record, "vocabulary", dict)
        check_known(get(record, "model", dict))
        config = model_config(record["model"])
        return record | {"model": config.flat(), "about": get(record, "about", dict, {})}
    except (ValueError, TypeError) as error:
        raise InputError(f"{folder / CONFIG} is not a usable tcda-pyg model: {error}") from None


def load_model(
    folder: Path, config: ModelConfig | None = None, documents: Sequence[Any] = ()
) -> Model:
    """Load a model, under its own settings or under others that give the same weights.

    Under another scheme, it takes its label sets from the training ``documents``.
    """
    record = read_record(folder)
    config = config or model_config(record["model"])
    grows = config.scheme != record["model"]["scheme"]
    model = Model(
        config,
        architecture_of(config.scheme).vocabulary(config, documents)
        if grows
        else record["vocabulary"],
        None if record["compact"] else folder / ENCODER,
        safetensors_only=True,
    )
    if record["threshold"] or not grows:
        model.threshold = record["threshold"]
    try:
        weights = load_file(folder / WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot read {folder / WEIGHTS}: {error}") from None
    own = trainable_weights(model) if record["compact"] else model.network.state_dict()
    if grows:
        # One scheme grows from the other. A part that only one has is dropped, or starts anew.
        shared = set(map(_part, weights)) & set(map(_part, own))
        weights = {name: x for name, x in weights.items() if _part(name) in shared}
        weights |= {name: x for name, x in own.items() if _part(name) not in shared}
    try:
        copy_weights(weights, own, folder / WEIGHTS)
    except InputError as error:
        settings = record["model"].items()
        changed = [f"--{name} {x}" for name, x in settings if config.flat().get(name, x) != x]
        if not changed:
            raise
        raise InputError(f"{error}. It was trained with {', '.join(changed)}") from None
    model.network.eval()
    return model


def _part(name: str) -> str:
    return name.partition(".")[0]


@torch.no_grad()
def copy_weights(stored: dict[str, Tensor], own: dict[str, Tensor], path: Path) -> None:
    """Copy every weight, and refuse a file that lacks one, adds one or misshapes one."""
    faults = {
        "lacks": own.keys() - stored.keys(),
        "has no place for": stored.keys() - own.keys(),
        "has another shape for": {
            k for k in own.keys() & stored.keys() if own[k].shape != stored[k].shape
        },
    }
    for fault, names in faults.items():
        if names:
            raise InputError(
                f"{path} does not match the model's settings: it {fault} {len(names)} weights, "
                f"such as {min(names)}"
            )
    for name, value in own.items():
        value.copy_(stored[name])
