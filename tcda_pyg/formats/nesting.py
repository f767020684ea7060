"""Finds the posts in a JSON document, however they are wrapped and nested."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from tcda_pyg.core.words import column_key
from tcda_pyg.formats.layouts import LAYOUTS, Fields
from tcda_pyg.formats.names import ABSENT, PROSE, reach, usual_columns
from tcda_pyg.formats.post import Post
from tcda_pyg.formats.reading import Reading, Record


def _keys(names: str) -> frozenset[str]:
    return frozenset(names.split())


_REPLIES = _keys("replies children comments subcomments answers responses reviews commentlist")
_CHATS = _keys("messages turns dialogue dialog conversation conversations")
_LISTS = _REPLIES | _CHATS | _keys("data items results result hits posts poststream entry")
# Beside a list of comments, what they are comments on.
_HEADS = _keys("post submission submissionmetadata story topic thread video app product article")
# Copies of other posts, and what only looks like a post.
_ASIDES = _keys(
    "includes referencedtweets attachments embeds blocks files annotations errors textentities"
)
# Parts of a key, within a post, that tell other posts or earlier versions from its replies.
_COPIES = re.compile(
    r"quot|edit|revision|version|history|crosspost|repost|retweet|forward|related|parent|repl\w+to"
)
_ANSWERS = re.compile(r"repl[yi]|comment|child|kids|answer|response|thread|回复|评论")
# How an API says that a request went well.
_STATUS_KEYS = _keys("code status statuscode ok success errno error")
_STATUS_WORDS = re.compile(r"\W*(ok|success\w*|\d*|成功)\W*", re.I)
_TEXT_PATHS = [
    path
    for layout in LAYOUTS
    for path in layout.columns.get("text", "").split()
    if path not in ("*", "desc", "raw")
]
_SPEAKER_PATHS = [
    path for layout in LAYOUTS for path in layout.columns.get("speaker", "").split() if "." in path
]
_LOOK_AHEAD = 8
_SAMPLE = 50


@dataclass(frozen=True, eq=False)
class Row:
    """A post's fields, and what its place in the document says about it.

    Attributes:
        under: The key of its list. Rows under the same key have the same columns.
        holder: The post that it is nested in.
        title: The title of the video, topic or product that the document puts it under.
        conversation: The id that goes with that title.
        chat: The chat that it is part of, where a document may hold several.
    """

    place: str
    fields: Fields = field(default_factory=dict)
    under: str = ""
    holder: "Row | None" = None
    title: str | None = None
    conversation: str | None = None
    chat: str = ""


def find_rows(records: Sequence[Record], named: Mapping[str, str], reading: Reading) -> list[Row]:
    """Return the posts in document order, each before those nested in it."""
    finder = _Finder(named.get("text"), reading)
    rows = []
    stack: list[tuple[Any, Row]] = [(record, Row(place)) for place, record in reversed(records)]
    while stack:
        node, where = stack.pop()
        inner: list[tuple[Any, Row]] = []
        if isinstance(node, list):
            inner = [(item, where) for item in node]
        elif isinstance(node, str):
            rows.append(replace(where, fields={"text": node}))
        elif not isinstance(node, dict):
            continue
        elif node.get("kind") == "more":
            _count_stub(node, reading)
        elif table := _transposed(node):
            inner = [(table, where)]
        else:
            row, inner = finder.split(node, where)
            rows += filter(None, [row])
        stack += reversed(inner)
    return rows


def note_unread_replies(posts: Iterable[Post], reading: Reading) -> None:
    """Say so where replies were squeezed into one cell as text, and cannot be told apart."""
    cells = (item for post in posts for item in post.meta.items() if isinstance(item[1], str))
    for name in {
        name for name, cell in cells if column_key(name) in _REPLIES and cell.count(" ") > 3
    }:
        reading.notes.append(
            f"the column {name!r} holds text that was not read; give each reply a row of its own"
        )


def _count_stub(stub: Fields, reading: Reading) -> None:
    if isinstance(count := reach(stub, "data.count"), int) and count > 0:
        reading.repairs["comments behind 'more' links, which the file lacks"] += count
    else:
        reading.repairs["'continue this thread' links, whose comments the file lacks"] += 1


def _with_included(page: Fields) -> Fields:
    """Move the tweets that X lists beside a page into it, if they are of its conversations."""
    own, included = page.get("data"), reach(page, "includes.tweets")
    if not (isinstance(own, list) and isinstance(included, list)):
        return page

    def conversation(tweet: Any) -> str | None:
        return _label(tweet, "conversation") if isinstance(tweet, dict) else None

    names = set(map(conversation, own)) - {None}
    members = [tweet for tweet in included if conversation(tweet) in names]
    others = [tweet for tweet in included if conversation(tweet) not in names]
    return page | {"data": members + own, "includes": {"tweets": others}}


def _transposed(node: Fields) -> list[Fields]:
    """Return the rows of a table that is stored column by column, as pandas does by default."""
    if "text" not in (columns := usual_columns(tuple(node))):
        return []
    if not all(isinstance(column, dict | list) for column in node.values()):
        return []
    cells = {k: v if isinstance(v, dict) else dict(enumerate(v)) for k, v in node.items()}
    texts = cells[columns["text"]]
    if any(isinstance(text, dict | list) for text in texts.values()):
        return []
    if any(column.keys() != texts.keys() for column in cells.values()):
        return []
    return [{name: column[index] for name, column in cells.items()} for index in texts]


@dataclass
class _Finder:
    text_column: str | None
    reading: Reading

    def split(self, node: Fields, where: Row) -> tuple[Row | None, list[tuple[Any, Row]]]:
        """Return the post that an object is, if it is one, and the values to search further."""
        if self._has_text(node) and not self._is_envelope(node):
            own_text = usual_columns(tuple(node)).get("text")
            nested = [k for k, v in node.items() if k != own_text and self._holds_replies(k, v)]
            row = replace(where, fields={k: v for k, v in node.items() if k not in nested})
            return row, [(node[key], replace(where, under=key, holder=row)) for key in nested]
        node = _with_included(node)
        if not (keys := self._ways_on(node)):
            return None if self._is_empty_page(node) else replace(where, fields=node), []

        head_key = next((k for k in node if column_key(k) in _HEADS), "")
        head = node[head_key] if isinstance(node.get(head_key), dict) else node
        head_row = None
        if head is not node and self._has_text(head) and set(keys) - {head_key}:
            head_row, _ = self.split(head, replace(where, under=head_key))
            head_row = head_row and replace(head_row, fields=head)
            keys, where = [key for key in keys if key != head_key], replace(where, holder=head_row)
        elif title := _label(head, "title") or _label(head, "headline"):
            name = _label(head, "id") or _label(head, "conversation") or title
            where = replace(where, title=title, conversation=name)
            keys = [key for key in keys if key != head_key] or keys
        inner = []
        for key in keys:
            own = replace(where, under=key) if isinstance(node[key], list) else where
            if column_key(key) in _CHATS:
                own = replace(own, chat=_label(node, "id") or _label(node, "conversation") or "")
                own = replace(own, chat=own.chat or str(reach(node, "channel.id", where.place)))
            inner.append((node[key], own))
        return head_row, inner

    def _has_text(self, node: Fields) -> bool:
        paths = [self.text_column, usual_columns(tuple(node)).get("text"), *_TEXT_PATHS]
        values = (reach(node, path, ABSENT) for path in paths if path)
        # Telegram gives a text with formatting as a list of its parts.
        formatted = isinstance(node.get("text"), list) and bool(node.keys() & {"id", "from"})
        return formatted or any(not (v is ABSENT or isinstance(v, dict | list)) for v in values)

    def _is_envelope(self, node: Fields) -> bool:
        """Tell an API's ``{"message": "ok", "data": [...]}`` from a post."""
        columns = usual_columns(tuple(node))
        if columns.get("text") not in ("message", "msg") or "speaker" in columns:
            return False
        lists = {column_key(k): v for k, v in node.items() if column_key(k) in _LISTS}
        if any(self._leads(lists[key]) for key in lists.keys() - _REPLIES - _CHATS):
            return True
        reports = _STATUS_WORDS.fullmatch(str(node[columns["text"]]))
        has_status = any(column_key(key) in _STATUS_KEYS for key in node)
        is_listing = any(isinstance(value, dict | list) for value in lists.values())
        return is_listing and "id" not in columns and bool(reports or has_status)

    def _is_empty_page(self, node: Fields) -> bool:
        """Tell an API's last page, ``{"items": []}``, from a post without a known text field."""
        if usual_columns(tuple(node)).keys() & {"id", "speaker", "headline"}:
            return False
        words = _are_texts([value for value in node.values() if isinstance(value, str)])
        lists = (value for key, value in node.items() if column_key(key) in _LISTS)
        return any(isinstance(v, dict | list) for v in lists) and (
            self._has_text(node) or not words
        )

    def _holds_replies(self, key: str, value: Any) -> bool:
        if not value or not isinstance(value, dict | list):
            return False
        if column_key(key) in _REPLIES:
            return self._leads(value) or _are_texts(value)
        if isinstance(value, dict) or column_key(key) in _ASIDES or _COPIES.search(column_key(key)):
            return False
        posts = [item for item in value if isinstance(item, dict) and self._has_text(item)]
        if posts and (_ANSWERS.search(column_key(key)) or self._is_signed(posts[0])):
            self._note(f"the texts under {key!r} were taken for replies to the post that has them")
            return True
        texts = (post.get(usual_columns(tuple(post)).get("text", "")) for post in posts)
        if any(PROSE.search(text) for text in texts if isinstance(text, str)):
            self._note(f"the texts under {key!r} were not taken for posts")
        return False

    def _note(self, note: str) -> None:
        if note not in self.reading.notes:
            self.reading.notes.append(note)

    def _ways_on(self, node: Fields) -> list[str]:
        """Return the keys of a wrapper that lead to posts."""
        keys = [
            key
            for key, value in node.items()
            if self._leads(value) or (column_key(key) in _LISTS and _are_texts(value))
        ]
        if not any(column_key(key) in _LISTS for key in keys):
            return [key for key in keys if column_key(key) not in _ASIDES]
        chosen = []
        for key in keys:
            posts = [post for post in self._posts(node[key]) if self._has_text(post)]
            signed = any(map(self._is_signed, posts)) and column_key(key) not in _ASIDES
            if signed or column_key(key) in _LISTS | _HEADS:
                chosen.append(key)
            elif posts:
                self._note(f"the texts under {key!r} were not taken for posts")
        return chosen

    def _is_signed(self, node: Fields) -> bool:
        speaker = usual_columns(tuple(node)).get("speaker", "name")
        signed = column_key(speaker) not in ("name", "role")
        return (signed or any(reach(node, at) for at in _SPEAKER_PATHS)) and self._has_text(node)

    def _leads(self, value: Any) -> bool:
        return next(self._posts(value), None) is not None

    def _posts(self, value: Any, depth: int = 0) -> Iterator[Fields]:
        """Yield the first few objects within a value that may be posts."""
        if not isinstance(value, dict | list) or depth > _LOOK_AHEAD:
            return
        if isinstance(value, dict):
            roles = usual_columns(tuple(value)).keys()
            titled = "headline" in roles and roles & {"id", "speaker"}
            if titled or value.get("kind") == "more" or self._has_text(value) or _transposed(value):
                yield value
                return
        for item in islice(value.values() if isinstance(value, dict) else value, _SAMPLE):
            yield from self._posts(item, depth + 1)


def _are_texts(value: Any) -> bool:
    """Tell a list of bare comments from a list of their ids."""
    strings = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return strings and any(re.search(r"[^!-~]", item) for item in value)


def _label(node: Fields, role: str) -> str | None:
    value = node.get(usual_columns(tuple(node)).get(role, ""))
    return str(value) if isinstance(value, str | int) and value != "" else None
