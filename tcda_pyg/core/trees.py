"""Reply trees as lists of parent indices, where a root's parent is -1."""

from collections.abc import Hashable, Sequence


def find_cycle(parents: Sequence[int]) -> list[int]:
    """Return the nodes of one cycle, or an empty list for a forest."""
    visited_from = [-1] * len(parents)
    for start in range(len(parents)):
        node, path = start, []
        while node >= 0 and visited_from[node] < 0:
            visited_from[node] = start
            path.append(node)
            node = parents[node]
        if node >= 0 and visited_from[node] == start:
            return path[path.index(node) :]
    return []


def preorder(parents: Sequence[int]) -> list[int]:
    """Return the nodes depth first: each before its replies, siblings in their given order."""
    replies: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents):
        if not -1 <= parent < len(parents):
            raise ValueError(f"node {node} has parent {parent}, which does not exist")
        replies[parent].append(node)
    order, stack = [], replies[-1][::-1]
    while stack:
        order.append(stack.pop())
        stack.extend(reversed(replies[order[-1]]))
    if len(order) < len(parents):
        raise ValueError(f"the replies form a cycle: {find_cycle(parents)}")
    return order


def thread_offsets(parents: Sequence[int], lengths: Sequence[int]) -> list[int]:
    """Return how many tokens precede each utterance on its path from the root."""
    offsets = [0] * len(parents)
    for node in preorder(parents):
        if (parent := parents[node]) >= 0:
            offsets[node] = offsets[parent] + lengths[parent]
    return offsets


def depths(parents: Sequence[int]) -> list[int]:
    """Return each node's number of ancestors."""
    return thread_offsets(parents, [1] * len(parents))


def subtree_intervals(parents: Sequence[int]) -> list[tuple[int, int]]:
    """Return the first and last depth-first rank in each node's subtree.

    Two nodes share a thread exactly when their intervals intersect.
    """
    order = preorder(parents)
    sizes = [1] * len(parents)
    for node in reversed(order):
        if parents[node] >= 0:
            sizes[parents[node]] += sizes[node]
    ranks = {node: rank for rank, node in enumerate(order)}
    return [(ranks[node], ranks[node] + size - 1) for node, size in enumerate(sizes)]


def threads(parents: Sequence[int]) -> list[list[int]]:
    """Return the path from the root to each leaf."""
    paths = []
    for leaf in sorted(set(range(len(parents))) - set(parents)):
        path = [leaf]
        while parents[path[-1]] >= 0:
            path.append(parents[path[-1]])
        paths.append(path[::-1])
    return paths


def tree_distance(parents: Sequence[int], depth: Sequence[int], first: int, second: int) -> int:
    """Return the number of reply links between two nodes. Roots count as siblings."""
    steps = 0
    while first != second:
        if second < 0 or (first >= 0 and depth[first] >= depth[second]):
            first = parents[first]
        else:
            second = parents[second]
        steps += 1
    return steps


def number_speakers(speakers: Sequence[Hashable]) -> list[int]:
    """Number speakers by first appearance. Each unknown one (``None``) gets a number of its own."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(object() if s is None else s, len(numbers)) for s in speakers]
