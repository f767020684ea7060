from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch_geometric.data import HeteroData

from tcda_pyg.graphs.schema import ARC
from tcda_pyg.tasks.base import Loss
from tcda_pyg.tasks.sentences.labeler.network import LabelerLogits
from tcda_pyg.tasks.sentences.labeler.processor import LabelerBatch


class LabelerLoss(Loss[LabelerBatch, LabelerLogits]):
    def __call__(self, logits: LabelerLogits, batch: LabelerBatch) -> Tensor:
        arcs, gold = batch.gold_arcs, batch.gold_labels
        assert arcs is not None and gold is not None
        parts = zip(logits.labels, gold.T, strict=True)
        labels = torch.stack([cross_entropy(part, y, reduction="sum") for part, y in parts]).sum()
        relations = logits.relations(arcs.edge_index)
        return torch.stack([labels, cross_entropy(relations, arcs.relations, reduction="sum")])

    def scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        words = sum(graph["word"].num_nodes - 1 for graph in graphs)
        return [max(1, words), max(1, sum(graph[ARC].num_edges for graph in graphs))]
