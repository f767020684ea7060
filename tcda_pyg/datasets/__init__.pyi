from .graph_dataset import GraphDataset
from .splits import load_split

__all__ = ["GraphDataset", "load_split"]
