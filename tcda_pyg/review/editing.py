"""A thread as the page gets it, and as the page gives it back."""

import hashlib
import json
from typing import Any

from tcda_pyg.core.conversation import Quadruple, Review
from tcda_pyg.core.corrections import made_in, overwrite_posts
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import split_words, word_window
from tcda_pyg.formats.native import quadruple_record, read_quadruple
from tcda_pyg.formats.reading import get
from tcda_pyg.review.labels import Conflict, Labels
from tcda_pyg.review.threads import Thread

_LISTS = ("counted", "rejected", "suggested")
_TITLE_CHARACTERS = 140


def thread_view(labels: Labels, number: int) -> dict[str, Any]:
    thread = _thread(labels, number)
    conversation = thread.conversation
    siblings = [other for other in labels.threads if other.conversation is conversation]
    shared = {
        post for other in siblings if other.done and other is not thread for post in other.posts
    }
    posts: dict[str | None, dict[str, Any]] = {}
    for post in map(conversation.__getitem__, thread.posts):
        # Under a gap in a long chain of replies, a post hangs from the first one.
        depth = posts[post.parent]["depth"] + 1 if post.parent in posts else int(bool(post.parent))
        posts[post.id] = {
            "id": post.id,
            "parent": post.parent,
            "speaker": post.speaker,
            "text": post.text,
            "words": split_words(post.text),
            "placeholder": post.placeholder,
            "depth": depth,
            "own": post.id in thread.own,
            "shared": post.id in shared,
        }
    return {
        "number": number,
        "conversation": conversation.id,
        "part": thread.part,
        "parts": len(siblings),
        "posts": list(posts.values()),
        "revision": _revision(thread),
        **_state(thread),
    }


def thread_summary(thread: Thread) -> dict[str, Any]:
    """Return what a list shows of a thread: above all, its first words that no other has."""
    posts = (thread.conversation[post] for post in thread.posts if post in thread.own)
    text = next((post.text for post in posts if post.text.strip() and not post.placeholder), "")
    _, end = word_window(text, 0, 0, _TITLE_CHARACTERS)
    title = text[:end] + ("…" if text[end:].strip() else "")
    return {"title": title, "posts": len(thread.own), "started": thread.started}


def change_thread(labels: Labels, number: int, record: Any) -> str:
    """Save a thread's findings and finished posts as the page has them, and return its revision."""
    thread = _thread(labels, number)
    if get(record, "revision", str) != _revision(thread):
        raise Conflict("This thread was changed elsewhere, perhaps in another tab")
    lists: dict[str, list[Quadruple]] = {name: [] for name in _LISTS}
    for item in get(record, "findings", list):
        finding = read_quadruple(item, thread.conversation)
        if (name := get(item, "list", str)) not in lists:
            raise InputError(f"a finding's list must be one of {', '.join(lists)}, not {name!r}")
        if finding.anchor.utterance not in thread.posts:
            raise InputError(f"{finding.anchor.text!r} is not in this thread")
        lists[name].append(finding)
    # An edit can make two findings the same, which then count once.
    counted, rejected, suggested = (tuple(dict.fromkeys(lists[name])) for name in _LISTS)
    done = frozenset(post for post in thread.posts if post in get(record, "done", list))
    review = Review(done, rejected, suggested)
    changed = overwrite_posts(thread.conversation, set(thread.posts), counted, review)
    labels.save({labels.place_of(thread): changed})
    return _revision(labels.threads[number])


def _thread(labels: Labels, number: int) -> Thread:
    if number >= len(labels.threads):
        raise InputError(
            f"there is no thread {number + 1}; {labels.path} has {len(labels.threads)}"
        )
    return labels.threads[number]


def _state(thread: Thread) -> dict[str, Any]:
    conversation = thread.conversation
    review = conversation.review or Review()
    lists = zip(_LISTS, (conversation.quadruples, review.rejected, review.suggested), strict=True)
    return {
        "done": [post for post in thread.posts if post in review.done],
        "findings": [
            quadruple_record(item) | {"list": name}
            for name, findings in lists
            for item in made_in(findings, thread.posts)
        ],
    }


def _revision(thread: Thread) -> str:
    """Identify a thread's state by its content, as threads share their first posts."""
    texts = [thread.conversation[post].text for post in thread.posts]
    return hashlib.sha256(json.dumps([thread.posts, texts, _state(thread)]).encode()).hexdigest()
