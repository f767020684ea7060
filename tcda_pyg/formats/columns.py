"""Decides which of an export's columns holds what, and whether its rows are a chat."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import column_key
from tcda_pyg.formats.layouts import LAYOUTS, REDDIT, USUAL, YOUTUBE, Fields, Layout
from tcda_pyg.formats.names import ABSENT, FIRST_POST_TEXTS, NAMES, PROSE, match_columns, reach
from tcda_pyg.formats.reading import Reading, excerpt

# Characters enough to show a wide export's whole header.
LISTING = 1_000
REDDIT_PREFIX = re.compile(r"^t[13]_")
_YOUTUBE_REPLY = re.compile(r"Ug[\w-]{18,}\.[\w-]+")
_REVIEWS = re.compile(r"review|rating|^stars?$|^overall$|评分|星级|评价")
_COMMENTS = re.compile(
    r"comment|tweet|like|vote|^score$|subreddit|^(video|post|note|link|submission)id$|评论|点赞"
)
CHAT_WORDS = re.compile(
    r"^(message|msg|utterance|turn|dialog|chat|conversation|speaker|sender|role)"
)
_PRODUCT_IDS = re.compile(r"^(product|item|app|asin|sku|商品|产品)(id|name|code)?$")
_WORDS = re.compile(r"[^!-~]|^[^\W\d_]+\W*$")
_FINDINGS = (
    {"conversation", "utterance", "aspect", "opinion", "sentiment"},
    {"sentence", "holder", "polarity", "context"},
)


class NoTextColumn(InputError):
    """The file is something else than posts, unless the user names the column."""


@dataclass
class Table:
    """Rows of one kind, and for each role the fields that may hold it, best first."""

    rows: Sequence[Fields]
    columns: dict[str, list[str]]

    @cached_property
    def header(self) -> list[str]:
        return list({key: None for row in self.rows for key in row})

    def find(self, path: str) -> str | None:
        """Return a field's name as the rows spell it, if any of them has it."""
        if path in self.header:
            return path
        nested = "." in path and path.partition(".")[0] in self.header
        if nested and any(reach(row, path, ABSENT) is not ABSENT for row in self.rows):
            return path
        return next((name for name in self.header if column_key(name) == column_key(path)), None)

    def source(self, row: Fields, role: str) -> str | None:
        """Return the first of a role's fields that is filled in a row."""
        paths = self.columns.get(role, ())
        return next((path for path in paths if reach(row, path) not in (None, "")), None)

    def value(self, row: Fields, role: str) -> Any:
        return reach(row, path) if (path := self.source(row, role)) else None

    def values(self, role: str) -> list[Any]:
        return [self.value(row, role) for row in self.rows]

    def key(self, role: str) -> str:
        return column_key(self.columns[role][0]) if self.columns.get(role) else ""

    def has(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(column_key(name)) for name in self.header)

    @cached_property
    def holds_reviews(self) -> bool:
        return self.has(_REVIEWS) and "parent" not in self.columns


def choose_layout(rows: Sequence[Fields]) -> Layout:
    table = Table(rows, {})
    usual = match_columns(table.header, {})
    links = (row.get(usual.get(role, "")) for row in rows for role in ("parent", "conversation"))
    if any(isinstance(link, str) and REDDIT_PREFIX.match(link) for link in links):
        return REDDIT
    for layout in LAYOUTS:
        if any(all(map(table.find, mark.split())) for mark in layout.marks):
            return layout
    ids = (row.get(usual.get("id", "")) for row in rows)
    return YOUTUBE if any(_YOUTUBE_REPLY.fullmatch(str(name)) for name in ids) else USUAL


def choose_columns(rows: Sequence[Fields], layout: Layout, named: Mapping[str, str]) -> Table:
    table = Table(rows, {})
    given = {role: path for role, name in named.items() if (path := table.find(name))}
    usual = match_columns([n for n in table.header if n not in layout.unused.split()], given)
    for role in NAMES:
        paths = layout.columns.get(role, "*").split()
        found = [usual.get(role) if path == "*" else table.find(path) for path in paths]
        if role in given:
            # The YouTube API nests a reply's fields less deeply than a comment's.
            found = [given[role], *(p for p in found if p and "." in p and "." in given[role])]
        if any(found) or (
            role == "parent" and role in layout.columns and paths and "*" not in paths
        ):
            table.columns[role] = list(dict.fromkeys(filter(None, found)))
    if "id" not in given:
        _settle_post_id(table)
    _settle_first_post(table)
    if (
        "text" in table.columns
        and "text" not in given
        and usual.get("text") in table.columns["text"]
    ):
        table.columns["text"] += _further_texts(table)
    _settle_titles(table, layout)
    return table


def _settle_first_post(table: Table) -> None:
    """Find the column in which each comment's row repeats the text of its thread's first post."""
    for name in filter(None, map(table.find, FIRST_POST_TEXTS.split())):
        pairs = zip(table.values("text"), (row.get(name) for row in table.rows), strict=True)
        if any(isinstance(first, str) and first not in str(own) for own, first in pairs if own):
            table.columns["first post"] = [name]
            return


