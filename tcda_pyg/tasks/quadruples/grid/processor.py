from typing import NamedTuple

import torch
from torch import Tensor
from torch_geometric.data import Batch

from tcda_pyg.encoders.encoder import Sequences
from tcda_pyg.tasks.quadruples.grid.knowledge import ThreadPlan
from tcda_pyg.tasks.quadruples.grid.scheme import encode_grids
from tcda_pyg.tasks.quadruples.layout import Layout, same
from tcda_pyg.tasks.quadruples.processor import ThreadProcessor, labels_of

_IGNORED = -100


class GridBatch(NamedTuple):
    sequences: Sequences
    layout: Layout
    word_edges: Tensor  # [tokens, 2]
    threads: ThreadPlan | None
    gold: Tensor | None  # [3 grids, graphs, tokens, tokens]


class GridProcessor(ThreadProcessor[GridBatch]):
    def batch(self, graphs: Batch) -> GridBatch:
        layout, gold = Layout.of(graphs), None
        if labels := labels_of(graphs):
            gold = torch.where(scored_cells(layout), 0, _IGNORED)
            for index, own in enumerate(labels):
                for target, grid in zip(gold, encode_grids(own), strict=True):
                    for (row, column), (number, _) in grid.items():
                        target[index, row, column] = number
        threads = ThreadPlan.of(graphs) if self.builder.parser else None
        word_edges = graphs["token"].word_edges
        return GridBatch(self.encoder.sequences(graphs), layout, word_edges, threads, gold)


def scored_cells(layout: Layout) -> Tensor:
    pairs = layout.token_pairs
    return torch.stack([(pairs & same(layout.utterance)).triu(), pairs, pairs])
