"""Random trees, DAGs and texts for property tests."""

import torch
from hypothesis import strategies as st

from tcda_pyg.graphs.dag import edge_tensor

AWKWARD = [
    "😩",
    "👩‍👩‍👧",
    "e\u0301",
    "手机",
    "ｆｕｌｌ",
    "\n",
    "\r\n",
    "\u200b",
    "\u2028",
    "[SEP]",
    "<s>",
]
AWKWARD += ["can't", "مرحبا", "İ", "ﬁ", "\x00", " ", " ", "battery", "Nova 5", ".", "$x$"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=12).map("".join)


@st.composite
def forests(draw, most=12):
    """Parent lists in which a reply may come before its parent."""
    size = draw(st.integers(1, most))
    name = draw(st.permutations(range(size)))
    parents = [-1] * size
    for node in range(1, size):
        parent = draw(st.integers(-1, node - 1) | st.just(node - 1))
        parents[name[node]] = -1 if parent < 0 else name[parent]
    return parents


@st.composite
def dags(draw, relations=3):
    """A number of nodes, edges and types: in any order, with isolated nodes and parallel edges."""
    size = draw(st.integers(1, 10))
    name = draw(st.permutations(range(size)))
    node = st.integers(0, size - 1)
    edges = draw(st.lists(st.tuples(node, node, st.integers(0, relations - 1)), max_size=30))
    edges = [(name[min(a, b)], name[max(a, b)], r) for a, b, r in edges if a != b]
    types = torch.tensor([edge[2] for edge in edges], dtype=torch.long)
    return size, edge_tensor([edge[:2] for edge in edges]), types


def ancestors(parents, node):
    found = []
    while (node := parents[node]) >= 0:
        found.append(node)
    return found
