"""One model from several that were trained on from the same start."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from torch import Tensor

from tcda_pyg.core.errors import InputError
from tcda_pyg.tasks.model import Model
from tcda_pyg.tasks.storage import check_new_folder, find_model, load_model, read_record, save_model

# Heads that began from other random weights have a cosine near 0, and their mean finds nothing.
_LEAST_COSINE = 0.5
# These change how a model is trained, and not what its weights mean.
_MAY_DIFFER = {
    "dropout",
    "encoder_dropout",
    "attention_dropout",
    "boundary_smoothing",
    "overlap_weight",
}


@torch.no_grad()
def save_average(names: Sequence[str], folder: Path, compact: bool) -> None:
    """Write the model whose weights and threshold are the means of those named. It is unscored."""
    check_new_folder(folder)
    folders = [find_model(name) for name in names]
    records = [read_record(own) for own in folders]
    first, *others = map(_meaning, records)
    for name, own in zip(names[1:], others, strict=True):
        if unlike := [key for key in first if first[key] != own.get(key)]:
            raise InputError(f"{names[0]} and {name} cannot be averaged, as {unlike[0]} differs")
    model = load_model(folders[0])
    start = _head_matrices(model)
    for count, (name, source) in enumerate(zip(names[1:], folders[1:], strict=True), 2):
        other = load_model(source)
        if torch.cosine_similarity(start, _head_matrices(other), dim=0) < _LEAST_COSINE:
            raise InputError(
                f"{names[0]} and {name} are too unlike to be averaged; train both with one --init"
            )
        # A running mean leaves the frozen weights as they are, to the last bit.
        for mine, its in zip(model.network.parameters(), other.network.parameters(), strict=True):
            mine.lerp_(its, 1 / count)
    model.threshold = mean(record["threshold"] for record in records)
    data = dict.fromkeys(filter(None, (record["about"].get("data") for record in records)))
    save_model(model, folder, {"data": "; ".join(data), "averaged": len(names)}, compact)


def _meaning(record: dict[str, Any]) -> dict[str, Any]:
    settings = {key: value for key, value in record["model"].items() if key not in _MAY_DIFFER}
    return settings | {"labels": record["vocabulary"]}


def _head_matrices(model: Model) -> Tensor:
    weights = model.network.named_parameters()
    heads = (x for name, x in weights if x.dim() > 1 and not name.startswith("encoder."))
    return torch.cat([x.flatten() for x in heads])
