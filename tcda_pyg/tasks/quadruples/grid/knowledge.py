"""TCDA's token knowledge: a syntactic and a semantic GCN on each thread."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch

from tcda_pyg.encoders.encoder import Sequences
from tcda_pyg.encoders.padding import Padding
from tcda_pyg.graphs.schema import IN_SEQUENCE, SYNTAX
from tcda_pyg.tasks.quadruples.discourse import HEADS

_LAYERS = 3


class ThreadPlan(NamedTuple):
    padding: Padding
    syntax: Tensor  # [threads, tokens, tokens], row-normalised

    @classmethod
    def of(cls, batch: Batch) -> "ThreadPlan":
        token, thread = batch[IN_SEQUENCE].edge_index
        padding = Padding.of(thread)
        # Each token's place in each thread, or -1.
        place = torch.full((len(padding.mask), batch["token"].num_nodes), -1)
        place[thread, token] = batch[IN_SEQUENCE].position
        first, second = place[:, batch[SYNTAX].edge_index].unbind(1)
        inside = (first >= 0) & (second >= 0)
        rows = inside.nonzero()[:, 0]
        adjacency = torch.eye(padding.mask.size(1)).repeat(len(padding.mask), 1, 1)
        adjacency[rows, first[inside], second[inside]] = 1
        adjacency[rows, second[inside], first[inside]] = 1
        return cls(padding, adjacency / adjacency.sum(-1, keepdim=True))


class TokenKnowledge(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.syntactic = nn.ModuleList(nn.Linear(width, width) for _ in range(_LAYERS))
        self.semantic = nn.ModuleList(nn.Linear(width, width) for _ in range(_LAYERS))
        self.query_key = nn.Linear(width, 2 * width)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, sequences: Sequences, threads: ThreadPlan) -> Tensor:
        padding, syntax = threads
        copies = states.index_select(0, sequences.token)
        heads = padding.pad(self.query_key(copies)).unflatten(-1, (2, HEADS, -1))
        query, key = heads.permute(2, 0, 3, 1, 4)
        scores = (query * query.size(-1) ** -0.5) @ key.mT
        semantics = scores.masked_fill(~padding.mask[:, None, None], -torch.inf).softmax(-1).mean(1)

        knowledge = torch.zeros_like(copies)
        for layers, adjacency in ((self.syntactic, syntax), (self.semantic, semantics)):
            x = copies
            for layer in layers:
                x = functional.gelu(layer(padding.pack(adjacency @ padding.pad(x))))
            knowledge = knowledge + x
        return self.norm(states + self.dropout(sequences.average_copies(knowledge)))
