"""Recognises a file's format by its content, and reads it."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.documents import as_conversation, as_sentences, count_findings
from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.formats.convokit import is_convokit, read_convokit, read_flat_posts
from tcda_pyg.formats.diaasq import read_diaasq
from tcda_pyg.formats.hacker_news import is_hacker_news, read_hacker_news
from tcda_pyg.formats.json_records import json_records
from tcda_pyg.formats.native import read_native
from tcda_pyg.formats.reading import Reading, Record, read_text
from tcda_pyg.formats.reddit import is_reddit, read_reddit
from tcda_pyg.formats.semeval import read_semeval
from tcda_pyg.formats.table import find_header, read_table

_JSON_START = re.compile(r"\s*(\[\s*[\[{\]]|\{\s*[\"}])")
_QUOTATION = re.compile(r"\[quote\b|<blockquote\b|^> ?\w", re.IGNORECASE | re.MULTILINE)
_SHOWN = 10


def inspect_file(
    path: str | Path, encoding: str = "utf-8", columns: Mapping[str, str] | None = None
) -> Reading:
    """Read all that is sound in a file, and list what is not."""
    path, columns = Path(path), columns or {}
    if path.is_dir():
        corpus = (path / name for name in ("utterances.jsonl", "utterances.json"))
        if (file := next(filter(Path.is_file, corpus), None)) is None:
            raise InputError(f"{path} is a folder but no ConvoKit corpus; name a file in it")
        path = file
    if (suffix := path.suffix.lower()) in (".xlsx", ".xls", ".ods", ".zip", ".gz", ".zst", ".bz2"):
        raise InputError(f"{path} is a {suffix} file; unpack it, or save it as UTF-8 CSV")
    reading = Reading(path)
    text = read_text(path, encoding)
    if not text.strip():
        raise InputError(f"{path} is empty")
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        _read_json(json_records(text, reading), columns, encoding, reading)
    elif (header := find_header(text, columns)).recognised < 2 and suffix == ".txt" and not columns:
        reading.format = "plain text"
        lines = enumerate(text.split("\n"), 1)
        reading.sentences = [Sentence(str(number), line) for number, line in lines if line.strip()]
    else:
        reading.format = "table"
        read_table(text, header, columns, reading)

    names = Counter(conversation.id for conversation in reading.conversations)
    reading.notes += [
        f"{n} conversations have the id {name!r}" for name, n in names.items() if n > 1
    ]
    posts = (post for item in reading.conversations for post in item.utterances)
    if quoting := sum(bool(_QUOTATION.search(post.text)) for post in posts):
        reading.notes.append(
            f"posts with a quotation, whose opinions count as the quoting speaker's: {quoting}"
        )
    if not (reading.conversations or reading.sentences or reading.faults):
        raise InputError(f"{path} holds no posts")
    return reading


def _read_json(
    records: list[Record], columns: Mapping[str, str], encoding: str, reading: Reading
) -> None:
    if not records:
        return
    first = records[0][1]
    if "utterances" in first:
        reading.format = "native"
        read_native(records, reading)
    elif "doc_id" in first and first.keys() & {"sentences", "triplets"}:
        reading.format = "DiaASQ"
        read_diaasq(records, reading)
    elif "sent_id" in first:
        reading.format = "SemEval"
        read_semeval(records, reading)
    elif is_reddit(first) and not columns:
        reading.format = "Reddit"
        read_reddit(records, reading)
    elif is_hacker_news(first) and not columns:
        reading.format = "Hacker News"
        read_hacker_news(records, reading)
    elif is_convokit(first):
        reading.format = "ConvoKit"
        read_convokit(records, columns, encoding, reading)
    else:
        reading.format = "JSON posts"
        read_flat_posts(records, columns, reading)


def read_documents(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    columns: Mapping[str, str] | None = None,
    skip_faulty: bool = False,
) -> list[Conversation] | list[Sentence]:
    reading = inspect_file(path, encoding, columns)
    documents = reading.conversations or reading.sentences
    if reading.faults and not (skip_faulty and documents):
        more = len(reading.faults) - 1
        raise InputError(
            reading.faults[0] + (f" ({more} more faults: see `tcda check`)" if more else "")
        )
    for fault in reading.faults:
        warn(f"skipped {fault}")
    remarks = [f"{repair}: {count}" for repair, count in (+reading.repairs).items()] + reading.notes
    if remarks:
        more = len(remarks) - _SHOWN
        listed = "; ".join(remarks[:_SHOWN]) + (
            f"; {more} more: see `tcda check`" if more > 0 else ""
        )
        warn(f"{reading.path}: {listed}")
    return documents


def read_conversations(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    columns: Mapping[str, str] | None = None,
    skip_faulty: bool = False,
) -> list[Conversation]:
    """Read CSV, TSV, JSON Lines, DiaASQ, ConvoKit, Reddit or Hacker News.

    Args:
        path: A file, or the folder of a ConvoKit corpus.
        encoding: The file's text encoding.
        columns: The names of any of the columns ``id``, ``parent``, ``speaker``, ``text`` and
            ``conversation``, where they are not the usual ones.
        skip_faulty: Warn of a faulty conversation or row and go on, instead of raising.

    Raises:
        InputError: With the file, the place and the remedy.
    """
    documents = read_documents(path, encoding=encoding, columns=columns, skip_faulty=skip_faulty)
    return [as_conversation(document) for document in documents]


def read_sentences(
    path: str | Path, *, encoding: str = "utf-8", skip_faulty: bool = False
) -> list[Sentence]:
    """Read a SemEval-2022 file, or a ``.txt`` file with one sentence a line."""
    documents = read_documents(path, encoding=encoding, skip_faulty=skip_faulty)
    return [sentence for document in documents for sentence in as_sentences(document)]


def read_labelled(path: str | Path, encoding: str = "utf-8") -> list[Conversation] | list[Sentence]:
    documents = read_documents(path, encoding=encoding)
    if not any(map(count_findings, documents)):
        raise InputError(f"{path} has no labels; give a DiaASQ, SemEval or native file that does")
    return documents
