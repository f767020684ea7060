from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch_geometric.data import HeteroData

from tcda_pyg.graphs.schema import ARC
from tcda_pyg.tasks.base import Loss
from tcda_pyg.tasks.sentences.biaffine.network import BiaffineLogits
from tcda_pyg.tasks.sentences.biaffine.processor import BiaffineBatch

_ARC_WEIGHT = 3.0


class BiaffineLoss(Loss[BiaffineBatch, BiaffineLogits]):
    def __call__(self, logits: BiaffineLogits, batch: BiaffineBatch) -> Tensor:
        assert batch.gold_arcs is not None and batch.gold_table is not None
        arcs = cross_entropy(logits.arcs, batch.gold_table, reduction="sum")
        relations = cross_entropy(logits.relations, batch.gold_arcs.relations, reduction="sum")
        return torch.stack([_ARC_WEIGHT * arcs, relations])

    def scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        pairs = sum(graph["word"].num_nodes * (graph["word"].num_nodes - 1) for graph in graphs)
        return [max(1, pairs), max(1, sum(graph[ARC].num_edges for graph in graphs))]
