from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from tcda_pyg.graphs.labels import NO_SENTIMENT, Labels, TokenTuple
from tcda_pyg.tasks.quadruples.choices.network import ChoiceLogits, akin, pool
from tcda_pyg.tasks.quadruples.choices.processor import NOTHING, ChoiceBatch
from tcda_pyg.tasks.quadruples.spans.decoder import CandidateDecoder
from tcda_pyg.tasks.quadruples.spans.scheme import (
    SENTIMENT_WEIGHTS,
    best_of_overlapping,
    listed_spans,
    overlapping,
    token_spans,
    token_sums,
)

_MOST_TUPLES = 4


class _Tables(NamedTuple):
    """The probabilities of a batch, or of one of its graphs."""

    shares: Tensor  # [T, A, O], summing to 1 for each opinion
    pooled: Tensor  # the same, summed over the mentions of each name
    akin_targets: Tensor
    akin_aspects: Tensor
    sentiments: Tensor  # [T, O, 3]
    aspect_sentiments: Tensor  # [A, O, 3]
    tuples: Tensor  # [O], the expected number
    presence: Tensor  # [O], that an opinion overlaps the candidate
    rank: Tensor  # [O], that the candidate is that opinion to the letter
    target_aspect: Tensor  # [T, A]


class ChoiceDecoder(CandidateDecoder[ChoiceBatch, ChoiceLogits]):
    """A score is the probability that the opinion is there, and is about that name and aspect."""

    thresholds = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)

    def __call__(self, logits: ChoiceLogits, batch: ChoiceBatch, threshold: float) -> list[Labels]:
        spans = logits.scored.candidates
        self.warn_if_crowded(logits.scored)
        tables = [table.float().cpu() for table in self._tables(logits, batch)]
        keys, probability = spans.keys.cpu(), (spans.probability * spans.valid).cpu()
        alone = logits.scored.opinion_sentiments.argmax(-1).cpu()
        found = []
        for graph in range(len(keys)):
            places = token_spans(keys[graph].split(spans.sizes), self.config.max_span_tokens)
            own = _Tables(*(table[graph] for table in tables))
            tuples = list(_choose(own, places, threshold))
            near = [overlapping(role) for role in places[:2]]
            for (t, a), score in best_of_overlapping(own.target_aspect, near, threshold):
                tuples.append(TokenTuple((places[0][t], places[1][a], None), NO_SENTIMENT, score))
            listed = listed_spans(places, probability[graph].split(spans.sizes), alone[graph])
            found.append(Labels(listed, tuples))
        return found

    def _tables(self, logits: ChoiceLogits, batch: ChoiceBatch) -> _Tables:
        spans, links = logits.scored.candidates, logits.scored.links
        weights = spans.valid * spans.probability**self.config.span_weight
        target, aspect, opinion = weights.split(spans.sizes, dim=1)
        shares = logits.shares()
        targets, aspects, _ = akin(spans, batch)
        covered = token_sums(logits.scored.spans[:, 2].sigmoid(), self.config.max_span_tokens)
        token = torch.arange(covered.size(1), device=covered.device)
        inside = (spans.first[..., None] <= token) & (token <= spans.last[..., None])
        presence = (covered[:, None] * inside).amax(-1).clamp(max=1) * spans.valid
        return _Tables(
            shares,
            pool(shares, targets, aspects),
            targets,
            aspects,
            SENTIMENT_WEIGHTS[0] * links.sentiments[0],
            SENTIMENT_WEIGHTS[1] * links.sentiments[1],
            1 + logits.further.exp(),
            presence[:, -spans.sizes[2] :],
            opinion * (links.triples.sigmoid() * shares).sum((1, 2)),
            links.pairs[0].sigmoid() * target[:, :, None] * aspect[:, None],
        )


def _choose(
    tables: _Tables, places: list[list[tuple[int, int]]], threshold: float
) -> Iterator[TokenTuple]:
    likely = tables.rank * (tables.presence >= threshold)
    for (o,), _ in best_of_overlapping(likely, [overlapping(places[2])], 0.0):
        shares, pooled = tables.shares[..., o], tables.pooled[..., o]
        expected = min(float(tables.tuples[o]), _MOST_TUPLES)
        # Only an opinion that seems to compare or to list gets a second tuple.
        for _ in range(round(expected)):
            t, a = divmod(int((shares * pooled).argmax()), shares.size(1))
            score = float(tables.presence[o]) * min(1.0, expected * float(pooled[t, a]))
            if score < threshold or not shares[t, a]:
                break
            felt = int((tables.sentiments[t, o] + tables.aspect_sentiments[a, o]).argmax())
            target, aspect = (None if x == NOTHING else x for x in (places[0][t], places[1][a]))
            yield TokenTuple((target, aspect, places[2][o]), felt, score)
            shares = shares * (1 - tables.akin_targets[t, :, None] * tables.akin_aspects[a])
