"""A sentence's opinion graph for PyG and for networkx."""

import networkx as nx
from torch_geometric.data import Data

from tcda_pyg.core.sentence import Sentence
from tcda_pyg.graphs.dag import edge_tensor
from tcda_pyg.ssa.arcs import Conversion, Head, arcs_to_opinions, opinions_to_arcs


def to_data(sentence: Sentence, head: Head = "first", conversion: Conversion = "paper") -> Data:
    """Return the graph with a ``word`` for each node and a ``relation`` for each edge."""
    arcs = opinions_to_arcs(sentence, head, conversion)
    words = ["ROOT", *sentence.words]
    return Data(
        edge_index=edge_tensor(list(arcs)),
        relation=list(arcs.values()),
        word=words,
        num_nodes=len(words),
    )


def from_data(data: Data, sentence: Sentence, conversion: Conversion = "paper") -> Sentence:
    """Return the sentence with the opinions of the graph."""
    pairs = zip(*data.edge_index.tolist(), strict=True)
    return arcs_to_opinions(sentence, dict(zip(pairs, data.relation, strict=True)), conversion)


def to_networkx(
    sentence: Sentence, head: Head = "first", conversion: Conversion = "paper"
) -> nx.DiGraph:
    """Return the graph with a ``word`` on each node and a ``relation`` on each edge."""
    graph = nx.DiGraph(id=sentence.id, text=sentence.text)
    graph.add_nodes_from((n, {"word": word}) for n, word in enumerate(["ROOT", *sentence.words]))
    for pair, relation in opinions_to_arcs(sentence, head, conversion).items():
        graph.add_edge(*pair, relation=relation)
    return graph


def from_networkx(
    graph: nx.DiGraph, sentence: Sentence, conversion: Conversion = "paper"
) -> Sentence:
    """Return the sentence with the opinions of the graph."""
    return arcs_to_opinions(sentence, nx.get_edge_attributes(graph, "relation"), conversion)
