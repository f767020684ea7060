"""Writes conversations or sentences in the format that a file's suffix names."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.formats.diaasq import diaasq_record
from tcda_pyg.formats.native import native_record
from tcda_pyg.formats.records import write_csv
from tcda_pyg.formats.semeval import semeval_record


@contextmanager
def open_output(path: Path) -> Iterator[TextIO]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Half an emoji cannot be UTF-8, but its escape is valid JSON.
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_results(results: Iterable[Conversation | Sentence], path: str | Path) -> None:
    """Write native ``.jsonl``, a ``.csv`` with one row a finding, or DiaASQ's ``.json``.

    Sentences take SemEval-2022's form in both kinds of JSON. JSON Lines are flushed one by one, so
    an interrupted run keeps what it had written.
    """
    path = Path(path)
    if (suffix := path.suffix.lower()) not in (".jsonl", ".json", ".csv"):
        raise InputError(f"cannot tell a format from {path}; end it in .jsonl, .json or .csv")
    record = native_record if suffix == ".jsonl" else diaasq_record
    lines = (
        _line(record(item) if isinstance(item, Conversation) else semeval_record(item))
        for item in results
    )
    with open_output(path) as stream:
        if suffix == ".csv":
            write_csv(results, stream)
        elif suffix == ".json":
            stream.write("[" + ",\n".join(lines) + "]\n")
        else:
            for line in lines:
                print(line, file=stream, flush=True)


def _line(record: dict[str, Any]) -> str:
    # str.splitlines() and some editors break lines at these three, which JSON leaves unescaped.
    breaks = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
    return json.dumps(record, ensure_ascii=False).translate(breaks)
