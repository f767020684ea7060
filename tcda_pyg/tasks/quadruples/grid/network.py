import torch
from torch import Tensor, nn

from tcda_pyg.encoders.encoder import Encoder
from tcda_pyg.graphs.positions import share_thread
from tcda_pyg.tasks.quadruples.discourse import discourse_block
from tcda_pyg.tasks.quadruples.grid.config import GridConfig
from tcda_pyg.tasks.quadruples.grid.knowledge import TokenKnowledge
from tcda_pyg.tasks.quadruples.grid.processor import GridBatch
from tcda_pyg.tasks.quadruples.grid.scheme import GRID_CLASSES
from tcda_pyg.tasks.quadruples.rotary import RotaryScorer

_CHANNELS = 128


class GridNetwork(nn.Module):
    def __init__(self, config: GridConfig, encoder: Encoder) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.width
        self.discourse = discourse_block(width, config.discourse, config.dropout)
        self.dropout = nn.Dropout(config.dropout)
        self.knowledge = TokenKnowledge(width, config.dropout) if config.parser else None
        self.scorers = nn.ModuleList(
            _start_at_none(RotaryScorer(width, classes, _CHANNELS, config.positions, grid == 0))
            for grid, classes in enumerate(GRID_CLASSES)
        )

    def forward(self, batch: GridBatch) -> list[Tensor]:
        """Return ``[graphs, classes, tokens, tokens]`` for each grid."""
        sequences, layout = batch.sequences, batch.layout
        tokens = states = sequences.average_copies(self.encoder(sequences))
        if self.knowledge is not None:
            tokens = self.knowledge(states, sequences, batch.threads)
        tokens = self.dropout(self.discourse(states, tokens, layout))
        diverge = ~share_thread(layout.subtree)
        return [
            scorer(tokens, layout.position, layout.depth, diverge).float()
            for scorer in self.scorers
        ]


@torch.no_grad()
def _start_at_none(scorer: RotaryScorer) -> RotaryScorer:
    """Initialise the scores near the grids' prior, in which almost every cell is "none".

    The lead goes into the bias of the slowest micro channel, which position hardly turns.
    """
    scorer.query_key.weight.mul_(0.25)
    bias = scorer.query_key.bias.zero_().view(scorer.shape)
    bias[:, 0, _CHANNELS - 2] = 7.0**0.5
    return scorer