def _further_texts(table: Table) -> list[str]:
    """Return the other columns that are named like a text and hold words."""
    taken = {name for names in table.columns.values() for name in names}
    further = []
    for name in table.header:
        if name not in taken and column_key(name) in NAMES["text"]:
            cells = [row[name] for row in table.rows if row.get(name)]
            if all(isinstance(cell, str) for cell in cells) and any(map(_WORDS.search, cells)):
                further.append(name)
    return further


def note_second_texts(table: Table, reading: Reading) -> None:
    """Say so where a row has two texts that differ, since a post has only one."""
    for name in table.columns.get("text", ())[1:]:
        if column_key(name) not in NAMES["text"] or name in table.columns.get("first post", ()):
            continue
        for row in table.rows:
            second, source = row.get(name), table.source(row, "text")
            if second and not _say_the_same(str(second), str(table.value(row, "text"))):
                reading.notes.append(
                    f"where a row has text in both {source!r} and {name!r}, only {source!r} was "
                    "read; --text_column names the one to read"
                )
                break


def _say_the_same(first: str, second: str) -> bool:
    """Tell whether one text is the other with its markup, or cut short."""
    shorter, longer = sorted((set(re.findall(r"\w+", t.lower())) for t in (first, second)), key=len)
    return 2 * len(shorter & longer) >= len(shorter)


def _settle_post_id(table: Table) -> None:
    """In a table of comments, ``post_id`` is not their own id but what they are comments on."""
    if table.key("id") != "postid" or "parent" in table.columns or "conversation" in table.columns:
        return
    ids = list(map(str, table.values("id")))
    texts = set(zip(ids, map(str, table.values("text")), strict=True))
    if table.key("text").startswith("comment") or len(texts) > len(set(ids)):
        table.columns["conversation"] = table.columns.pop("id")


def _settle_titles(table: Table, layout: Layout) -> None:
    """Tell a title that many rows share from the headline of each."""
    columns = table.columns
    if "title" in columns or not {"headline", "text"} <= columns.keys():
        return
    filled = [str(title) for title in table.values("headline") if title]
    repeated = len(filled) > 1 and 2 * len(set(filled)) <= len(filled)
    on_comments = table.key("text").startswith("comment") and len(filled) == len(table.rows)
    # A bare "title" that no two comments share is each one's own.
    on_comments &= (
        table.key("headline") not in ("title", "headline")
        or len(set(filled)) < len(filled)
        or bool(columns.keys() & {"conversation", "first post"})
    )
    own = "headline" in layout.columns or table.key("text") == "selftext"
    own |= table.columns.get("id") == table.columns.get("conversation", [])
    if not own and (repeated or (on_comments and not table.holds_reviews)):
        columns["title"] = columns.pop("headline")


def check_columns(
    tables: Sequence[Table], named: Mapping[str, str], one_of_many: bool, reading: Reading
) -> None:
    """Refuse a file without posts. Among many files, only one need have a column that was named."""
    header = list({name: None for table in tables for name in table.header})
    among = f"among {excerpt(header, LISTING)}"
    if "text" not in named and any(names <= set(map(column_key, header)) for names in _FINDINGS):
        raise NoTextColumn(
            f"{reading.path} is a table of findings, which lacks the threads; give the export "
            "that it came from, or findings saved as .jsonl"
        )
    for role, name in named.items():
        if any(table.find(name) for table in tables):
            reading.named_found.add(role)
        elif not one_of_many:
            raise InputError(
                f"{reading.path} has no column {name!r} {among}; name it with --{role}_column"
            )
    if not any("text" in table.columns or _lists_titles(table) for table in tables):
        raise NoTextColumn(f"{reading.path} has no text column {among}; name it with --text_column")


def check_named(named: Mapping[str, str], reading: Reading) -> None:
    for role, name in named.items():
        if role not in reading.named_found:
            raise InputError(f"{reading.path} has no column {name!r}; check --{role}_column")


def _lists_titles(table: Table) -> bool:
    """Tell first posts that are only titles from posts whose text column has an unknown name."""
    if "headline" not in table.columns or table.key("id").startswith("comment"):
        return False
    used = table.columns["headline"]
    others = (value for row in table.rows for key, value in row.items() if key not in used)
    return not any(isinstance(value, str) and PROSE.search(value) for value in others)


def is_chat(table: Table) -> bool:
    """Tell whether rows that name no parent are plainly the turns of a chat."""
    signs = sum(
        bool(CHAT_WORDS.match(table.key(role))) for role in ("text", "speaker", "conversation")
    )
    if signs > 1 and CHAT_WORDS.match(table.key("conversation")):
        # A support chat may well have a rating, a product or a subject.
        return True
    titled = table.columns.keys() & {"title", "headline"}
    if titled or any(map(table.has, (_REVIEWS, _COMMENTS, _PRODUCT_IDS))):
        return False
    speakers = [str(speaker) for speaker in table.values("speaker") if speaker is not None]
    if signs > 1 or not speakers:
        return signs > 1
    # In a chat the same few people speak again and again.
    share = len(set(speakers)) / len(speakers)
    return (share <= 0.7 or len(speakers) <= 10) if signs else share <= 0.5
