"""What the DAG layers of a trained model attend to."""

from typing import Any

import torch
from torch import Tensor

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.nn import TCDAGConv
from tcda_pyg.tasks.model import Model


@torch.inference_mode()
def edge_attention(model: Model, conversation: Conversation) -> dict[tuple[str, str], float]:
    """Return the mean attention of the DAG layers on each edge between two posts."""
    layers: list[Tensor] = []

    def record(conv: TCDAGConv, inputs: tuple[Any, ...]) -> None:
        x, edge_index, edge_type, schedule = inputs
        layers.append(conv.forward(x, edge_index, edge_type, schedule, True)[1][1])

    convs = (module for module in model.network.eval().modules() if isinstance(module, TCDAGConv))
    hooks = [conv.register_forward_pre_hook(record) for conv in convs]
    weights = {}
    try:
        for graph in model.processor.graphs(conversation, labelled=False):
            batch = model.prepare([graph])
            model.network(batch)
            ids = [conversation.utterances[i].id for i in graph["utterance"].source.tolist()]
            edges = *batch.layout.edge_index.tolist(), torch.stack(layers).mean(0).tolist()
            for source, target, weight in zip(*edges, strict=True):
                if graph["utterance"].owned[target] and ids[source] != ids[target]:
                    weights[ids[source], ids[target]] = weight
            layers.clear()
    finally:
        for hook in hooks:
            hook.remove()
    return weights
