"""Scores pairs and triples of candidate spans."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tcda_pyg.core.conversation import PAIRS, SENTIMENTS
from tcda_pyg.graphs.positions import share_thread
from tcda_pyg.nn.global_local import sequence_major
from tcda_pyg.tasks.quadruples.layout import Layout, difference, same
from tcda_pyg.tasks.quadruples.rotary import RotaryScorer
from tcda_pyg.tasks.quadruples.spans.config import SpansConfig
from tcda_pyg.tasks.quadruples.spans.scheme import Links

_HEADS = 8
_ROTARY_HEADS, _ROTARY_CHANNELS = 8, 16
_PAIR_WIDTH, _TRIPLE_WIDTH = 128, 48
# Each feature is a row of "is at least" flags, so that neighbouring values share most of theirs.
_GAPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 80)
_SMALL_COUNTS = (1, 2, 3)
_FEATURES = 2 * (len(_GAPS) + 5 * len(_SMALL_COUNTS)) + 8


class Candidates(NamedTuple):
    """The spans to link, ``[graphs, candidates]``: first targets, then aspects, then opinions."""

    keys: Tensor
    first: Tensor
    last: Tensor
    role: Tensor  # [candidates]
    probability: Tensor
    valid: Tensor
    sizes: list[int]

    def at_first(self, table: Tensor) -> Tensor:
        """Look a ``[graphs, tokens, ...]`` table up at each candidate's first token."""
        return take(table, self.first)


def take(table: Tensor, rows: Tensor) -> Tensor:
    """Return ``table[graph, rows[graph]]`` for every graph."""
    offsets = torch.arange(len(rows), device=rows.device)[:, None] * table.size(1)
    return table.flatten(0, 1).index_select(0, (rows + offsets).flatten()).unflatten(0, rows.shape)


def pair_features(spans: Candidates, layout: Layout) -> Tensor:
    """Describe where each column span lies from each row span, as ``[graphs, n, n, features]``."""
    start, depth = spans.at_first(layout.position), spans.at_first(layout.depth)
    related = share_thread(spans.at_first(layout.subtree))
    gap = start[:, None, :] - (start + spans.last - spans.first)[:, :, None]
    follows = related & (gap > 0)
    likely = spans.valid & (spans.probability > 0.5)
    between = [
        (follows & (likely & (spans.role == role))[:, None, :]).float() @ follows.float()
        for role in range(3)
    ]
    counts = [difference(spans.at_first(layout.clause)), difference(depth), *between]
    forward = [gap >= step for step in _GAPS]
    forward += [count >= step for count in counts for step in _SMALL_COUNTS]
    onward = torch.stack(forward, dim=-1) & follows[..., None]

    overlap = related & ~follows & ~follows.mT
    later = difference(spans.first) > 0
    others = [
        overlap,
        overlap & same(spans.first),
        overlap & same(spans.last),
        same(spans.at_first(layout.speaker)),
        ~related,
        ~related & later,
        (depth == 0)[:, :, None].expand_as(related),
        (depth == 0)[:, None, :].expand_as(related),
    ]
    return torch.cat([onward, onward.transpose(1, 2), torch.stack(others, dim=-1)], dim=-1).float()


class SpanLayer(nn.Module):
    """A transformer layer over candidates, its attention biased by their pair features."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.bias = nn.Linear(_FEATURES, _HEADS, bias=False)
        self.attention = nn.MultiheadAttention(width, _HEADS, batch_first=True)
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(dropout)
        with torch.no_grad():
            # The heads start out with different reaches, from the nearest spans to all of them.
            reach = torch.linspace(0.4, 0, _HEADS)[:, None]
            self.bias.weight.sub_(reach * (torch.arange(_FEATURES) < _FEATURES - 8))

    def forward(self, x: Tensor, features: Tensor, valid: Tensor) -> Tensor:
        bias = self.bias(features).permute(0, 3, 1, 2).masked_fill(~valid[:, None, None], -1e4)
        normed = sequence_major(self.attention_norm(x))
        update, _ = self.attention(
            normed, normed, normed, attn_mask=bias.flatten(0, 1), need_weights=False
        )
        x = x + self.dropout(update)
        return x + self.dropout(self.feed_forward(x))


class PairLayer(nn.Module):
    """Gives a state to each pair of spans of two roles."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows = nn.Linear(width, _PAIR_WIDTH)
        self.columns = nn.Linear(width, _PAIR_WIDTH)
        self.relation = nn.Linear(_FEATURES + _ROTARY_HEADS, _PAIR_WIDTH)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH), nn.GELU())

    def forward(self, rows: Tensor, columns: Tensor, relation: Tensor) -> Tensor:
        joined = self.rows(rows)[:, :, None] + self.columns(columns)[:, None]
        return self.mix(joined + self.relation(relation))


