"""Recipes and the training loop."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.training.config import TrainConfig
    from tcda_pyg.training.run import train

__all__ = ["TrainConfig", "train"]
__getattr__ = lazy_exports(__name__, {"config": ["TrainConfig"], "run": ["train"]})
