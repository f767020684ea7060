"""Assembles the posts of an export, in any order and with gaps, into conversations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tcda_pyg.core.conversation import Conversation, Utterance
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.trees import preorder
from tcda_pyg.formats.reading import Reading

# What exports write for "no parent", unless a post really has that id.
_NO_PARENT = frozenset({"0", "-1", "-", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "\\n"})


@dataclass(frozen=True)
class Post:
    place: str = field(compare=False)
    id: str
    parent: str | None
    speaker: str | None
    text: str
    conversation: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)


def join_title(title: str, body: str) -> str:
    return body if body.startswith(title) else "\n".join(filter(None, (title, body)))


def assemble(posts: Iterable[Post], reading: Reading) -> None:
    """Add a conversation for each conversation id, or else for each connected set of posts."""
    posts = list(posts)
    named = _inherit_conversations(posts)
    for name, members in _groups(named).items():
        for group in [members] if name is not None else _connected(members):
            with reading.at(group[0].place):
                reading.add(_conversation(name, _without_repeats(group, reading), reading))


def _groups(posts: Iterable[Post]) -> dict[str | None, list[Post]]:
    groups: dict[str | None, list[Post]] = {}
    for post in posts:
        groups.setdefault(post.conversation, []).append(post)
    return groups


def _inherit_conversations(posts: list[Post]) -> list[Post]:
    """Fill in a conversation id that only some posts of a tree carry."""
    if len({post.conversation is None for post in posts}) < 2:
        return posts
    inherited: dict[str, str | None] = {}
    for group in _connected(posts):
        if len(names := {post.conversation for post in group} - {None}) == 1:
            inherited |= dict.fromkeys((post.id for post in group), names.pop())
    return [replace(p, conversation=p.conversation or inherited.get(p.id)) for p in posts]


def _connected(posts: list[Post]) -> list[list[Post]]:
    leaders = {post.id: post.id for post in posts}

    def leader(name: str) -> str:
        while leaders[name] != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    for post in posts:
        if post.parent in leaders:
            leaders[leader(post.id)] = leader(post.parent)
    groups: dict[str, list[Post]] = {}
    for post in posts:
        groups.setdefault(leader(post.id), []).append(post)
    return list(groups.values())


def _without_repeats(posts: list[Post], reading: Reading) -> dict[str, Post]:
    unique: dict[str, Post] = {}
    for post in posts:
        first = unique.setdefault(post.id, post)
        if first != post:
            raise InputError(
                f"the id {post.id!r} stands for different posts, at {first.place} and "
                f"{post.place}; give each post its own id"
            )
        if first is not post:
            reading.repairs["exact repeats dropped"] += 1
    return unique


def _conversation(name: str | None, posts: dict[str, Post], reading: Reading) -> Conversation:
    def starts_thread(post: Post) -> bool:
        marked = (
            post.parent not in posts
            and post.parent != name
            and str(post.parent).lower() in _NO_PARENT
        )
        return marked or post.parent in (None, post.id)

    roots = [post.id for post in posts.values() if starts_thread(post)]
    absent = {post.parent for post in posts.values() if not starts_thread(post)} - posts.keys()
    utterances = []
    foster = None
    if name is not None and absent:
        if name in roots:
            foster = name
        elif len(roots) == 1 and name not in absent:
            foster = roots[0]
        else:
            foster = f"{name} (absent)" if name in posts else name
            utterances.append(Utterance(foster, None, None, "", placeholder=True))
            reading.repairs["absent first posts stood in for by an empty one"] += 1

    for post in posts.values():
        parent, meta = None if starts_thread(post) else post.parent, post.meta
        if parent in absent and parent != foster:
            repair = "hung under the first post" if foster else "made the start of a conversation"
            reading.repairs[f"replies to an absent post {repair}"] += 1
            parent, meta = foster, {**meta, "absent_parent": parent}
        utterances.append(Utterance(post.id, parent, post.speaker or None, post.text, meta))

    first = next((u for u in utterances if u.parent is None), utterances[0])
    conversation = Conversation(name or first.id, tuple(utterances))
    if all(parent < index for index, parent in enumerate(conversation.parents)):
        return conversation
    return replace(
        conversation, utterances=tuple(utterances[i] for i in preorder(conversation.parents))
    )
