"""Benchmarks, the bundled sample, and a cached PyG dataset."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.datasets.graph_dataset import GraphDataset
    from tcda_pyg.datasets.splits import load_split

__all__ = ["GraphDataset", "load_split"]
__getattr__ = lazy_exports(__name__, {"graph_dataset": ["GraphDataset"], "splits": ["load_split"]})
