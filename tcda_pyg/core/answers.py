"""A conversation's labels as the sets that are scored, and the choice of what to report."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from tcda_pyg.core.conversation import PAIRS, ROLES, Conversation, Quadruple, Sentiment, Span
from tcda_pyg.core.words import spelling_key

# "complete" quadruples; "partial" adds tuples that lack a target or an aspect; "all" adds pairs
# without an opinion and the span lists, which only the benchmark's scores ask for.
Detail = Literal["complete", "partial", "all"]


@dataclass
class Answers:
    """Spans for each of ``ROLES``, pairs for each of ``PAIRS``, and complete quadruples."""

    spans: list[set[Span]] = field(default_factory=lambda: [set() for _ in ROLES])
    pairs: list[set[tuple[Span, Span]]] = field(default_factory=lambda: [set() for _ in PAIRS])
    quadruples: set[tuple[Span, Span, Span, Sentiment | None]] = field(default_factory=set)

    @classmethod
    def of(cls, conversation: Conversation) -> Self:
        answers = cls()
        for item in conversation.labelled_spans():
            answers.spans[ROLES.index(item.role)].add(item.span)
        for quadruple in conversation.quadruples:
            answers.add(quadruple)
        return answers

    def add(self, quadruple: Quadruple) -> None:
        for kind, first, second in quadruple.pairs():
            self.pairs[kind].add((first, second))
        target, aspect, opinion = quadruple.spans
        if target and aspect and opinion:
            self.quadruples.add((target, aspect, opinion, quadruple.sentiment))


def without_repeats(conversation: Conversation) -> Conversation:
    """Keep an opinion's best tuple, where several differ only in which mention of a name they take.

    Otherwise one opinion would count once for each time that its thread names the product.
    """

    def claim(item: Quadruple) -> object:
        if item.opinion is None:
            return item.spans
        return item.opinion, *(span and spelling_key(span.text) for span in item.spans[:2])

    best: dict[object, Quadruple] = {}
    for item in sorted(conversation.quadruples, key=lambda item: -(item.score or 0)):
        best.setdefault(claim(item), item)
    kept = (item for item in conversation.quadruples if best[claim(item)] is item)
    return replace(conversation, quadruples=tuple(kept))


def select(conversation: Conversation, threshold: float, detail: Detail) -> Conversation:
    """Keep the tuples that reach the threshold, but no pair that a kept quadruple already holds."""
    passed = [item for item in conversation.quadruples if (item.score or 0) >= threshold]
    covered = {pair for item in passed if item.complete for pair in item.pairs()}

    def wanted(item: Quadruple) -> bool:
        if item.complete:
            return True
        asked = detail == "all" or (detail == "partial" and item.opinion is not None)
        return asked and covered.isdisjoint(item.pairs())

    spans = conversation.spans if detail == "all" else ()
    return replace(conversation, quadruples=tuple(filter(wanted, passed)), spans=spans)
