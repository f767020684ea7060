"""DiaASQ's data and prediction files, whose offsets count words over the whole dialogue."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from tcda_pyg.core.conversation import ROLES, Conversation, LabelledSpan, Quadruple, Span, Utterance
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import split_spaces, split_words
from tcda_pyg.formats.reading import Reading, Record, excerpt, get, get_id, parse_sentiment

PAIR_KEYS = ("ta", "to", "ao")
_POLARITIES = {"positive": "pos", "negative": "neg", "neutral": "other", None: -1}


class WordOffsets:
    """Translates between word offsets in a dialogue and character offsets in its utterances.

    Raw text is cut into words, and at the edges of its labels. So a file that was written from raw
    text brings its own ``sentences``, which say where it was cut.
    """

    def __init__(self, conversation: Conversation, sentences: Sequence[Any] = ()) -> None:
        self.conversation = conversation
        edges: dict[str, set[int]] = {u.id: set() for u in conversation.utterances}
        for item in conversation.labelled_spans():
            edges[item.span.utterance] |= {item.span.start, item.span.end}
        self.words: list[tuple[int, int, int]] = []
        for index, utterance in enumerate(conversation.utterances):
            if conversation.pretokenized:
                self.words += [(index, *word) for word in split_spaces(utterance.text)]
                continue
            if index < len(sentences):
                self.words += [(index, *word) for word in _align(utterance, str(sentences[index]))]
                continue
            for start, end in split_words(utterance.text):
                cuts = [start, *sorted(e for e in edges[utterance.id] if start < e < end), end]
                self.words += [(index, *word) for word in pairwise(cuts)]

    def sentences(self) -> list[str]:
        words: list[list[str]] = [[] for _ in self.conversation.utterances]
        for index, start, end in self.words:
            words[index].append(self.conversation.utterances[index].text[start:end])
        return [" ".join(sentence) for sentence in words]

    def span(self, first: int, stop: int) -> Span | None:
        if (first, stop) == (-1, -1):
            return None
        if not 0 <= first < stop <= len(self.words):
            raise InputError(
                f"span {first}:{stop} is empty or lies outside the dialogue's "
                f"{len(self.words)} words"
            )
        (index, start, _), (last_index, _, end) = self.words[first], self.words[stop - 1]
        if index != last_index:
            raise InputError(f"span {first}:{stop} runs past the end of utterance {index}")
        utterance = self.conversation.utterances[index]
        return Span(utterance.id, start, end, utterance.text[start:end])

    def offsets(self, span: Span | None) -> tuple[int, int]:
        if span is None:
            return -1, -1
        index = self.conversation.index[span.utterance]
        return (
            bisect_right(self.words, (index, span.start), key=lambda word: (word[0], word[2])),
            bisect_left(self.words, (index, span.end), key=lambda word: word[:2]),
        )


def _align(utterance: Utterance, sentence: str) -> Iterator[tuple[int, int]]:
    end = 0
    for word in filter(None, sentence.split(" ")):
        if (start := utterance.text.find(word, end)) < 0:
            raise InputError(f"{word!r} is not in the gold text of utterance {utterance.id!r}")
        end = start + len(word)
        yield start, end


def offset_row(row: Any, offsets: int, length: int) -> list[Any]:
    """Check that a label has at least ``length`` fields, of which ``offsets`` are integers."""
    if not isinstance(row, list) or len(row) < length or {*map(type, row[:offsets])} != {int}:
        expected = f"{offsets} word offsets" + (" and a polarity" if length > offsets else "")
        raise InputError(f"expected a list that starts with {expected}, found {excerpt(row)}")
    return row


def read_diaasq(records: Iterable[Record], reading: Reading) -> None:
    for place, record in records:
        with reading.at(place):
            bare = _dialogue(record)
            words = WordOffsets(bare)
            known_faults = len(reading.faults)
            quadruples, spans = [], []
            for number, row in enumerate(get(record, "triplets", list, []), 1):
                with reading.at(f"{place}, dialogue {bare.id!r}, triplet {number}"):
                    offset_row(row, 6, 7)
                    target, aspect, opinion = (words.span(*row[i : i + 2]) for i in (0, 2, 4))
                    sentiment = parse_sentiment(row[6]) if opinion else None
                    if target or aspect or opinion:
                        quadruples.append(Quadruple(target, aspect, opinion, sentiment))
                    else:
                        reading.repairs["tuples without any span dropped"] += 1
            for role in ROLES:
                for number, row in enumerate(get(record, f"{role}s", list, []), 1):
                    with reading.at(f"{place}, dialogue {bare.id!r}, {role} {number}"):
                        if span := words.span(*offset_row(row, 2, 2)[:2]):
                            polar = role == "opinion" and len(row) > 3 and row[3] != -1
                            sentiment = parse_sentiment(row[3]) if polar else None
                            spans.append(LabelledSpan(role, span, sentiment))
            if len(reading.faults) == known_faults:
                reading.add(replace(bare, quadruples=tuple(quadruples), spans=tuple(spans)))


def _dialogue(record: dict[str, Any]) -> Conversation:
    name = get_id(record, "doc_id")
    texts, parents, speakers = (get(record, k, list) for k in ("sentences", "replies", "speakers"))
    if not len(texts) == len(parents) == len(speakers):
        raise InputError(
            f"dialogue {name!r} has {len(texts)} sentences, {len(parents)} replies and "
            f"{len(speakers)} speakers; the three lists must be equally long"
        )
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"dialogue {name!r}: each of 'sentences' must be a string")
    utterances = (
        Utterance(
            str(index),
            None if parent == -1 else str(parent),
            None if speaker is None else str(speaker),
            text,
        )
        for index, (text, parent, speaker) in enumerate(zip(texts, parents, speakers, strict=True))
    )
    return Conversation(name, tuple(utterances), pretokenized=True)


def diaasq_record(conversation: Conversation) -> dict[str, Any]:
    """Return an entry that serves in both a data file and a prediction file."""
    words = WordOffsets(conversation)
    record: dict[str, Any] = {
        "doc_id": conversation.id,
        "sentences": words.sentences(),
        "replies": conversation.parents,
        "speakers": conversation.speaker_numbers,
        **{key: [] for key in ("triplets", "targets", "aspects", "opinions", *PAIR_KEYS)},
    }
    for quadruple in conversation.quadruples:
        offsets = [offset for span in quadruple.spans for offset in words.offsets(span)]
        texts = [span.text if span else "" for span in quadruple.spans]
        record["triplets"].append([*offsets, _POLARITIES[quadruple.sentiment], *texts])
    for kind, first, second in sorted({p for q in conversation.quadruples for p in q.pairs()}):
        record[PAIR_KEYS[kind]].append([*words.offsets(first), *words.offsets(second)])
    for item in conversation.labelled_spans():
        polarity = [_POLARITIES[item.sentiment]] if item.role == "opinion" else []
        record[f"{item.role}s"].append([*words.offsets(item.span), item.span.text, *polarity])
    if any(utterance.meta for utterance in conversation.utterances):
        record["meta"] = [dict(utterance.meta) for utterance in conversation.utterances]
    return record
