"""What a model found in the windows of a conversation, as spans of its text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from torch_geometric.data import HeteroData

from tcda_pyg.core.attribution import attributable
from tcda_pyg.core.conversation import (
    ROLES,
    SENTIMENTS,
    Conversation,
    LabelledSpan,
    Quadruple,
    Span,
)
from tcda_pyg.core.errors import warn
from tcda_pyg.core.words import split_spaces
from tcda_pyg.graphs.labels import NO_SENTIMENT, Labels, TokenSpan
from tcda_pyg.graphs.schema import IN_UTTERANCE
from tcda_pyg.tasks.base import Decoder, Inputs, Logits


class Findings(NamedTuple):
    quadruples: Sequence[Quadruple]
    spans: Sequence[LabelledSpan]


class WindowDecoder(Decoder[Conversation, Inputs, Logits]):
    def place(self, document: Conversation, graph: HeteroData, found: Labels) -> Findings:
        """A finding that lies wholly in a window's context is left to the window that owns it."""
        text = _WindowText(document, graph)
        spans = [
            LabelledSpan(
                ROLES[role], text.span(span), None if felt == NO_SENTIMENT else SENTIMENTS[felt]
            )
            for role, span, felt in found.spans
            if text.owns([span])
        ]
        quadruples = []
        for members, felt, score in found.tuples:
            if text.owns(members):
                target, aspect, opinion = (span and text.span(span) for span in members)
                sentiment = SENTIMENTS[felt] if opinion else None
                quadruples.append(Quadruple(target, aspect, opinion, sentiment, round(score, 4)))
        return Findings(quadruples, spans)

    def join(self, document: Conversation, parts: Iterable[Findings]) -> Conversation:
        test = attributable(document)
        return self.merge(document, (Findings(list(filter(test, q)), spans) for q, spans in parts))

    def merge(self, document: Conversation, parts: Iterable[Findings]) -> Conversation:
        """Keep each finding once, with its best score, in reading order."""
        spans: dict[object, LabelledSpan] = {}
        tuples: dict[object, Quadruple] = {}
        for quadruples, listed in parts:
            for item in listed:
                spans.setdefault((item.role, item.span), item)
            for found in quadruples:
                rival = tuples.setdefault((found.spans, found.sentiment), found)
                if (rival.score or 0) < (found.score or 0):
                    tuples[found.spans, found.sentiment] = found

        def place(quadruple: Quadruple) -> list[tuple[int, int, int]]:
            present = filter(None, reversed(quadruple.spans))
            return [(document.index[span.utterance], span.start, span.end) for span in present]

        ordered = tuple(sorted(tuples.values(), key=place))
        # A review vouches for the findings that were there before, and not for these.
        return replace(document, quadruples=ordered, spans=tuple(spans.values()), review=None)


class _WindowText:
    def __init__(self, conversation: Conversation, graph: HeteroData) -> None:
        segment = graph[IN_UTTERANCE].edge_index[1]
        self.conversation = conversation
        self.offsets = graph["token"].offsets.tolist()
        self.source = graph["utterance"].source[segment].tolist()
        self.owned = graph["utterance"].owned[segment].tolist()

    def owns(self, spans: Sequence[TokenSpan | None]) -> bool:
        return any(self.owned[span[0]] for span in spans if span)

    def span(self, tokens: TokenSpan) -> Span:
        utterance = self.conversation.utterances[self.source[tokens[0]]]
        start, end = self.offsets[tokens[0]][0], self.offsets[tokens[1]][1]
        if self.conversation.pretokenized:
            for low, high in split_spaces(utterance.text):
                start = low if low < start < high else start
                end = high if low < end < high else end
        return Span(utterance.id, start, end, utterance.text[start:end])


def warn_of_crowding(max_candidates: int) -> None:
    warn(
        f"a window holds more than {max_candidates} likely spans of one role, "
        "and only the likeliest were linked; raise --max_candidates to link them all"
    )
