from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import HeteroData

from tcda_pyg.graphs.labels import Labels
from tcda_pyg.graphs.schema import IN_UTTERANCE
from tcda_pyg.tasks.base import Loss
from tcda_pyg.tasks.quadruples.grid.processor import GridBatch
from tcda_pyg.tasks.quadruples.grid.scheme import encode_grids

# The loss weight of labelled cells in the entity, pair and polarity grids.
_WEIGHTS = (2.0, 9.0, 6.0)


class GridLoss(Loss[GridBatch, list[Tensor]]):
    def __call__(self, logits: list[Tensor], batch: GridBatch) -> Tensor:
        assert batch.gold is not None
        terms = []
        for grid, target, weight in zip(logits, batch.gold, _WEIGHTS, strict=True):
            losses = functional.cross_entropy(grid, target, reduction="none")
            terms.append((losses * torch.where(target > 0, weight, 1.0)).sum())
        return torch.stack(terms)

    def scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        scales = [0.0] * len(_WEIGHTS)
        for graph in graphs:
            lengths = graph[IN_UTTERANCE].edge_index[1].bincount()
            everywhere = int(lengths.sum()) ** 2
            cells = int((lengths * (lengths + 1) // 2).sum()), everywhere, everywhere
            for index, grid in enumerate(encode_grids(Labels.load(graph))):
                scales[index] += cells[index] + (_WEIGHTS[index] - 1) * len(grid)
        return scales
