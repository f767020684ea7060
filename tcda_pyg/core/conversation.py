"""Conversations and what is said in them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.trees import find_cycle, number_speakers

Role = Literal["target", "aspect", "opinion"]
Sentiment = Literal["positive", "negative", "neutral"]
ROLES: tuple[Role, ...] = ("target", "aspect", "opinion")
SENTIMENTS: tuple[Sentiment, ...] = ("positive", "negative", "neutral")
# Target and aspect, target and opinion, aspect and opinion, as indices into ROLES.
PAIRS = ((0, 1), (0, 2), (1, 2))


@dataclass(frozen=True)
class Utterance:
    """One post. A speaker of ``None`` is unknown, and the same as no other.

    A ``placeholder`` stands in for a post that its replies name but the file lacks.
    """

    id: str
    parent: str | None
    speaker: str | None
    text: str
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False)
    placeholder: bool = False


@dataclass(frozen=True, order=True)
class Span:
    """The characters ``start:end`` of the utterance with the id ``utterance``."""

    utterance: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class LabelledSpan:
    """A span with its role, whether or not it is part of a tuple."""

    role: Role
    span: Span
    sentiment: Sentiment | None = None


@dataclass(frozen=True)
class Quadruple:
    """An opinion on an aspect of a target. A partial tuple has ``None`` for what it lacks.

    ``speaker`` is the author of the opinion; the conversation fills it in.
    """

    target: Span | None
    aspect: Span | None
    opinion: Span | None
    sentiment: Sentiment | None
    score: float | None = None
    speaker: str | None = field(default=None, compare=False)

    @property
    def spans(self) -> tuple[Span | None, Span | None, Span | None]:
        return self.target, self.aspect, self.opinion

    @property
    def complete(self) -> bool:
        return None not in self.spans

    @property
    def anchor(self) -> Span:
        """The opinion, or else the nearest thing to it. Its post is where the finding is made."""
        return next(filter(None, reversed(self.spans)))

    def pairs(self) -> Iterator[tuple[int, Span, Span]]:
        """Yield each pair of spans present, after its index in ``PAIRS``."""
        for kind, (left, right) in enumerate(PAIRS):
            if (first := self.spans[left]) and (second := self.spans[right]):
                yield kind, first, second


@dataclass(frozen=True)
class Review:
    """How far a person has corrected a conversation. What counts is in its ``quadruples``.

    Attributes:
        done: The ids of the posts whose findings are all there, and all right.
        rejected: The findings that the person took out.
        suggested: Findings that fell short of the model's threshold.
    """

    done: frozenset[str] = frozenset()
    rejected: tuple[Quadruple, ...] = ()
    suggested: tuple[Quadruple, ...] = ()


@dataclass(frozen=True)
class Conversation:
    """A reply tree of utterances, in any order, with its labels or predictions.

    ``pretokenized`` text is already split into words by spaces, as in DiaASQ. Predicted spans then
    cover whole such words. Only a conversation from ``tcda review`` has a ``review``.

    Raises:
        InputError: If an id repeats, a parent is missing, the replies form a cycle, or a span
            does not match its utterance.
    """

    id: str
    utterances: tuple[Utterance, ...]
    quadruples: tuple[Quadruple, ...] = ()
    spans: tuple[LabelledSpan, ...] = ()
    pretokenized: bool = False
    review: Review | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "utterances", tuple(self.utterances))
        object.__setattr__(self, "spans", tuple(self.spans))
        object.__setattr__(self, "quadruples", tuple(self.quadruples))
        if fault := self._tree_fault() or self._span_fault():
            raise InputError(f"conversation {self.id!r}: {fault}")
        object.__setattr__(self, "quadruples", self._attributed(self.quadruples))
        if review := self.review:
            aside = map(self._attributed, (review.rejected, review.suggested))
            object.__setattr__(self, "review", Review(review.done, *aside))

    @classmethod
    def from_turns(cls, turns: Iterable[str | tuple[str | None, str]], id: str = "1") -> Self:
        """Build a linear chat from texts or ``(speaker, text)`` pairs."""
        utterances = []
        for index, turn in enumerate(turns):
            speaker, text = (None, turn) if isinstance(turn, str) else turn
            utterances.append(
                Utterance(str(index + 1), str(index) if index else None, speaker, text)
            )
        return cls(id, tuple(utterances))

    def __getitem__(self, utterance_id: str) -> Utterance:
        return self.utterances[self.index[utterance_id]]

    # Python would otherwise iterate through __getitem__, and ask it for the id 0.
    __iter__ = None

    @cached_property
    def index(self) -> dict[str, int]:
        """The place of each utterance id in ``utterances``."""
        return {utterance.id: place for place, utterance in enumerate(self.utterances)}

    @cached_property
    def parents(self) -> list[int]:
        """The index of each utterance's parent, or -1 for a root."""
        return [-1 if u.parent is None else self.index[u.parent] for u in self.utterances]

    @property
    def speakers(self) -> list[str | None]:
        return [utterance.speaker for utterance in self.utterances]

    @property
    def speaker_numbers(self) -> list[int]:
        return number_speakers(self.speakers)

    def labelled_spans(self) -> list[LabelledSpan]:
        """Return the listed spans and those of the tuples, each once for each role."""
        found = {(item.role, item.span): item for item in self.spans}
        for quadruple in self.quadruples:
            for role, span in zip(ROLES, quadruple.spans, strict=True):
                if span is not None:
                    sentiment = quadruple.sentiment if role == "opinion" else None
                    found.setdefault((role, span), LabelledSpan(role, span, sentiment))
        return list(found.values())

    def _attributed(self, quadruples: Iterable[Quadruple]) -> tuple[Quadruple, ...]:
        return tuple(
            replace(item, speaker=self[item.opinion.utterance].speaker if item.opinion else None)
            for item in quadruples
        )

    def _tree_fault(self) -> str | None:
        if not self.utterances:
            return "it has no utterances"
        if len(self.index) < len(self.utterances):
            repeated = Counter(u.id for u in self.utterances).most_common(1)[0][0]
            return f"two utterances have the id {repeated!r}; give each its own"
        for u in self.utterances:
            if u.parent is not None and u.parent not in self.index:
                return f"utterance {u.id!r} replies to {u.parent!r}, which does not exist"
        if cycle := find_cycle(self.parents):
            names = ", ".join(self.utterances[node].id for node in cycle)
            return f"the replies form a cycle: {names}; correct the parent of one of them"
        return None

    def _span_fault(self) -> str | None:
        faults = (self.span_fault(item.span) for item in self.labelled_spans())
        return next(filter(None, faults), None)

    def span_fault(self, span: Span) -> str | None:
        """Say why a span does not belong to this conversation, if it does not."""
        if span.utterance not in self.index:
            return f"span {span.text!r} names utterance {span.utterance!r}, which does not exist"
        text = self[span.utterance].text
        place = f"span {span.start}:{span.end} of utterance {span.utterance!r}"
        if not 0 <= span.start < span.end <= len(text):
            return f"{place} is empty or lies outside its {len(text)} characters"
        if text[span.start : span.end] != span.text:
            return f"{place} is {text[span.start : span.end]!r}, not {span.text!r}"
        if span.text.isspace():
            return f"{place} is only white space"
        return None
