"""The sentences of SemEval-2022 task 10."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Fragment, Opinion, Sentence
from tcda_pyg.formats.reading import Reading, Record, excerpt, get, get_id

_ROLE_KEYS = ("Source", "Target", "Polar_expression")
_SENTENCE_KEYS = ("sent_id", "text", "opinions", "pretokenized")


def read_semeval(records: Iterable[Record], reading: Reading) -> None:
    """Keep labels as the file has them, as the official scorer does, and note the odd ones."""
    seen = set()
    for place, record in records:
        with reading.at(place):
            bare = Sentence(
                get_id(record, "sent_id"),
                get(record, "text", str),
                pretokenized=get(record, "pretokenized", bool, True),
                meta={key: value for key, value in record.items() if key not in _SENTENCE_KEYS},
            )
            known_faults = len(reading.faults)
            opinions = []
            for number, item in enumerate(get(record, "opinions", list, []), 1):
                with reading.at(f"{place}, sentence {bare.id!r}, opinion {number}"):
                    opinions.append(_opinion(item))
            if len(reading.faults) > known_faults:
                continue
            sentence = replace(bare, opinions=tuple(opinions))
            oddities = (
                ["its id repeats, and only the last is scored"] if sentence.id in seen else []
            )
            seen.add(sentence.id)
            reading.notes += [
                f"sentence {sentence.id!r}: {x}" for x in oddities + _oddities(sentence)
            ]
            reading.sentences.append(sentence)


def _opinion(record: Any) -> Opinion:
    holder, target, expression = (
        _fragments(key, get(record, key, list, [[], []])) for key in _ROLE_KEYS
    )
    meta = {key: value for key, value in record.items() if key not in (*_ROLE_KEYS, "Polarity")}
    return Opinion(holder, target, expression, get(record, "Polarity", str, None), meta)


def _fragments(key: str, span: list[Any]) -> tuple[Fragment, ...]:
    fault = InputError(f'{key} must look like [["text"], ["0:4"]], not {excerpt(span)}')
    if len(span) != 2 or not all(isinstance(x, list) for x in span) or len(span[0]) != len(span[1]):
        raise fault
    fragments = []
    for text, offsets in zip(*span, strict=True):
        if not (match := re.fullmatch(r"(\d+):(\d+)", str(offsets))) or not isinstance(text, str):
            raise fault
        fragments.append(Fragment(int(match[1]), int(match[2]), text))
    return tuple(sorted(fragments))


def _oddities(sentence: Sentence) -> list[str]:
    starts, ends = ({token[side] for token in sentence.tokens} for side in (0, 1))
    notes = []
    for part in sorted(
        {part for item in sentence.opinions for role in item.roles for part in role}
    ):
        span = f"the span {part.text!r} at {part.start}:{part.end}"
        if part.start not in starts:
            notes.append(f"{span} does not start where a token does, and is left out")
        elif (found := sentence.text[part.start : part.end]) != part.text:
            notes.append(f"{span} disagrees with the text there, {found!r}")
        elif part.end not in ends:
            notes.append(f"{span} does not end where a token does")
    return notes


def semeval_record(sentence: Sentence) -> dict[str, Any]:
    opinions = [
        {
            key: [[part.text for part in role], [f"{part.start}:{part.end}" for part in role]]
            for key, role in zip(_ROLE_KEYS, opinion.roles, strict=True)
        }
        | {"Polarity": opinion.polarity, "Intensity": None, **opinion.meta}
        for opinion in sentence.opinions
    ]
    record = {"sent_id": sentence.id, "text": sentence.text, "opinions": opinions}
    extras = {key: value for key, value in sentence.meta.items() if key not in _SENTENCE_KEYS}
    return record | extras | ({} if sentence.pretokenized else {"pretokenized": False})
