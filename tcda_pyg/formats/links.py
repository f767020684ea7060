"""Settles which post answers which, where an export does not simply give the parent's id."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from tcda_pyg.core.words import column_key
from tcda_pyg.formats.columns import CHAT_WORDS, LISTING, REDDIT_PREFIX, Table, is_chat
from tcda_pyg.formats.layouts import REDDIT, Layout
from tcda_pyg.formats.post import Post, join_title
from tcda_pyg.formats.reading import Reading, excerpt


def link(
    posts: list[Post], layout: Layout, unlinked: Table | None, chat: bool | None, reading: Reading
) -> list[Post]:
    """Return the posts with their parents' ids. ``unlinked`` is their table, if it names none."""
    if layout.parent_names:
        posts = _by_position(posts, layout.parent_names)
    if layout is REDDIT:
        posts = _without_prefixes(posts)
    chat = layout.chat if chat is None else chat
    if chat is None and unlinked and len(posts) > 1:
        if outlined := _by_depth(posts, unlinked):
            reading.notes.append("there is no parent column, so replies were told by their depth")
            return outlined
        chat = _guess_chat(unlinked, posts, reading)
    return _chained(posts) if chat else posts


def _by_depth(posts: list[Post], table: Table) -> list[Post] | None:
    """Link posts that are listed as a page shows them: each under the last that is less deep."""
    column = next((n for n in table.header if column_key(n) in ("depth", "threadlevel")), None)
    cells = [str(post.meta.get(column or "")) for post in posts]
    if not all(map(str.isdecimal, cells)):
        return None
    depths = list(map(int, cells))
    steps = [after - before for before, after in pairwise(depths)]
    # A listing level by level goes back only to the top, and does not tell the parents.
    if max(steps) != 1 or not any(
        steps[i] < 0 < after - depths[0] for i, after in enumerate(depths[1:])
    ):
        return None
    path: list[str] = []
    linked = []
    for post, depth in zip(posts, depths, strict=True):
        del path[max(depth - depths[0], 0) :]
        linked.append(replace(post, parent=path[-1] if path else None))
        path.append(post.id)
    return linked


def _by_position(posts: list[Post], key: str) -> list[Post]:
    """Link posts that name their parent by its number in the topic. The first bears the title."""
    ids = {(post.conversation, str(post.meta.get(key))): post.id for post in posts}
    linked = []
    for post in posts:
        parent = ids.get((post.conversation, str(post.parent)), f"post {post.parent}")
        if parent == post.id:
            post = replace(post, text=join_title(post.title or "", post.text), opens=True)
        linked.append(replace(post, parent=parent))
    return linked


def _without_prefixes(posts: list[Post]) -> list[Post]:
    """Drop Reddit's t1_ and t3_, but from a comment that happens to have its submission's id."""

    def bare(name: str | None) -> Any:
        return name and REDDIT_PREFIX.sub("", name)

    def clashes(post: Post) -> bool:
        return bool(post.parent) and bare(post.id) == bare(post.conversation)

    kept = {f"t1_{bare(post.id)}" for post in posts if clashes(post)}
    return [
        replace(
            post,
            id=f"t1_{bare(post.id)}" if clashes(post) else bare(post.id),
            parent=post.parent if post.parent in kept else bare(post.parent),
            conversation=bare(post.conversation),
        )
        for post in posts
    ]


def _guess_chat(table: Table, posts: list[Post], reading: Reading) -> bool:
    if all(post.opens for post in posts):
        return False
    chat = is_chat(table)
    used = {name for names in table.columns.values() for name in names}
    unused = [] if table.holds_reviews else [name for name in table.header if name not in used]
    note = "there is no parent column, so " + (
        "each post is taken to answer the one before (--separate_posts reads each alone)"
        if chat
        else "no post is taken to answer another, much as with --separate_posts (--chat reads "
        "them as the turns of a chat)"
    )
    if unused:
        note += f"; if it is among {excerpt(unused, LISTING)}, name it with --parent_column"
        note += " and the id with --id_column" * ("id" not in table.columns)
    if unused or not (chat and table.has(CHAT_WORDS)):
        reading.notes.append(note)
    return chat


def _chained(posts: list[Post]) -> list[Post]:
    """Let each post that names no parent answer the one before it."""
    latest: dict[object, str] = {}
    answered: dict[object, str | None] = {}
    chained = []
    for post in posts:
        chat = post.scope, post.conversation
        if (chat, post.id) not in answered:
            answered[chat, post.id], latest[chat] = latest.get(chat), post.id
        chained.append(replace(post, parent=post.parent or answered[chat, post.id]))
    return chained
