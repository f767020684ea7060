"""The settings of a training run. Each field is also a flag and a recipe key."""

from dataclasses import dataclass, fields
from typing import Literal, get_origin

from tcda_pyg.models.config import ModelConfig


@dataclass(frozen=True, kw_only=True)
class TrainConfig(ModelConfig):
    """A model's settings, and how to train it.

    Attributes:
        data: A benchmark's name, a folder with train and valid files, or one file to split.
        encoding: The text encoding of the data files.
        init: A trained model to start from: en, zh, a folder or a hub id.
        epochs: The passes over the training data.
        patience: Stop after this many epochs without a better validation score; 0 never does.
        seed: The seed of the weights, the order of the data and dropout.
        batch_size: The windows or sentences in one step, over all processes together.
        accumulation: Split each process's share of a step into this many passes, to save memory.
        checkpointing: Recompute the encoder's activations in the backward pass, to save memory.
        cache_frozen: Compute the frozen layers' output once, and keep it in memory.
        encoder_lr: The peak learning rate of the encoder's top layer, or its adapters.
        layer_decay: The factor on the learning rate for each encoder layer further down.
        lr: The peak learning rate outside the encoder.
        weight_decay: AdamW's weight decay, on matrices only.
        warmup_steps: The steps until the peak rate, at most a fifth of the run. It then falls to 0.
        clip: The largest gradient norm.
        average_decay: Validate and keep a moving average of the weights, unless this is 0.
        precision: auto is bf16 where the hardware has it, and fp32 elsewhere.
        device: auto is CUDA where it is present.
        save_minutes: The time between checkpoints within an epoch.
        tensorboard: Log to TensorBoard too, in the run's folder.
    """

    data: str = "sample"
    encoding: str = "utf-8"
    init: str | None = None
    epochs: int = 10
    patience: int = 0
    seed: int = 0
    batch_size: int = 4
    accumulation: int = 1
    checkpointing: bool = False
    cache_frozen: bool = True
    encoder_lr: float = 5e-5
    layer_decay: float = 1.0
    lr: float = 8e-4
    weight_decay: float = 0.01
    warmup_steps: int = 80
    clip: float = 1.0
    average_decay: float = 0.0
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    save_minutes: float = 10.0
    tensorboard: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._at_least(1, "epochs", "batch_size", "accumulation")
        self._at_least(0, "patience", "seed", "encoder_lr", "layer_decay", "lr", "weight_decay")
        self._at_least(0, "warmup_steps", "save_minutes")
        self._at_least(1e-9, "clip")
        self._fraction("average_decay")


# Checked apart from the rest, as conda-forge's jsonargparse 4.40 garbles its message for these.
CHOICE_SETTINGS = {f.name: f.type for f in fields(TrainConfig) if get_origin(f.type) is Literal}
