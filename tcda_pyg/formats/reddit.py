"""Reddit dumps, with one comment or submission a line, and the API's nested listings."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tcda_pyg.formats.posts import Post, assemble, join_title
from tcda_pyg.formats.reading import Reading, Record, get, get_id

_USED = {"id", "name", "parent_id", "link_id", "author", "title", "selftext", "body", "replies"}
_GONE = ("[deleted]", "[removed]")
# Only whole entities: html.unescape alone would also rewrite the "&copy=1" of a link.
_ENTITY = re.compile(r"&#?\w+;")


def is_reddit(record: Mapping[str, Any]) -> bool:
    listing = record.get("kind") in ("Listing", "t1", "t3") and "data" in record
    comment = "body" in record and str(record.get("parent_id")).startswith(("t1_", "t3_"))
    return listing or comment or "selftext" in record


def read_reddit(records: Sequence[Record], reading: Reading) -> None:
    posts = []
    stack: list[tuple[str, Any]] = list(reversed(records))
    while stack:
        place, item = stack.pop()
        with reading.at(place):
            kind, data = get(item, "kind", str, None), get(item, "data", dict, item)
            if kind == "Listing":
                stack += [(place, child) for child in reversed(get(data, "children", list))]
            elif kind == "more":
                reading.repairs["comments behind 'more' links, which the file lacks"] += get(
                    data, "count", int, 0
                )
            else:
                posts.append(_post(place, data))
                if data.get("replies"):
                    stack.append((place, data["replies"]))
    # Comments and submissions are numbered apart, so one of each may share an id.
    shared = {p.id for p in posts if p.parent} & {p.conversation for p in posts}
    assemble((_without_prefixes(post, shared) for post in posts), reading)


def _post(place: str, data: dict[str, Any]) -> Post:
    name, parent = _bare(get_id(data, "id")), get_id(data, "parent_id", None)
    title, body = (
        _ENTITY.sub(lambda match: html.unescape(match[0]), "" if text in _GONE else text)
        for text in (
            get(data, "title", str, ""),
            get(data, "body", str, get(data, "selftext", str, "")),
        )
    )
    link = get_id(data, "link_id", parent if parent and parent.startswith("t3_") else None)
    author = get_id(data, "author", None)
    return Post(
        place,
        name,
        parent,
        None if author in _GONE else author,
        join_title(title, body),
        (link and _bare(link)) if parent else name,
        {
            k: v
            for k, v in data.items()
            if k not in _USED and not k.endswith("_html") and v is not None
        },
    )


def _without_prefixes(post: Post, shared: set[str]) -> Post:
    if post.parent is None:
        return post
    clash = post.conversation if post.conversation in shared else None
    return replace(
        post,
        id=f"t1_{post.id}" if post.id == clash else post.id,
        parent=post.parent if post.parent == f"t1_{clash}" else _bare(post.parent),
    )


def _bare(name: str) -> str:
    return name.removeprefix("t1_").removeprefix("t3_")
