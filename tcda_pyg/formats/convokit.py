"""ConvoKit corpora, and any other JSON with one flat object a post."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tcda_pyg.formats.columns import choose_columns, read_rows
from tcda_pyg.formats.json_records import json_records
from tcda_pyg.formats.posts import assemble, join_title
from tcda_pyg.formats.reading import Reading, Record, read_text


def is_convokit(record: Mapping[str, object]) -> bool:
    keys = record.keys()
    return bool(keys & {"reply-to", "reply_to"} and keys & {"conversation_id", "root"})


def read_flat_posts(records: Sequence[Record], named: Mapping[str, str], reading: Reading) -> None:
    choose_columns(list({key: None for _, row in records for key in row}), named, reading)
    assemble(read_rows(records, reading), reading)


def read_convokit(
    records: Sequence[Record], named: Mapping[str, str], encoding: str, reading: Reading
) -> None:
    rows = []
    for place, record in records:
        row = {key.replace("reply-to", "reply_to"): value for key, value in record.items()}
        rows.append((place, row))
    choose_columns(list({key: None for _, row in rows for key in row}), named, reading)
    titles = _titles(reading, encoding)
    posts = []
    for post in read_rows(rows, reading):
        meta = {key: value for key, value in post.meta.items() if value not in ({}, [])}
        if isinstance(meta.get("meta"), dict):
            meta = meta.pop("meta") | meta
        title = titles.get(post.conversation, "") if post.parent is None else ""
        posts.append(replace(post, text=join_title(title, post.text), meta=meta))
    assemble(posts, reading)


def _titles(reading: Reading, encoding: str) -> dict[str | None, str]:
    path = reading.path.with_name("conversations.json")
    if not path.is_file():
        return {}
    titles: dict[str | None, str] = {}
    for _, conversations in json_records(
        read_text(path, encoding), Reading(path, faults=reading.faults)
    ):
        for name, about in conversations.items():
            meta = about.get("meta", about) if isinstance(about, dict) else None
            if isinstance(meta, dict) and isinstance(meta.get("title"), str):
                titles[name] = meta["title"]
    return titles
