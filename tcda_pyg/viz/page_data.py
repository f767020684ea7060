"""An analysis as the columns of numbers and text that the page's script reads."""

import json
from collections.abc import Hashable, Iterable
from typing import Any

import regex
from markupsafe import Markup

from tcda_pyg.analysis.aspects import OTHER
from tcda_pyg.analysis.columns import as_text
from tcda_pyg.analysis.posts import Post
from tcda_pyg.analysis.tables import ENOUGH_SPEAKERS, NO_PRODUCT, OVERALL, PERIODS, Analysis
from tcda_pyg.core.conversation import ROLES, SENTIMENTS
from tcda_pyg.core.dates import is_date_column
from tcda_pyg.core.languages import languages_of

_TWO_UNITS = regex.compile(r"[\U00010000-\U0010ffff]")
# A column with more values than this, most of them on one post alone, is of ids or links.
_MANY_VALUES = 30


def page_data(analysis: Analysis) -> dict[str, Any]:
    """Return each counted finding with its groups. The page only adds up those that pass."""
    place = {post: number for number, post in enumerate(analysis.posts)}
    threads, counted = analysis.threads, analysis.counted
    return {
        "labels": {"noProduct": NO_PRODUCT, "overall": OVERALL, "other": OTHER},
        "enoughSpeakers": ENOUGH_SPEAKERS,
        "periods": {name: days for name, (_, days) in PERIODS.items()},
        "threads": {
            "id": [thread.posts[0].conversation for thread in threads],
            "size": [len(thread.posts) for thread in threads],
            "lang": languages_of([thread.document for thread in threads]),
        },
        "posts": {
            "text": [None if post.placeholder else post.text for post in place],
            "speaker": [post.speaker for post in place],
            "parent": [place[post.parent] if post.parent else None for post in place],
            "day": [moment and moment.date().isoformat() for moment in analysis.dates.values()],
        },
        "findings": {
            "post": [place[own.finding.post] for own in counted],
            "sentiment": [SENTIMENTS.index(own.finding.sentiment) for own in counted],
            # In hundredths, so that the score that is shown is the score that is filtered.
            "score": [
                None if (s := own.finding.score) is None else round(100 * s) for own in counted
            ],
            "voice": [own.voice for own in counted],
            "quote": [
                [*_offsets(own.finding.post, *own.quote[:2]), *map(int, own.quote[2:])]
                for own in counted
            ],
            "marks": [
                [
                    [role, place[post], *_offsets(post, start, end)]
                    for role, name in enumerate(ROLES)
                    for post, start, end in getattr(own.finding, name)
                ]
                for own in counted
            ],
        },
        "groups": {
            name: _coded(analysis.findings[name].fillna(""))
            for name in ("product", "theme", "aspect", "target", "aspect_words")
        },
        "columns": _columns(analysis),
    }


def post_details(analysis: Analysis) -> dict[str, list[Any]]:
    """Return each post's other columns, which the page reads only once a thread is opened."""
    names: dict[str, int] = {}
    rows = [
        {
            names.setdefault(str(n), len(names)): text
            for n, v in meta.items()
            if (text := as_text(v))
        }
        for meta in (post.meta for post in analysis.posts)
    ]
    return {"names": list(names), "rows": rows}


def as_script(value: Any) -> Markup:
    """Return JSON that no text can break out of. Jinja's own would double the size of Chinese."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def _offsets(post: Post, *edges: int) -> list[int]:
    """Count as JavaScript does, in which an emoji is two characters."""
    if post.text.isascii():
        return list(edges)
    return [edge + len(_TWO_UNITS.findall(post.text, 0, edge)) for edge in edges]


def _coded(values: Iterable[Hashable]) -> dict[str, list[Any]]:
    codes: dict[Hashable, int] = {}
    rows = [codes.setdefault(value, len(codes)) for value in values]
    return {"values": list(codes), "rows": rows}


def _columns(analysis: Analysis) -> list[dict[str, Any]]:
    columns = []
    posts = len({own.finding.post for own in analysis.counted})
    for name in analysis.columns:
        if is_date_column(name):
            continue
        column = analysis.column(name).cat.remove_unused_categories().cat
        if 1 < len(column.categories) <= max(_MANY_VALUES, posts / 2):
            values, rows = column.categories.tolist(), column.codes.tolist()
            columns.append({"name": str(name), "values": values, "rows": rows})
    return columns
