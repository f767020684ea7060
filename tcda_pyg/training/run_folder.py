"""A run's folder: its settings, its checkpoint, its history and its best model."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from tcda_pyg.core.atomic import replace_text, replacing
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.reading import get, read_text
from tcda_pyg.tasks.config import ModelConfig
from tcda_pyg.tasks.registry import model_config
from tcda_pyg.tasks.storage import CONFIG, ENCODER, WEIGHTS
from tcda_pyg.training.config import RunConfig, TrainConfig
from tcda_pyg.training.optimizer import Optimizer
from tcda_pyg.viz.curves import draw_learning_curve

FORMAT_VERSION = 2
SETTINGS, CHECKPOINT, HISTORY, CURVE = (
    "run.json",
    "checkpoint.safetensors",
    "scores.jsonl",
    "curve.png",
)
_OWN_FILES = (CHECKPOINT, CONFIG, WEIGHTS, "README.md", HISTORY, CURVE)
_OWN_FOLDERS = (ENCODER, "tensorboard")


@dataclass(frozen=True)
class RunSettings:
    recipe: str
    model: ModelConfig
    run: RunConfig
    data_digest: str
    recipe_digest: str
    format_version: int = FORMAT_VERSION


@dataclass
class Progress:
    """How far a run has come. The order of the data and dropout follow from the step."""

    step: int = 0
    epoch_loss: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def started(self) -> bool:
        return (self.path / SETTINGS).is_file()

    def check_free(self, overwrite: bool) -> None:
        if self.started and not overwrite:
            raise InputError(
                f"{self.path} already holds a run; go on with --resume, replace it with "
                "--overwrite, or name another --output"
            )
        names = *_OWN_FILES, *_OWN_FOLDERS
        taken = self.path.is_file() or any((self.path / name).exists() for name in names)
        if taken and not self.started:
            raise InputError(
                f"{self.path} holds files that a run would replace; name another --output"
            )

    def start(self, settings: RunSettings) -> None:
        if self.started:
            for name in _OWN_FILES:
                (self.path / name).unlink(missing_ok=True)
            for name in _OWN_FOLDERS:
                shutil.rmtree(self.path / name, ignore_errors=True)
        record = {
            "format_version": settings.format_version,
            "recipe": settings.recipe,
            "config": settings.model.flat() | settings.run.flat(),
            "data_digest": settings.data_digest,
            "recipe_digest": settings.recipe_digest,
        }
        replace_text(self.path / SETTINGS, json.dumps(record, indent=1) + "\n")

    def read_settings(self) -> RunSettings:
        text = read_text(self.path / SETTINGS)
        try:
            record = json.loads(text)
            if (version := get(record, "format_version", int)) not in (1, FORMAT_VERSION):
                raise InputError(f"format version {version} is unknown here; upgrade tcda-pyg")
            flat = vars(TrainConfig(**get(record, "config", dict)))
            configs = model_config(flat), RunConfig.from_flat(flat)
            digests = get(record, "data_digest", str), get(record, "recipe_digest", str, "")
            return RunSettings(get(record, "recipe", str), *configs, *digests, version)
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.path / SETTINGS} is not a usable run: {error}") from None

    def save(self, optimizer: Optimizer, progress: Progress) -> None:
        for abandoned in self.path.glob(".*.partial.*"):
            abandoned.unlink()
        with replacing(self.path / CHECKPOINT) as partial:
            state = {name: value.cpu() for name, value in optimizer.state().items()}
            save_file(state, partial, {"progress": json.dumps(asdict(progress))})

    def read_progress(self) -> Progress:
        path = self.path / CHECKPOINT
        if not path.exists():
            return Progress()
        try:
            with safe_open(path, "pt") as file:
                return Progress(**json.loads(file.metadata()["progress"]))
        except SafetensorError as error:
            raise InputError(f"cannot read {path}: {error}") from None

    def restore(self, optimizer: Optimizer) -> None:
        if (path := self.path / CHECKPOINT).exists():
            optimizer.load_state(load_file(path), path)

    def write_history(self, history: list[dict[str, Any]], metric: str) -> None:
        replace_text(self.path / HISTORY, "".join(json.dumps(epoch) + "\n" for epoch in history))
        if history[-1]["scores"]:
            with replacing(self.path / CURVE) as partial:
                draw_learning_curve(history, metric).savefig(partial, dpi=120)
