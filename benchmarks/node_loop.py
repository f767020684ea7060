"""The DAG layer as the paper writes it, one node at a time. The tests check against it too."""

from graphlib import TopologicalSorter

import torch
from torch import Tensor
from torch.nn import functional

from tcda_pyg.nn import TCDAGConv


def node_by_node(conv: TCDAGConv, x: Tensor, edge_index: Tensor, edge_type: Tensor) -> Tensor:
    """Compute what ``conv`` computes, with its weights."""
    incoming: dict[int, list[tuple[int, int]]] = {node: [] for node in range(len(x))}
    for source, target, relation in zip(*edge_index.tolist(), edge_type.tolist(), strict=True):
        incoming[target].append((source, relation))
    order = TopologicalSorter({node: [s for s, _ in own] for node, own in incoming.items()})
    inputs, weights = conv.lin_input(x).unbind(), conv.weight.unbind()
    states: dict[int, Tensor] = {}
    for node in order.static_order():
        own, message = inputs[node], torch.zeros_like(inputs[node])
        if incoming[node]:
            sources = torch.stack([states[source] for source, _ in incoming[node]])
            keys = sources
            if conv.lin_source is not None and conv.lin_target is not None:
                keys = functional.leaky_relu(conv.lin_source(sources) + conv.lin_target(own), 0.2)
            turned = torch.stack([states[s] @ weights[relation] for s, relation in incoming[node]])
            message = conv.lin_score(keys).squeeze(-1).softmax(0) @ turned
        states[node] = conv.gru_h(own, message) + conv.gru_c(message, own)
    return torch.stack([states[node] for node in range(len(x))])
