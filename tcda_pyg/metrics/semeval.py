"""Sentiment graph F1 as SemEval-2022's scorer computes it, and the baseline's arc-based scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import OPINION_ROLES, Fragment, Sentence
from tcda_pyg.metrics.counts import Counts, Scores
from tcda_pyg.ssa.arcs import EXPRESSION, HOLDER, TARGET, Head, opinions_to_arcs, split_relations

_NO_TOKENS = frozenset({-1})
_LONG_ARC = 10


class _Tuple(NamedTuple):
    roles: tuple[frozenset[int], ...]
    polarity: str | None


def score_sentences(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], head: Head = "first"
) -> Scores:
    """Score sentences by id. The arc-based scores compare graphs under the paper's conversion."""
    counts = {name: Counts() for name in ("sf1", "nsf1", *OPINION_ROLES, "targeted", "uf1", "lf1")}
    for pair in _align(gold, predicted):
        true, found = map(_tuples, pair)
        for name, polar in (("sf1", True), ("nsf1", False)):
            counts[name].gold += len(true)
            counts[name].predicted += len(found)
            counts[name].gold_credit += sum(_credit(item, found, polar) for item in true)
            counts[name].predicted_credit += sum(_credit(item, true, polar) for item in found)
        counts["targeted"].add(
            *(
                {(t.roles[1], t.polarity) for t in own if t.roles[1] != _NO_TOKENS}
                for own in (true, found)
            )
        )
        graphs = [split_relations(opinions_to_arcs(sentence, head)) for sentence in pair]
        counts["uf1"].add(*({arc[:2] for arc in arcs} for arcs in graphs))
        counts["lf1"].add(*map(set, graphs))
        roles = [{dependent: label for _, dependent, label in arcs} for arcs in graphs]
        for name, start in zip(OPINION_ROLES, (HOLDER, TARGET, EXPRESSION), strict=True):
            counts[name].add(
                *({t for t, label in own.items() if label.startswith(start)} for own in roles)
            )
    return {name: count.scores() for name, count in counts.items()}


def score_by_displacement(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], head: Head = "first"
) -> Scores:
    """Score labelled arcs by their dependent's place minus their head's, and root arcs apart."""
    counts: defaultdict[float, Counts] = defaultdict(Counts)
    for pair in _align(gold, predicted):
        groups: defaultdict[float, list[set[tuple[int, int, str]]]] = defaultdict(
            lambda: [set(), set()]
        )
        for side, sentence in enumerate(pair):
            for arc in split_relations(opinions_to_arcs(sentence, head)):
                distance = max(-_LONG_ARC, min(_LONG_ARC, arc[1] - arc[0]))
                groups[distance if arc[0] else float("inf")][side].add(arc)
        for key, sides in groups.items():
            counts[key].add(*sides)
    names = {-_LONG_ARC: f"<=-{_LONG_ARC}", _LONG_ARC: f">={_LONG_ARC}", float("inf"): "root"}
    return {names.get(key, str(key)): counts[key].scores() for key in sorted(counts)}


def _align(
    gold: Iterable[Sentence], predicted: Iterable[Sentence]
) -> list[tuple[Sentence, Sentence]]:
    true, found = ({sentence.id: sentence for sentence in side} for side in (gold, predicted))
    if unmatched := sorted(true.keys() ^ found.keys()):
        side = "the gold file" if unmatched[0] in true else "the predictions"
        raise InputError(
            f"both files need the same sentence ids, but {len(unmatched)} differ: "
            f"{unmatched[0]!r} is only in {side}"
        )
    return [(sentence, found[name]) for name, sentence in true.items()]


def _tuples(sentence: Sentence) -> list[_Tuple]:
    starts, ends = ({token[side]: i for i, token in enumerate(sentence.tokens)} for side in (0, 1))

    def tokens(fragments: Sequence[Fragment]) -> frozenset[int]:
        found: set[int] = set()
        for part in fragments:
            if (first := starts.get(part.start)) is not None:
                last = ends.get(part.end, -1)
                found.update(range(first, last + 1 if last >= first else len(sentence.tokens)))
        return frozenset(found)

    return [
        _Tuple(
            (tokens(o.holder) or _NO_TOKENS, tokens(o.target) or _NO_TOKENS, tokens(o.expression)),
            o.polarity,
        )
        for o in sentence.opinions
    ]


def _credit(item: _Tuple, others: Sequence[_Tuple], polar: bool) -> float:
    overlapping = [
        o for o in others if all(a & b for a, b in zip(item.roles, o.roles, strict=True))
    ]
    if not any(not polar or other.polarity == item.polarity for other in overlapping):
        return 0.0
    # As in the official scorer, the best overlap counts whatever its polarity.
    return max(
        sum(len(a & b) / len(a) for a, b in zip(item.roles, other.roles, strict=True)) / 3
        for other in overlapping
    )
