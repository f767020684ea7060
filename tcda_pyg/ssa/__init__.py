"""Structured sentiment: opinions as a graph, and a graph as one label a token."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.ssa.arcs import arcs_to_opinions, opinions_to_arcs
    from tcda_pyg.ssa.encodings import Encoding
    from tcda_pyg.ssa.graphs import from_data, from_networkx, to_data, to_networkx

__all__ = [
    "Encoding",
    "arcs_to_opinions",
    "from_data",
    "from_networkx",
    "opinions_to_arcs",
    "to_data",
    "to_networkx",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "arcs": ["arcs_to_opinions", "opinions_to_arcs"],
        "encodings": ["Encoding"],
        "graphs": ["from_data", "from_networkx", "to_data", "to_networkx"],
    },
)
