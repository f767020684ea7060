"""Finds the likeliest labels in which every arc that opens also closes.

A model chooses each word's label alone, and one unmatched bracket or bit can move many arcs.
"""

import heapq
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tcda_pyg.ssa import planes
from tcda_pyg.ssa.encodings import Encoding

_STEPS = {"bracket": planes.step_brackets, "4k": planes.step_four_bits, "6k": planes.step_six_bits}
_State = tuple[planes.Depths, ...]


def best_balanced(
    encoding: Encoding, options: Sequence[Sequence[tuple[float, str]]], beam: int = 16
) -> list[str]:
    """Choose one of each word's ``(log-probability, label)`` options, which come best first.

    Where the search finds no balanced sequence, each word keeps its best label.
    """
    greedy = [own[0][1] for own in options]
    if is_balanced(encoding, greedy):
        return greedy
    closed = _closed(encoding)
    # What may follow depends on the depths alone, so one path to each is enough.
    paths: dict[_State, tuple[float, tuple[str, ...]]] = {closed: (0.0, ())}
    for own in options:
        longer: dict[_State, tuple[float, tuple[str, ...]]] = {}
        for state, (total, labels) in heapq.nlargest(beam, paths.items(), key=lambda x: x[1][0]):
            for score, label in own:
                after = _step(encoding, state, label)
                if after and (after not in longer or longer[after][0] < total + score):
                    longer[after] = total + score, (*labels, label)
        paths = longer
    return list(paths[closed][1]) if closed in paths else greedy


def is_balanced(encoding: Encoding, labels: Iterable[str]) -> bool:
    if encoding.scheme not in _STEPS:
        return True
    state: _State | None = _closed(encoding)
    for label in labels:
        state = state and _step(encoding, state, label)
    return state == _closed(encoding)


def _closed(encoding: Encoding) -> _State:
    return ((0, 0),) * encoding.planes


@lru_cache(maxsize=1 << 16)
def _step(encoding: Encoding, state: _State, label: str) -> _State | None:
    parts = encoding.split(label, "bit")
    size = len(parts) // encoding.planes
    after = []
    for plane, depths in enumerate(state):
        own = _STEPS[encoding.scheme](depths, parts[plane * size : (plane + 1) * size])
        if own is None:
            return None
        after.append(own)
    return tuple(after)
