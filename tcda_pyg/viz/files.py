"""Writes drawings and graphs."""

import warnings
from pathlib import Path

import networkx as nx
from matplotlib import rc_context
from matplotlib.figure import Figure

from tcda_pyg.core.errors import warn
from tcda_pyg.formats.write import open_output, replacing_output
from tcda_pyg.viz.fonts import printable


def save_figure(figure: Figure, path: Path) -> None:
    # An SVG keeps its text as text, so the viewer's fonts draw whatever these lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with replacing_output(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=130, bbox_inches="tight")
    if path.suffix.lower() != ".svg" and any("Glyph" in str(item.message) for item in caught):
        warn(f"the fonts lack some characters of {path}, such as emoji; an .svg keeps them")


def save_graphml(graph: nx.DiGraph, path: Path) -> None:
    # GraphML has no null, and XML no control characters. Ids are escaped, to stay distinct.
    graph = nx.relabel_nodes(
        graph, lambda node: node if printable(str(node)) == str(node) else ascii(node)
    )
    for data in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        kept = {
            k: printable(v) if isinstance(v, str) else v for k, v in data.items() if v is not None
        }
        data.clear()
        data.update(kept)
    with open_output(path) as stream:
        stream.write("\n".join(nx.generate_graphml(graph)))