class LinkScorer(nn.Module):
    def __init__(self, config: SpansConfig) -> None:
        super().__init__()
        width = config.width
        self.layers = nn.ModuleList(
            SpanLayer(width, config.dropout) for _ in range(config.link_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.rotary = RotaryScorer(width, _ROTARY_HEADS, _ROTARY_CHANNELS, config.positions)
        self.pairs = nn.ModuleList(PairLayer(width) for _ in PAIRS)
        self.pair_scores = nn.ModuleList(prior_linear(_PAIR_WIDTH, 1, -3.0) for _ in PAIRS)
        self.triple_parts = nn.ModuleList(nn.Linear(_PAIR_WIDTH, _TRIPLE_WIDTH) for _ in PAIRS)
        self.triple_score = prior_linear(_TRIPLE_WIDTH, 1, 0.0)
        self.opinion_sentiment = nn.Linear(width, len(SENTIMENTS))
        self.pair_sentiments = nn.ModuleList(
            nn.Linear(_PAIR_WIDTH, len(SENTIMENTS)) for _ in range(2)
        )

    def forward(self, x: Tensor, spans: Candidates, layout: Layout) -> tuple[Links, Tensor, Tensor]:
        """Return the links' logits, and each opinion's own sentiment logits and state."""
        features = pair_features(spans, layout)
        for layer in self.layers:
            x = layer(x, features, spans.valid)
        x = self.norm(x)
        diverge = ~share_thread(spans.at_first(layout.subtree))
        rotary = self.rotary(
            x, spans.at_first(layout.position), spans.at_first(layout.depth), diverge
        )
        relation = torch.cat(
            [features, rotary.permute(0, 2, 3, 1) * _ROTARY_CHANNELS**-0.5], dim=-1
        )

        roles, rows = x.split(spans.sizes, dim=1), relation.split(spans.sizes, dim=1)
        states = [
            layer(roles[left], roles[right], rows[left].split(spans.sizes, dim=2)[right])
            for layer, (left, right) in zip(self.pairs, PAIRS, strict=True)
        ]
        pairs = [
            score(s).squeeze(-1).float() for score, s in zip(self.pair_scores, states, strict=True)
        ]
        parts = [part(state) for part, state in zip(self.triple_parts, states, strict=True)]
        # A triple starts from the likelihood of its three pairs.
        triples = self.triple_score(join_pairs(parts).relu()).squeeze(-1).float()
        triples = triples + join_pairs([functional.logsigmoid(pair) for pair in pairs])

        # A comparison praises one target and faults the other, so the pair adjusts the sentiment.
        alone = self.opinion_sentiment(roles[2]).float()
        sentiments = [
            alone[:, None] + adjust(state)
            for adjust, state in zip(self.pair_sentiments, states[1:], strict=True)
        ]
        return Links(pairs, triples, sentiments), alone, roles[2]


def join_pairs(tables: Sequence[Tensor]) -> Tensor:
    """Sum each graph's ``[T, A]``, ``[T, O]`` and ``[A, O]`` tables to ``[T, A, O]``."""
    return tables[0][:, :, :, None] + tables[1][:, :, None] + tables[2][:, None]


def prior_linear(inputs: int, outputs: int, logit: float) -> nn.Linear:
    """Return a linear layer that starts out predicting the given logit."""
    layer = nn.Linear(inputs, outputs)
    nn.init.constant_(layer.bias, logit)
    return layer
