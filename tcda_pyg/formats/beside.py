"""Where ``tcda review`` keeps its work by default: beside the input."""

from pathlib import Path

_LABELS = ".labels"


def labels_path(source: Path) -> Path:
    """Return ``comments.labels.jsonl`` for ``comments.csv``, or for a folder ``comments``."""
    source = source.resolve() if source.is_dir() else source
    return source.with_name(f"{source.name if source.is_dir() else source.stem}{_LABELS}.jsonl")


def is_review_work(path: Path) -> bool:
    """Tell the labels and the retrained model from the exports that they lie among."""
    return f"{_LABELS}." in path.name or path.parent.name.endswith(f"{_LABELS}.model")
