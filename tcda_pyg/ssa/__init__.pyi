from .arcs import arcs_to_opinions, opinions_to_arcs
from .encodings import Encoding
from .graphs import from_data, from_networkx, to_data, to_networkx

__all__ = [
    "Encoding",
    "arcs_to_opinions",
    "from_data",
    "from_networkx",
    "opinions_to_arcs",
    "to_data",
    "to_networkx",
]
