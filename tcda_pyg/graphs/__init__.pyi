from .convert import from_networkx, to_networkx
from .dag import tc_dag
from .hetero import to_hetero_data
from .positions import tree_positions
from .transforms import TCDAG, TopologicalLevels

__all__ = [
    "TCDAG",
    "TopologicalLevels",
    "from_networkx",
    "tc_dag",
    "to_hetero_data",
    "to_networkx",
    "tree_positions",
]
