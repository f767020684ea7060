"""The TC-DAG, positions in a tree, and conversations as PyG and networkx graphs."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.graphs.convert import from_networkx, to_networkx
    from tcda_pyg.graphs.dag import tc_dag
    from tcda_pyg.graphs.hetero import to_hetero_data
    from tcda_pyg.graphs.positions import tree_positions
    from tcda_pyg.graphs.transforms import TCDAG, TopologicalLevels

__all__ = [
    "TCDAG",
    "TopologicalLevels",
    "from_networkx",
    "tc_dag",
    "to_hetero_data",
    "to_networkx",
    "tree_positions",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "convert": ["from_networkx", "to_networkx"],
        "dag": ["tc_dag"],
        "hetero": ["to_hetero_data"],
        "positions": ["tree_positions"],
        "transforms": ["TCDAG", "TopologicalLevels"],
    },
)
