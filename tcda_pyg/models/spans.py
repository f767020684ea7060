"""TCDA over whole spans: it finds spans, and then links the likely ones."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.core.answers import without_repeats
from tcda_pyg.core.conversation import PAIRS, Conversation
from tcda_pyg.core.errors import warn
from tcda_pyg.graphs.labels import NO_SENTIMENT, Labels, warn_of_crowding
from tcda_pyg.graphs.span_scheme import (
    SENTIMENT_WEIGHTS,
    Links,
    SpanGold,
    decode_spans,
    link_targets,
    possible_spans,
    span_gold,
)
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder, average_copies
from tcda_pyg.models.links import Candidates, LinkScorer, prior_linear, take
from tcda_pyg.models.tcda import TCDA

_SCORER_WIDTH = 128
_IMPOSSIBLE = -1e4
# About the number of labels in a dialogue, which brings the summed loss near 1.
_LABELS_A_GRAPH = 40.0
# At equal weights the spans are overfitted long before the sentiments are learned.
_SENTIMENT_EMPHASIS = 2.0


class _Output(NamedTuple):
    span_logits: Tensor  # [graphs, 3, keys]
    spans: Candidates
    links: Links
    opinion_sentiments: Tensor


class SpanTCDA(TCDA):
    thresholds = (0.05, 0.08, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)

    def __init__(self, config: ModelConfig, encoder: Encoder) -> None:
        super().__init__(config, encoder, config.width)
        width, joined = config.width, encoder.width + config.width
        self.narrow = nn.Sequential(nn.Linear(encoder.width, width), nn.LayerNorm(width))
        # Each token as a span's first, last and inner token: for its score, and for its state.
        self.score_parts = nn.Linear(joined, 3 * _SCORER_WIDTH)
        self.state_parts = nn.Linear(joined, 3 * width)
        self.score_lengths = nn.Parameter(torch.zeros(config.max_span_tokens, _SCORER_WIDTH))
        self.state_lengths = nn.Parameter(torch.zeros(config.max_span_tokens, width))
        self.span_score = prior_linear(_SCORER_WIDTH, 3, -6.0)
        self.roles = nn.Parameter(torch.randn(3, width) * 0.5)
        self.links = LinkScorer(config)

    def collate(self, graphs: Sequence[HeteroData], labelled: bool = False) -> Batch:
        batch = super().collate(graphs)
        tokens, longest = batch.layout.tokens, self.config.max_span_tokens
        possible = tokens.pad(possible_spans(batch, longest)) & tokens.mask[..., None]
        batch.possible = possible.flatten(1)[:, None]
        if labelled:
            batch.gold = span_gold([Labels.load(g) for g in graphs], possible.size(1), longest)
        return batch

    def _run(self, batch: Batch, gold: SpanGold | None) -> _Output:
        states = self.dropout(average_copies(self.encoder(batch), batch))
        narrow = self.narrow(states)
        context = self.discourse(narrow, narrow, batch)
        tokens = torch.cat([batch.layout.tokens.pad(states), self.dropout(context)], dim=-1)
        logits = self._span_logits(tokens).masked_fill(~batch.possible, _IMPOSSIBLE)
        spans = self._candidates(logits.detach(), gold)

        first, last, inner = self.state_parts(tokens).chunk(3, dim=-1)
        place = torch.arange(tokens.size(1), device=tokens.device)
        inside = (spans.first[..., None] <= place) & (place <= spans.last[..., None])
        mean = (inside / inside.sum(-1, keepdim=True)).to(inner.dtype) @ inner
        x = take(first, spans.first) + take(last, spans.last) + mean + self.roles[spans.role]
        x = x + functional.embedding(spans.last - spans.first, self.state_lengths)
        return _Output(logits, spans, *self.links(self.dropout(x), spans, batch.layout))

    def _span_logits(self, tokens: Tensor) -> Tensor:
        first, last, inner = self.score_parts(tokens).chunk(3, dim=-1)
        count, longest = tokens.size(1), self.config.max_span_tokens
        last, inner = (functional.pad(x, (0, 0, 0, longest)) for x in (last, inner))
        total = torch.zeros_like(first, dtype=torch.float32)
        logits = []
        # One length at a time keeps each table small enough for the processor's cache.
        for extra, length in enumerate(self.score_lengths):
            total = total + inner[:, extra : extra + count]
            hidden = first + last[:, extra : extra + count] + total / (extra + 1) + length
            logits.append(self.span_score(functional.gelu(hidden)))
        return torch.stack(logits, dim=2).flatten(1, 2).mT.float()

    def _candidates(self, logits: Tensor, gold: SpanGold | None) -> Candidates:
        """Choose the gold spans, or else the likely ones, and a few of the next best."""
        config = self.config
        sure = logits > 0 if gold is None else gold.spans
        most = sure.sum(-1).amax(0).tolist() if gold is None else gold.most
        limit = min(config.max_candidates, logits.size(-1))
        sizes = [min(count + config.extra_candidates, limit) for count in most]
        keys, valid = [], []
        for role, size in enumerate(sizes):
            best = (logits[:, role] + 1e3 * sure[:, role]).topk(size)
            wanted = sure[:, role].sum(-1, keepdim=True) + config.extra_candidates
            rank = torch.arange(size, device=logits.device)
            keys.append(best.indices)
            valid.append((rank < wanted) & (best.values > _IMPOSSIBLE / 2))
        chosen = torch.cat([logits[:, role].gather(1, own) for role, own in enumerate(keys)], dim=1)
        roles = torch.cat([own.new_full((own.size(1),), role) for role, own in enumerate(keys)])
        key = torch.cat(keys, dim=1)
        first = key // config.max_span_tokens
        last = (first + key % config.max_span_tokens).clamp(
            max=logits.size(-1) // config.max_span_tokens - 1
        )
        return Candidates(key, first, last, roles, chosen.sigmoid(), torch.cat(valid, dim=1), sizes)

    def forward(self, batch: Batch) -> Tensor:
        gold: SpanGold = batch.gold
        logits, spans, links, opinion_sentiments = self._run(batch, gold)
        keys = spans.keys.split(spans.sizes, dim=1)
        targets = link_targets(gold, keys)
        pair_masks, triple_mask = _products(spans.valid.float().split(spans.sizes, dim=1))

        loss = _binary_loss(logits, gold.spans.float(), batch.possible.float())
        loss = loss + _binary_loss(links.triples, targets.triples, triple_mask)
        for pair, target, mask in zip(links.pairs, targets.pairs, pair_masks, strict=True):
            loss = loss + _binary_loss(pair, target, mask)
        sentiment_loss = 0.25 * functional.cross_entropy(
            opinion_sentiments.mT,
            gold.sentiments.gather(1, keys[2]),
            ignore_index=NO_SENTIMENT,
            reduction="sum",
        )
        for table, target, weight in zip(
            links.sentiments, targets.sentiments, SENTIMENT_WEIGHTS, strict=True
        ):
            sentiment_loss = sentiment_loss - weight * (table.log_softmax(-1) * target).sum()
        return (loss + _SENTIMENT_EMPHASIS * sentiment_loss)[None]

    def loss_scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        return [_LABELS_A_GRAPH * len(graphs)]

    def decode(self, batch: Batch, threshold: float) -> list[Labels]:
        logits, spans, links, opinion_sentiments = self._run(batch, None)
        if ((logits > 0).sum(-1) > self.config.max_candidates).any():
            warn_of_crowding(self.config.max_candidates)
        probability = spans.probability * spans.valid
        weights = spans.valid * probability**self.config.span_weight
        pair_weights, triple_weights = _products(weights.split(spans.sizes, dim=1))
        pairs = [(p.sigmoid() * w).cpu() for p, w in zip(links.pairs, pair_weights, strict=True)]
        triples = (links.triples.sigmoid() * triple_weights).cpu()
        sentiments = [table.cpu() for table in links.sentiments]
        keys, probability, alone = spans.keys.cpu(), probability.cpu(), opinion_sentiments.cpu()
        return [
            decode_spans(
                keys[graph].split(spans.sizes),
                probability[graph].split(spans.sizes),
                alone[graph].argmax(-1),
                Links([t[graph] for t in pairs], triples[graph], [t[graph] for t in sentiments]),
                self.config.max_span_tokens,
                threshold,
            )
            for graph in range(batch.num_graphs)
        ]

    def assemble(
        self, document: Conversation, found: list[tuple[HeteroData, Labels]]
    ) -> Conversation:
        return without_repeats(super().assemble(document, found))

    def check_labels(self, graphs: Sequence[HeteroData]) -> None:
        config = self.config
        spans = [Labels.load(graph).spans for graph in graphs]
        if long := sum(
            s.span[1] - s.span[0] >= config.max_span_tokens for own in spans for s in own
        ):
            warn(
                f"{long} labelled spans are longer than {config.max_span_tokens} tokens, and "
                "cannot be learned; raise --max_span_tokens to keep them"
            )
        counts = (sum(s.role == role for s in own) for own in spans for role in range(3))
        if (most := max(counts)) > config.max_candidates:
            warn(f"a window has {most} spans of one role; raise --max_candidates to link them all")


def _products(values: Sequence[Tensor]) -> tuple[list[Tensor], Tensor]:
    """Multiply the values of each role's candidates over all pairs, and over all triples."""
    pairs = [values[left][:, :, None] * values[right][:, None] for left, right in PAIRS]
    return pairs, pairs[0][..., None] * values[2][:, None, None]


def _binary_loss(logits: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, mask, reduction="sum")
