"""TCDA as published: three token-by-token grids, scored by D-RoPE."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.graphs.grid_scheme import GRID_CLASSES, Grid, decode_grids, encode_grids
from tcda_pyg.graphs.labels import Labels
from tcda_pyg.graphs.positions import share_thread
from tcda_pyg.graphs.schema import IN_UTTERANCE
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder, average_copies
from tcda_pyg.models.knowledge import ThreadPlan, TokenKnowledge
from tcda_pyg.models.layout import Layout, same
from tcda_pyg.models.rotary import RotaryScorer
from tcda_pyg.models.tcda import TCDA

_CHANNELS = 128
# The loss weight of labelled cells in the entity, pair and polarity grids.
_WEIGHTS = (2.0, 9.0, 6.0)
_IGNORED = -100


class GridTCDA(TCDA):
    def __init__(self, config: ModelConfig, encoder: Encoder) -> None:
        super().__init__(config, encoder, encoder.width)
        self.knowledge = TokenKnowledge(encoder.width, config.dropout) if config.parser else None
        self.scorers = nn.ModuleList(
            _start_at_none(RotaryScorer(encoder.width, classes, _CHANNELS, config, grid == 0))
            for grid, classes in enumerate(GRID_CLASSES)
        )

    def collate(self, graphs: Sequence[HeteroData], labelled: bool = False) -> Batch:
        batch = super().collate(graphs)
        if self.knowledge is not None:
            batch.thread_plan = ThreadPlan.of(batch)
        if labelled:
            batch.gold = torch.where(_scored_cells(batch.layout), 0, _IGNORED)
            for index, graph in enumerate(graphs):
                for target, grid in zip(batch.gold, encode_grids(Labels.load(graph)), strict=True):
                    for (row, column), (number, _) in grid.items():
                        target[index, row, column] = number
        return batch

    def logits(self, batch: Batch) -> list[Tensor]:
        """Return ``[graphs, classes, tokens, tokens]`` for each grid."""
        layout: Layout = batch.layout
        states = average_copies(self.encoder(batch), batch)
        tokens = states if self.knowledge is None else self.knowledge(states, batch)
        tokens = self.dropout(self.discourse(states, tokens, batch))
        diverge = ~share_thread(layout.subtree)
        return [
            scorer(tokens, layout.position, layout.depth, diverge).float()
            for scorer in self.scorers
        ]

    def forward(self, batch: Batch) -> Tensor:
        terms = []
        for logits, target, weight in zip(self.logits(batch), batch.gold, _WEIGHTS, strict=True):
            losses = functional.cross_entropy(logits, target, reduction="none")
            terms.append((losses * torch.where(target > 0, weight, 1.0)).sum())
        return torch.stack(terms)

    def loss_scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        scales = [0.0] * len(_WEIGHTS)
        for graph in graphs:
            lengths = graph[IN_UTTERANCE].edge_index[1].bincount()
            everywhere = int(lengths.sum()) ** 2
            cells = int((lengths * (lengths + 1) // 2).sum()), everywhere, everywhere
            for index, grid in enumerate(encode_grids(Labels.load(graph))):
                scales[index] += cells[index] + (_WEIGHTS[index] - 1) * len(grid)
        return scales

    def decode(self, batch: Batch, threshold: float) -> list[Labels]:
        begins, ends = batch.layout.tokens.pad(batch["token"].word_edges).unbind(-1)
        allowed = _scored_cells(batch.layout)
        allowed[0] &= begins[:, :, None] & ends[:, None, :]
        grids: list[list[Grid]] = [[{}, {}, {}] for _ in range(batch.num_graphs)]
        for kind, logits in enumerate(self.logits(batch)):
            score, number = logits.softmax(1).max(1)
            chosen = (number > 0) & allowed[kind]
            cells = chosen.nonzero().tolist(), number[chosen].tolist(), score[chosen].tolist()
            for (graph, row, column), value, probability in zip(*cells, strict=True):
                grids[graph][kind][row, column] = (value, probability)
        return [decode_grids(own, self.config.max_candidates) for own in grids]


def _scored_cells(layout: Layout) -> Tensor:
    pairs = layout.token_pairs
    return torch.stack([(pairs & same(layout.utterance)).triu(), pairs, pairs])


@torch.no_grad()
def _start_at_none(scorer: RotaryScorer) -> RotaryScorer:
    """Initialise the scores near the grids' prior, in which almost every cell is "none".

    The lead goes into the bias of the slowest micro channel, which position hardly turns.
    """
    scorer.query_key.weight.mul_(0.25)
    bias = scorer.query_key.bias.zero_().view(scorer.shape)
    bias[:, 0, _CHANNELS - 2] = 7.0**0.5
    return scorer
