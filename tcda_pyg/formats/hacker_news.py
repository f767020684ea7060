"""Hacker News items, nested as Algolia gives them or flat as the official API does."""

from collections.abc import Mapping, Sequence
from html.parser import HTMLParser
from typing import Any

from tcda_pyg.formats.posts import Post, assemble, join_title
from tcda_pyg.formats.reading import Reading, Record, get, get_id

_USED = {
    "id",
    "parent",
    "parent_id",
    "story_id",
    "author",
    "by",
    "title",
    "text",
    "children",
    "kids",
}


def is_hacker_news(record: Mapping[str, Any]) -> bool:
    known = record.get("type") in ("story", "comment", "poll", "job")
    return known and bool(record.keys() & {"children", "by", "kids", "story_id"})


def read_hacker_news(records: Sequence[Record], reading: Reading) -> None:
    posts = []
    stack: list[tuple[str, Any, str | None]] = [
        (place, item, None) for place, item in reversed(records)
    ]
    while stack:
        place, item, holder = stack.pop()
        with reading.at(place):
            name = get_id(item, "id")
            posts.append(
                Post(
                    place,
                    name,
                    get_id(item, "parent_id", get_id(item, "parent", holder)),
                    get_id(item, "author", get_id(item, "by", None)),
                    join_title(
                        get(item, "title", str, ""), _plain_text(get(item, "text", str, ""))
                    ),
                    get_id(item, "story_id", None),
                    {k: v for k, v in item.items() if k not in _USED and v not in (None, [])},
                )
            )
            stack += [(place, child, name) for child in reversed(get(item, "children", list, []))]
    assemble(posts, reading)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if self.parts:
            self.parts.append({"p": "\n\n", "br": "\n"}.get(tag, ""))

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def _plain_text(markup: str) -> str:
    parser = _Text()
    parser.feed(markup)
    parser.close()
    return "".join(parser.parts)
