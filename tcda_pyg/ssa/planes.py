"""Splits arcs into planes, which two stacks can rebuild, and encodes each plane."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

Pair = tuple[int, int]
# A token's label in one plane, as its parts: four runs of one bracket each, or its bits.
Parts = Sequence[str]
BRACKETS = "\\></"
# What is still open in a plane after a token: on the stack of leftward and of rightward arcs.
Depths = tuple[int, int]


def _cross(first: Pair, second: Pair) -> bool:
    (a, b), (c, d) = sorted([sorted(first), sorted(second)])
    return _rightward(first) == _rightward(second) and a < c < b < d


def _rightward(arc: Pair) -> bool:
    return arc[0] < arc[1]


def _assign(arcs: Iterable[Pair], conflict: Callable[[Pair, Pair], bool]) -> list[list[Pair]]:
    planes: list[list[Pair]] = []
    for arc in arcs:
        free = (plane for plane in planes if not any(conflict(arc, other) for other in plane))
        if (plane := next(free, None)) is None:
            planes.append([arc])
        else:
            plane.append(arc)
    return planes


def bracket_planes(arcs: Iterable[Pair]) -> list[list[Pair]]:
    return sorted(_assign(sorted(arcs, key=lambda arc: arc[::-1]), _cross), key=len, reverse=True)


def bit_planes(arcs: Iterable[Pair], one_head: bool) -> list[list[Pair]]:
    """A plane gives a token one head on each side, or with ``one_head`` one in all."""

    def conflict(first: Pair, second: Pair) -> bool:
        rivals = first[1] == second[1] and (one_head or _rightward(first) == _rightward(second))
        return rivals or _cross(first, second)

    planes = _assign(sorted(arcs, key=lambda arc: (min(arc), max(arc), arc[1])), conflict)
    return planes[:1] + sorted(planes[1:], key=len, reverse=True)


def encode_brackets(plane: Sequence[Pair], length: int) -> list[Parts]:
    counts: Counter[tuple[int, str]] = Counter()
    for head, dependent in plane:
        on_head, on_dependent = "/>" if head < dependent else "\\<"
        counts.update([(head, on_head), (dependent, on_dependent)])
    return [[mark * counts[token, mark] for mark in BRACKETS] for token in range(1, length + 1)]


def decode_brackets(labels: Sequence[Parts]) -> set[Pair]:
    arcs = set()
    left: list[int] = []
    right = [0]
    for token, (closes_left, closes_right, opens_left, opens_right) in enumerate(labels, 1):
        arcs |= {(token, left.pop()) for _ in closes_left[: len(left)]}
        arcs |= {(right.pop() if len(right) > 1 else 0, token) for _ in closes_right}
        left += [token] * len(opens_left)
        right += [token] * len(opens_right)
    return arcs


def step_brackets(depths: Depths, label: Parts) -> Depths | None:
    """Return the depths after a label, or None if it closes what was never opened."""
    left, right = depths
    closes_left, closes_right, opens_left, opens_right = map(len, label)
    # The root has no bracket, and gives a token one arc at most.
    if closes_left > left or closes_right > right + 1:
        return None
    return left - closes_left + opens_left, max(0, right - closes_right) + opens_right


def encode_six_bits(plane: Sequence[Pair], length: int) -> list[Parts]:
    right_head = {dependent: head for head, dependent in plane if head > dependent}
    left_head = {dependent: head for head, dependent in plane if head < dependent}
    leftmost = {head: token for token, head in sorted(right_head.items(), reverse=True)}
    rightmost = {head: token for token, head in sorted(left_head.items())}
    bits = (
        right_head,
        left_head,
        set(leftmost.values()),
        set(rightmost.values()),
        leftmost,
        rightmost,
    )
    return [["01"[token in bit] for bit in bits] for token in range(1, length + 1)]


def decode_six_bits(labels: Sequence[Parts]) -> set[Pair]:
    arcs = set()
    left: list[tuple[int, bool]] = []
    right = [0]
    for token, label in enumerate(labels, 1):
        head_right, head_left, leftmost, rightmost, has_left, has_right = (b == "1" for b in label)
        if head_left:
            arcs.add((right.pop() if rightmost and len(right) > 1 else right[-1], token))
        done = not has_left
        while left and not done:
            dependent, done = left.pop()
            arcs.add((token, dependent))
        if has_right:
            right.append(token)
        if head_right:
            left.append((token, leftmost))
    return arcs


def step_six_bits(depths: Depths, label: Parts) -> Depths | None:
    """Like :func:`step_brackets`. The dependents that wait for one head count once."""
    left, right = depths
    head_right, head_left, leftmost, rightmost, has_left, has_right = (b == "1" for b in label)
    left -= has_left
    if left < (head_right and not leftmost):
        return None
    return left + (head_right and leftmost), max(0, right - (head_left and rightmost)) + has_right


def with_fillers(plane: Sequence[Pair], length: int) -> list[Pair]:
    """Hang each headless token under the one before it."""
    attached = {dependent for _, dependent in plane}
    return [
        *plane,
        *((token - 1, token) for token in range(1, length + 1) if token not in attached),
    ]


def encode_four_bits(plane: Sequence[Pair], length: int) -> list[Parts]:
    six = encode_six_bits(with_fillers(plane, length), length)
    return [[bits[1], max(bits[2], bits[3]), bits[4], bits[5]] for bits in six]


def decode_four_bits(labels: Sequence[Parts]) -> set[Pair]:
    return decode_six_bits([_as_six_bits(label) for label in labels])


def step_four_bits(depths: Depths, label: Parts) -> Depths | None:
    return step_six_bits(depths, _as_six_bits(label))


def _as_six_bits(label: Parts) -> Parts:
    left, outer, *dependents = label
    return ["10"[left == "1"], left, outer, outer, *dependents]
