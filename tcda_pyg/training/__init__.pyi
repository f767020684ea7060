from .config import TrainConfig
from .run import train

__all__ = ["TrainConfig", "train"]
