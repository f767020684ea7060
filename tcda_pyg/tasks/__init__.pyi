from .model import new_model
from .storage import save_model

__all__ = ["new_model", "save_model"]
