"""Divides the finished threads into those to learn from and those to judge by."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.corrections import excerpt, made_in
from tcda_pyg.core.errors import InputError
from tcda_pyg.review.threads import Thread

FEWEST_THREADS = 10
ADVISED_THREADS = 30
_HELD_OUT_SHARE = 0.2


class Division(NamedTuple):
    """``held_out`` only compares two models."""

    train: list[Thread]
    held_out: list[Thread]


def divide(threads: Sequence[Thread], seen: Set[str], seed: int = 0) -> Division:
    """Hold out only threads that no model under comparison has ``seen``, by ``post_key``."""
    if len(threads) < FEWEST_THREADS:
        raise InputError(
            f"retraining needs {FEWEST_THREADS} finished threads, and there are {len(threads)}"
        )

    def place(thread: Thread) -> tuple[bool, str]:
        empty = not made_in(thread.conversation.quadruples, thread.own)
        return empty, _digest(seed, thread.conversation.id, thread.part)

    ordered = sorted(threads, key=place)
    unseen = [thread for thread in ordered if _is_new(thread, seen)]
    held_out = _spread(unseen, round(len(threads) * _HELD_OUT_SHARE))
    division = Division([thread for thread in ordered if thread not in held_out], held_out)
    if any(all(place(thread)[0] for thread in share) for share in division):
        raise InputError(
            "too few of the finished threads are new and hold a finding, to learn from some and "
            "test on others; finish more threads"
        )
    return division


def documents_of(threads: Iterable[Thread]) -> list[Conversation]:
    """Join the threads of each conversation, so that the posts which they share come once."""
    posts: defaultdict[int, set[str]] = defaultdict(set)
    conversations = {}
    for thread in threads:
        conversations[id(thread.conversation)] = thread.conversation
        posts[id(thread.conversation)].update(thread.posts)
    excerpts = (excerpt(conversations[key], own) for key, own in posts.items())
    return [
        replace(item, utterances=tuple(replace(post, meta={}) for post in item.utterances))
        for item in excerpts
    ]


def post_key(conversation: Conversation, post: str) -> str:
    """Identify a post by its text, so that one which is copied or repeated is not new."""
    return _digest(conversation[post].text)


def unseen_findings(conversation: Conversation, seen: Set[str]) -> Conversation:
    """Leave out the findings in posts that a model learned from, such as a shared first post."""
    new = {post for post in conversation.index if post_key(conversation, post) not in seen}
    return replace(conversation, quadruples=made_in(conversation.quadruples, new))


def _is_new(thread: Thread, seen: Set[str]) -> bool:
    known = sum(post_key(thread.conversation, post) in seen for post in thread.own)
    return known <= len(thread.own) / 2


def _spread(threads: Sequence[Thread], count: int) -> list[Thread]:
    """Pick at even steps, so that threads with and without findings keep their shares."""
    count = min(count, len(threads))
    return [threads[step * len(threads) // count] for step in range(count)]


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
