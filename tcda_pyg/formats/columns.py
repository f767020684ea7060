"""Finds the id, parent, speaker, text and conversation among an export's columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.posts import Post
from tcda_pyg.formats.reading import Reading, Record, excerpt

# The usual names of each column, best first, without case, spaces and punctuation.
_NAMES = {
    "text": "text fulltext body message content comment commenttext commentbody messagetext "
    "posttext postcontent postbody commentcontent messagecontent messagebody textoriginal "
    "textdisplay utterance tweet review reviewtext sentence post msg "
    "内容 评论内容 评论 正文 文本",
    "id": "id idstr commentid tweetid messageid utteranceid replyid statusid reviewid cid postid "
    "评论id 编号",
    "parent": "parent parentid replyto replytoid inreplyto inreplytoid parentcommentid "
    "parentpostid parentmessageid replytopostid replytocommentid replytomessageid "
    "inresponsetotweetid inreplytotweetid inreplytostatusidstr inreplytostatusid "
    "父评论id 父id 回复id",
    "speaker": "speaker author user username authorname screenname sender from by name nickname "
    "authordisplayname speakerid authorid userid role 用户 用户名 作者 昵称",
    "conversation": "conversationid conversation threadid thread linkid dialogueid dialogid "
    "discussionid topicid submissionid storyid videoid chatid root postid",
}
# Characters enough to show a wide export's whole header.
_LISTING = 1_000
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_WHOLE_FLOAT = re.compile(r"-?\d+[.,]0+")
_REDDIT_PREFIX = re.compile(r"^t[13]_")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def match_columns(header: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """Return the header's name for each role that it has. ``named`` overrides the usual names."""
    by_plain = {_plain(name): name for name in reversed(header)}
    columns = {
        role: name if name in header else by_plain[_plain(name)]
        for role, name in named.items()
        if _plain(name) in by_plain
    }
    for role, names in _NAMES.items():
        free = (
            by_plain[n]
            for n in names.split()
            if n in by_plain and by_plain[n] not in columns.values()
        )
        if role not in named and (name := next(free, None)):
            columns[role] = name
    return columns


def choose_columns(header: Sequence[str], named: Mapping[str, str], reading: Reading) -> None:
    if unknown := named.keys() - _NAMES.keys():
        raise InputError(f"{unknown.pop()!r} is not one of the columns {', '.join(_NAMES)}")
    columns = reading.columns = match_columns(header, named)
    for role in (*named, "text", *(["id"] if "parent" in columns else [])):
        if role not in columns:
            wanted = f"column {named[role]!r}" if role in named else f"{role} column"
            raise InputError(
                f"{reading.path} has no {wanted} among {excerpt(list(header), _LISTING)}; "
                f"name it with --{role}_column"
            )
    for role, name in columns.items():
        if role not in named and sum(_plain(other) == _plain(name) for other in header) > 1:
            raise InputError(f"{reading.path} has two columns named {name!r}; rename one")


def read_rows(rows: Sequence[Record], reading: Reading) -> list[Post]:
    """Make posts of rows, by ``reading.columns``. Without parents, each answers the one before."""
    columns = reading.columns
    ids, parents, speakers, conversations = (
        _labels([row.get(columns[role]) if role in columns else None for _, row in rows])
        for role in ("id", "parent", "speaker", "conversation")
    )
    if any(parent and _REDDIT_PREFIX.match(parent) for parent in parents):
        ids, parents, conversations = (
            [name and _REDDIT_PREFIX.sub("", name) for name in names]
            for names in (ids, parents, conversations)
        )
    if "id" not in columns:
        ids = [str(number) for number in range(1, len(rows) + 1)]
        if len(columns) == 1 < len(rows):
            reading.notes.append(
                "there is only a text column, so the rows are taken for the turns of one chat; "
                "if they are unrelated, predict with --separate_posts"
            )
    elif "parent" not in columns and len(rows) > 1:
        note = "there is no parent column, so each post is taken to answer the one before"
        if unused := [name for name in rows[0][1] if name not in columns.values()]:
            note += f"; if it is among {excerpt(unused, _LISTING)}, name it with --parent_column"
        reading.notes.append(note)

    posts = []
    latest: dict[str | None, str] = {}
    answered: dict[tuple[str | None, str], str | None] = {}
    for (place, row), name, parent, speaker, conversation in zip(
        rows, ids, parents, speakers, conversations, strict=True
    ):
        with reading.at(place):
            if name is None:
                raise InputError(f"the post has no id in {columns['id']!r}; give it one")
            for value in filter(None, (name, parent, conversation)):
                if _ROUNDED_NUMBER.fullmatch(value):
                    raise InputError(
                        f"the id {value} was saved as a rounded number, and has lost digits; "
                        "export the file again with the id columns as text (dtype=str in pandas)"
                    )
            if "parent" not in columns:
                parent = answered.setdefault((conversation, name), latest.get(conversation))
                latest[conversation] = name
            text = row.get(columns["text"])
            if isinstance(text, dict | list):
                raise InputError(f"{columns['text']!r} must be text, not {excerpt(text)}")
            meta = {key: value for key, value in row.items() if key not in columns.values()}
            speaker = None if speaker == "[deleted]" else speaker
            text = "" if text is None else str(text)
            posts.append(Post(place, name, parent, speaker, text, conversation, meta))
    return posts


def _labels(values: Iterable[Any]) -> list[str | None]:
    """Return a column of ids or names as strings, with ``None`` where it is empty."""
    labels = []
    for value in values:
        if isinstance(value, dict):
            value = next(
                (value[k] for k in ("username", "login", "name", "id") if k in value), value
            )
        labels.append(None if value is None else str(value).strip() or None)
    # pandas writes 1.0 for 1 in a column with gaps. Where there is also a 1.1, they are real ids.
    if all(
        _WHOLE_FLOAT.fullmatch(label) for label in labels if label and re.search(r"\d[.,]", label)
    ):
        return [re.sub(r"[.,]0+$", "", x) if x and _WHOLE_FLOAT.fullmatch(x) else x for x in labels]
    return labels
