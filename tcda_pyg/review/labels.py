"""The labels file: every conversation under review, saved whole at each change."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from tcda_pyg.core.answers import without_repeats
from tcda_pyg.core.conversation import Conversation, Quadruple, Review
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.read import read_conversations
from tcda_pyg.formats.write import document_line, open_output
from tcda_pyg.review.threads import Thread, threads_of

# The least score of a finding that is offered although it falls short of the threshold.
LEAST_SUGGESTED = 0.15


class Conflict(Exception):
    """A change was made to what has since been changed elsewhere."""


class Labels:
    """The file's conversations and their threads. A change that was not saved did not happen."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.conversations: list[Conversation] = []
        self.threads: list[Thread] = []
        # Kept for each conversation, so that a change to one need not encode and cut them all.
        self._lines: list[str] = []
        self._parts: list[list[Thread]] = []
        self._stamp: object = None
        self.refresh()

    def refresh(self) -> None:
        """Read the file again if another program has written it, so as not to undo its work."""
        if (stamp := self._current_stamp()) not in (None, self._stamp):
            self.conversations = read_conversations(self.path)
            self._lines = list(map(document_line, self.conversations))
            self._parts = list(map(threads_of, self.conversations))
            self.threads, self._stamp = list(chain(*self._parts)), stamp

    def save(self, changed: Mapping[int, Conversation], new: Sequence[Conversation] = ()) -> None:
        """Replace the conversations at these places, and add new ones at the end."""
        conversations, lines, parts = self.conversations[:], self._lines[:], self._parts[:]
        for place, item in chain(changed.items(), enumerate(new, len(conversations))):
            at = slice(place, place + 1)
            conversations[at], lines[at], parts[at] = (
                [item],
                [document_line(item)],
                [threads_of(item)],
            )
        with open_output(self.path) as stream:
            stream.writelines(lines)
        self.conversations, self._lines, self._parts = conversations, lines, parts
        self.threads, self._stamp = list(chain(*parts)), self._current_stamp()

    def place_of(self, thread: Thread) -> int:
        return next(n for n, own in enumerate(self.conversations) if own is thread.conversation)

    def _current_stamp(self) -> object:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """Keep a second ``tcda review`` off the file. The system lifts the lock of a killed one."""
    path = path.resolve()
    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another `tcda review` has {path} open; use the address that it printed, or stop it"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; name other --labels") from None
    try:
        yield
    finally:
        lock.release()


def for_review(found: Conversation, threshold: float = 0.0) -> Conversation:
    """Count the findings that reach the threshold, and suggest the best for each other opinion."""
    if found.review:
        return found
    scored = [item for item in found.quadruples if item.score is not None]
    once = set(without_repeats(replace(found, quadruples=tuple(scored))).quadruples)
    counted = [
        item
        for item in found.quadruples
        if item.score is None or (item in once and item.score >= threshold)
    ]
    covered = {place for item in counted for place in _characters(item)}
    suggested = []
    for item in sorted(scored, key=lambda item: -(item.score or 0)):
        if item.opinion and covered.isdisjoint(_characters(item)):
            suggested.append(item)
            covered.update(_characters(item))
    return replace(found, quadruples=tuple(counted), review=Review(suggested=tuple(suggested)))


def _characters(finding: Quadruple) -> list[tuple[str, int]]:
    span = finding.anchor
    return [(span.utterance, place) for place in range(span.start, span.end)]
