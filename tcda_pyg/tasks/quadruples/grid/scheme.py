"""The paper's labels: three token-by-token grids with one class a cell."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from torch_geometric.data import HeteroData

from tcda_pyg.core.conversation import PAIRS
from tcda_pyg.graphs.labels import (
    NO_SENTIMENT,
    Labels,
    RoleSpan,
    TokenSpan,
    TokenTuple,
)
from tcda_pyg.tasks.quadruples.decoder import warn_of_crowding

# Class 0 is "none" in every grid. The entity and polarity grids hold a role or a sentiment plus 1.
GRID_CLASSES = (4, 3, 4)
_HEADS, _TAILS = 1, 2
_NEUTRAL = 2

# The class and probability of each cell that is not "none".
Grid = dict[tuple[int, int], tuple[int, float]]


def encode_grids(labels: Labels) -> tuple[Grid, Grid, Grid]:
    """Return the entity, pair and polarity grids. Labels on one cell overwrite each other."""
    entities: Grid = {item.span: (item.role + 1, 1.0) for item in sorted(labels.spans)}
    pairs: Grid = {}
    polarities: Grid = {}
    for item in labels.tuples:
        for left, right in PAIRS:
            if (first := item.spans[left]) and (second := item.spans[right]):
                heads, tails = zip(first, second, strict=True)
                pairs[heads] = (_HEADS, 1.0)
                pairs[tails] = (_TAILS, 1.0)
                if right == 2:
                    polarities[heads] = polarities[tails] = (item.sentiment + 1, 1.0)
    return entities, pairs, polarities


def decode_grids(grids: Sequence[Grid], max_candidates: int | None = None) -> Labels:
    """Return the spans, their pairs as partial tuples, and the quadruples that pairs close.

    A tuple's score is the probability of its least likely cell. Only the likeliest
    ``max_candidates`` spans of a role are linked: a half-trained model can mark thousands, and
    their triples would never finish.
    """
    entities, pairs, polarities = grids
    by_head: defaultdict[tuple[int, int], list[TokenSpan]] = defaultdict(list)
    for role in range(3):
        own = [span for span, (number, _) in entities.items() if number == role + 1]
        if max_candidates is not None and len(own) > max_candidates:
            warn_of_crowding(max_candidates)
            own = heapq.nlargest(max_candidates, own, key=lambda span: entities[span][1])
        for span in own:
            by_head[role, span[0]].append(span)

    def sentiment(first: TokenSpan, second: TokenSpan) -> int:
        cells = [polarities[c] for c in zip(first, second, strict=True) if c in polarities]
        return max(cells, key=lambda cell: cell[1])[0] - 1 if cells else _NEUTRAL

    labels = Labels([RoleSpan(number - 1, span) for span, (number, _) in entities.items()])
    links: list[dict[TokenSpan, dict[TokenSpan, float]]] = [defaultdict(dict) for _ in PAIRS]
    for (row, column), (number, head_score) in pairs.items():
        for kind, (left, right) in enumerate(PAIRS if number == _HEADS else ()):
            for first in by_head[left, row]:
                for second in by_head[right, column]:
                    tail, tail_score = pairs.get((first[1], second[1]), (0, 0.0))
                    if tail != _TAILS:
                        continue
                    score = min(head_score, tail_score, entities[first][1], entities[second][1])
                    links[kind][first][second] = score
                    spans = tuple({left: first, right: second}.get(role) for role in range(3))
                    polarity = sentiment(first, second) if right == 2 else NO_SENTIMENT
                    labels.tuples.append(TokenTuple(spans, polarity, score))

    aspects_of, opinions_of_target, opinions_of_aspect = links
    for target, aspects in aspects_of.items():
        for aspect, score in aspects.items():
            for opinion in opinions_of_target[target].keys() & opinions_of_aspect[aspect].keys():
                others = opinions_of_target[target][opinion], opinions_of_aspect[aspect][opinion]
                spans = (target, aspect, opinion)
                labels.tuples.append(
                    TokenTuple(spans, sentiment(target, opinion), min(score, *others))
                )
    return labels


def grid_round_trip(graph: HeteroData) -> Labels:
    """Decode a graph's own labels, as a perfect model would."""
    return decode_grids(encode_grids(Labels.load(graph)))
