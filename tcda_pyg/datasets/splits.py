"""Turns ``--data`` into training and validation documents."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.datasets.catalog import BENCHMARKS
from tcda_pyg.datasets.download import fetch
from tcda_pyg.formats.read import read_documents, read_labelled

SAMPLE = Path(__file__).parent / "sample"
_FILE_NAMES = {
    "train": ("train",),
    "valid": ("valid", "dev", "validation", "val"),
    "test": ("test",),
}
_VALIDATION_SHARE = 0.2
_FEW_TO_VALIDATE = 5


class Splits(NamedTuple):
    """Conversations or sentences. Training never reads the test split."""

    train: Sequence[Any]
    valid: Sequence[Any]


def benchmark_name(data: str) -> str | None:
    name = data.lower().replace("_", "-")
    return name if name in BENCHMARKS and not Path(data).exists() else None


def split_file(data: str, split: str) -> Path | None:
    """Return the file of a split of a benchmark, of the sample, or of a folder."""
    if name := benchmark_name(data):
        return fetch(BENCHMARKS[name][split])
    path = SAMPLE if data == "sample" else Path(data)
    if path.is_file():
        return path if split == "train" else None
    if not path.is_dir():
        raise InputError(
            f"--data {data} is no file or folder, nor one of: sample, {', '.join(BENCHMARKS)}"
        )
    found = sorted(
        file
        for file in path.iterdir()
        if file.stem.lower() in _FILE_NAMES[split] and file.suffix.lower() in (".json", ".jsonl")
    )
    if len(found) > 1:
        raise InputError(f"both {found[0]} and {found[1]} could be the {split} split; keep one")
    return found[0] if found else None


def load_split(data: str, split: Literal["train", "valid", "test"]) -> Sequence[Any]:
    """Return the conversations or sentences of a split of a benchmark, ``"sample"`` or a folder."""
    if split not in _FILE_NAMES:
        raise InputError(f"the split must be one of {', '.join(_FILE_NAMES)}, not {split!r}")
    if (path := split_file(data, split)) is None:
        raise InputError(f"{data} has no {split} split")
    return read_documents(path)


def load_splits(data: str, encoding: str = "utf-8") -> Splits:
    """Read the splits. Without a validation file, a fifth of the documents is set aside."""
    if (train_file := split_file(data, "train")) is None:
        raise InputError(f"{data} has no train.json or train.jsonl")
    train = list(read_labelled(train_file, encoding))
    if valid_file := split_file(data, "valid"):
        valid = list(read_labelled(valid_file, encoding))
        if type(valid[0]) is not type(train[0]):
            raise InputError(f"{train_file} and {valid_file} hold different kinds of data")
    elif len(train) < 2:
        raise InputError(f"{train_file} has one document; training and validation need one each")
    else:
        # The split does not follow --seed, so that runs stay comparable.
        random.Random(0).shuffle(train)
        size = max(1, round(len(train) * _VALIDATION_SHARE))
        train, valid = train[size:], train[:size]
        if size < _FEW_TO_VALIDATE:
            warn(
                f"only {size} of the documents can be set aside for validation, so its scores, "
                "and the threshold chosen by them, are mostly chance; label a few dozen"
            )
    return Splits(train, valid)
