"""Cuts conversations into threads that can be read at one sitting, and puts those in order."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tcda_pyg.core.conversation import Conversation, Quadruple, Review
from tcda_pyg.core.corrections import corrected_posts
from tcda_pyg.core.trees import depths, preorder

MOST_POSTS = 12
# In UTF-8, which weighs a Chinese character about as its meaning would weigh in English.
MOST_BYTES = 3_000
# As many as the model reads a post with.
_ANCESTORS = 3


@dataclass(frozen=True, eq=False)
class Thread:
    """A part of a conversation. Each post is ``own`` to one thread.

    Attributes:
        posts: The ids of its own posts and of those that they answer, each before its replies.
        part: Its number within the conversation, from 1.
        doubt: The model's uncertainty about its findings, in bits.
        started: Whether one of its own posts has been corrected, but is not done.
    """

    conversation: Conversation
    posts: tuple[str, ...]
    own: frozenset[str]
    part: int
    doubt: float
    started: bool

    @cached_property
    def done(self) -> bool:
        return (self.conversation.review or Review()).done.issuperset(self.posts)


def threads_of(conversation: Conversation) -> list[Thread]:
    review = conversation.review or Review()
    begun = corrected_posts(conversation) - review.done
    doubt: defaultdict[str, float] = defaultdict(float)
    for item in (*conversation.quadruples, *review.suggested):
        doubt[item.anchor.utterance] += _entropy(item)
    ids = [post.id for post in conversation.utterances]
    threads = []
    for part, (own_places, places) in enumerate(_cut(conversation), 1):
        own, posts = frozenset(ids[i] for i in own_places), tuple(ids[i] for i in places)
        total = math.fsum(doubt[post] for post in own)
        threads.append(Thread(conversation, posts, own, part, total, not begun.isdisjoint(own)))
    return threads


def most_instructive_first(threads: Sequence[Thread]) -> list[int]:
    """Order the unfinished threads: those begun, and then those of which the model is least sure.

    Each further thread of one conversation counts for less, as it is about the same things.
    """
    taken = Counter(id(thread.conversation) for thread in threads if thread.done)
    worth = {}
    for number, thread in sorted(enumerate(threads), key=lambda pair: -pair[1].doubt):
        if not thread.done:
            taken[id(thread.conversation)] += 1
            worth[number] = thread.started, thread.doubt / math.sqrt(taken[id(thread.conversation)])
    return sorted(worth, key=worth.__getitem__, reverse=True)


def _entropy(finding: Quadruple) -> float:
    p = finding.score
    return -p * math.log2(p) - (1 - p) * math.log2(1 - p) if p and 0 < p < 1 else 0.0


def _cut(conversation: Conversation) -> Iterator[tuple[list[int], list[int]]]:
    """Yield each thread's own posts, and those together with the posts that they answer."""
    parents = conversation.parents
    order = preorder(parents)
    rank = {post: place for place, post in enumerate(order)}
    roots: dict[int, int] = {}
    for post in order:
        roots[post] = roots.get(parents[post], post)
    for own in _runs(conversation, order):
        shown, above = {*own, *(roots[post] for post in own)}, set(own)
        for _ in range(_ANCESTORS):
            above = {parents[post] for post in above} - {-1}
            shown |= above
        yield own, sorted(shown, key=rank.__getitem__)


def _runs(conversation: Conversation, order: list[int]) -> Iterator[list[int]]:
    """Divide the posts into runs, and keep a comment with its replies where they fit in one."""
    depth = depths(conversation.parents)
    sizes = [len(post.text.encode(errors="replace")) for post in conversation.utterances]

    def fits(posts: list[int]) -> bool:
        return len(posts) <= MOST_POSTS and sum(sizes[post] for post in posts) <= MOST_BYTES

    branches: list[list[int]] = []
    for post in order:
        if depth[post] <= 1 or not fits([*branches[-1], post]):
            branches.append([])
        branches[-1].append(post)
    run = branches[0]
    for branch in branches[1:]:
        # A first post is shown with every thread, and needs none for itself.
        if fits(run + branch) or (len(run) == 1 and depth[run[0]] == 0 < depth[branch[0]]):
            run += branch
        else:
            yield run
            run = branch
    yield run
