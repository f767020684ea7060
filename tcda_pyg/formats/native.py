"""The native format: JSON Lines, one conversation a line."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from tcda_pyg.core.conversation import (
    ROLES,
    Conversation,
    LabelledSpan,
    Quadruple,
    Review,
    Span,
    Utterance,
)
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import split_words
from tcda_pyg.formats.reading import Reading, Record, get, get_id, parse_sentiment

VERSION = 1
_SPAN_KEYS = {"utterance", "start", "end", "text"}
_QUADRUPLE_KEYS = {*ROLES, "sentiment", "score", "speaker"}
# The keys of an object, by the key that holds it.
_KEYS: dict[str, set[str]] = {
    "": {"version", "id", "utterances", "quadruples", "spans", "pretokenized", "review_state"},
    "utterances": {"id", "parent", "speaker", "text", "meta", "placeholder"},
    "review_state": {"done", "rejected", "suggested"},
    **dict.fromkeys(("quadruples", "rejected", "suggested"), _QUADRUPLE_KEYS),
    "spans": {*_SPAN_KEYS, "role", "sentiment"},
    **{str(role): _SPAN_KEYS for role in ROLES},
}


def read_native(records: Iterable[Record], reading: Reading) -> None:
    for place, record in records:
        with reading.at(place):
            if (version := get(record, "version", int, 1)) != VERSION:
                raise InputError(f"format version {version} is unknown here; upgrade tcda-pyg")
            reading.repairs.update(f"unknown key {key!r} ignored" for key in _unknown_keys(record))
            bare = Conversation(
                get_id(record, "id"),
                tuple(_utterance(item) for item in get(record, "utterances", list)),
                pretokenized=get(record, "pretokenized", bool, False),
            )
            known_faults = len(reading.faults)
            quadruples, spans = [], []
            for number, item in enumerate(get(record, "quadruples", list, []), 1):
                with reading.at(f"{place}, conversation {bare.id!r}, quadruple {number}"):
                    quadruples.append(read_quadruple(item, bare))
            for number, item in enumerate(get(record, "spans", list, []), 1):
                with reading.at(f"{place}, conversation {bare.id!r}, span {number}"):
                    spans.append(_labelled_span(item, bare))
            if len(reading.faults) == known_faults:
                review = _review(get(record, "review_state", dict, None), bare)
                reading.add(
                    replace(bare, quadruples=tuple(quadruples), spans=tuple(spans), review=review)
                )


def _unknown_keys(value: Any, holder: str = "") -> Iterator[str]:
    """Find what may be a slip in a file edited by hand, such as "aspects" for "aspect"."""
    for item in value if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) else ():
            if key not in _KEYS[holder]:
                yield key
            elif key in _KEYS:
                yield from _unknown_keys(inner, key)


def _utterance(record: Any) -> Utterance:
    return Utterance(
        id=get_id(record, "id"),
        parent=get_id(record, "parent", None),
        speaker=get_id(record, "speaker", None),
        text=get(record, "text", str),
        meta=get(record, "meta", dict, {}),
        placeholder=get(record, "placeholder", bool, False),
    )


def _review(record: Any, conversation: Conversation) -> Review | None:
    if record is None:
        return None
    done = get(record, "done", list, [])
    for post in done:
        if not isinstance(post, str) or post not in conversation.index:
            raise InputError(f"'done' lists {post!r}, which is no utterance's id")
    rejected, suggested = (
        tuple(read_quadruple(item, conversation) for item in get(record, key, list, []))
        for key in ("rejected", "suggested")
    )
    return Review(frozenset(done), rejected, suggested)


def read_quadruple(record: Any, conversation: Conversation) -> Quadruple:
    spans: list[Span | None] = []
    faults = []
    for role in ROLES:
        try:
            given = get(record, role, (dict, str), None)
            spans.append(None if given is None else _span(given, conversation))
        except InputError as error:
            faults.append(f"{role}: {error}")
    sentiment = None
    try:
        if get(record, "opinion", (dict, str), None) or record.get("sentiment") is not None:
            sentiment = parse_sentiment(get(record, "sentiment", str))
    except InputError as error:
        faults.append(str(error))
    if faults:
        raise InputError("; ".join(dict.fromkeys(faults)))
    if not any(spans):
        raise InputError("it has no target, aspect or opinion")
    target, aspect, opinion = spans
    score = get(record, "score", (float, int), None)
    if score is not None and not math.isfinite(score):
        raise InputError(f"'score' must be a finite number, not {score}")
    return Quadruple(target, aspect, opinion, sentiment, score)


def _labelled_span(record: Any, conversation: Conversation) -> LabelledSpan:
    if (role := get(record, "role", str).strip().lower()) not in ROLES:
        raise InputError(f"the role {role!r} is not one of {', '.join(ROLES)}")
    sentiment = get(record, "sentiment", str, None)
    return LabelledSpan(role, _span(record, conversation), sentiment and parse_sentiment(sentiment))


def _span(record: Any, conversation: Conversation) -> Span:
    if isinstance(record, str):
        record = {"text": record}
    utterance = get_id(record, "utterance", None)
    if utterance is not None and utterance not in conversation.index:
        raise InputError(f"utterance {utterance!r} does not exist")
    if record.get("start") is None and record.get("end") is None:
        return _find_span(get(record, "text", str), utterance, conversation)
    utterance, start, end = (
        get_id(record, "utterance"),
        get(record, "start", int),
        get(record, "end", int),
    )
    span = Span(
        utterance, start, end, get(record, "text", str, conversation[utterance].text[start:end])
    )
    if fault := conversation.span_fault(span):
        raise InputError(f"{fault}; correct 'start' and 'end', or remove them to go by the text")
    return span


def _find_span(text: str, utterance: str | None, conversation: Conversation) -> Span:
    if not text.strip():
        raise InputError("the span's text is empty; write null for an absent span")
    found = [
        Span(post.id, match.start(), match.start() + len(text), text)
        for post in (conversation.utterances if utterance is None else [conversation[utterance]])
        for match in re.finditer(f"(?={re.escape(text)})", post.text)
    ]
    # "phone" means the word, where there is one, and not the end of "iPhone" or "headphones".
    found = [span for span in found if on_word_boundaries(span, conversation)] or found
    if len(found) == 1:
        return found[0]
    if not found:
        where = "the conversation" if utterance is None else f"utterance {utterance!r}"
        raise InputError(f"{text!r} does not occur in {where}")
    places = ", ".join(f"{span.utterance} {span.start}:{span.end}" for span in found[:5])
    raise InputError(
        f"{text!r} occurs {len(found)} times ({places}); add 'utterance', or 'start' and 'end' too"
    )


def on_word_boundaries(span: Span, conversation: Conversation) -> bool:
    words = split_words(conversation[span.utterance].text)
    return not any(start < edge < end for start, end in words for edge in (span.start, span.end))


def native_record(conversation: Conversation) -> dict[str, Any]:
    record: dict[str, Any] = {
        "version": VERSION,
        "id": conversation.id,
        "utterances": [
            {"id": u.id, "parent": u.parent, "speaker": u.speaker, "text": u.text}
            | ({"meta": dict(u.meta)} if u.meta else {})
            | ({"placeholder": True} if u.placeholder else {})
            for u in conversation.utterances
        ],
        "quadruples": list(map(quadruple_record, conversation.quadruples)),
    }
    if conversation.spans:
        record["spans"] = [
            {"role": item.role, **asdict(item.span)}
            | ({"sentiment": item.sentiment} if item.sentiment else {})
            for item in conversation.spans
        ]
    if conversation.pretokenized:
        record["pretokenized"] = True
    if review := conversation.review:
        record["review_state"] = {
            "done": sorted(review.done, key=conversation.index.__getitem__),
            "rejected": list(map(quadruple_record, review.rejected)),
            "suggested": list(map(quadruple_record, review.suggested)),
        }
    return record


def quadruple_record(quadruple: Quadruple) -> dict[str, Any]:
    record = asdict(quadruple)
    if quadruple.score is None:
        del record["score"]
    return record
