"""The TC-DAG, and the graphs that the paper compares it with."""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor

from tcda_pyg.core.trees import number_speakers, preorder

RELATIONS = ("other_speaker", "same_speaker")


def tc_dag(
    parents: Sequence[int] | Tensor,
    speakers: Sequence[Hashable] | Tensor,
    window: int = 3,
    *,
    look_back: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Build the thread-constrained DAG of a reply tree.

    Each utterance gets an edge from its ancestors, nearest first, up to and including the
    ``window``-th by its own speaker, or else the root.

    Args:
        parents: Each utterance's parent index, or -1 for a root. Any order will do.
        speakers: Each utterance's speaker. ``None`` is unknown, and the same as no other.
        window: The number of same-speaker ancestors after which the walk stops.
        look_back: The most ancestors to walk. A walk that it cuts short jumps to the root. This
            keeps the graph linear in size on a long chain of different speakers.

    Returns:
        ``edge_index`` ``[2, edges]``, sorted by source and then target, and ``edge_type``
        ``[edges]``, which is 1 where the two speakers are the same.
    """
    parents = parents.tolist() if isinstance(parents, Tensor) else list(parents)
    who = number_speakers(speakers.tolist() if isinstance(speakers, Tensor) else list(speakers))
    if len(parents) != len(who):
        raise ValueError(f"got {len(parents)} parents but {len(who)} speakers")
    if window < 1 or (look_back is not None and look_back < 1):
        raise ValueError(f"window and look_back must be at least 1, not {window} and {look_back}")

    roots = list(range(len(parents)))
    edges = []
    for node in preorder(parents):
        ancestor, own, steps = parents[node], 0, 0
        if ancestor >= 0:
            roots[node] = roots[ancestor]
        while ancestor >= 0 and own < window:
            if steps == look_back:
                ancestor = roots[node]
            same = who[ancestor] == who[node]
            edges.append((ancestor, node, int(same)))
            ancestor, own, steps = parents[ancestor], own + same, steps + 1
    table = torch.tensor(sorted(edges), dtype=torch.long).view(-1, 3).T.contiguous()
    return table[:2], table[2]


def plain_dag(
    speakers: Sequence[Hashable], window: int = 3, *, look_back: int | None = None
) -> tuple[Tensor, Tensor]:
    """Build the DAG whose window walks all earlier utterances, whatever their thread."""
    return tc_dag(range(-1, len(speakers) - 1), speakers, window, look_back=look_back)


def reply_edges(parents: Sequence[int]) -> Tensor:
    """Return an edge from each reply to its parent."""
    return edge_tensor([(node, parent) for node, parent in enumerate(parents) if parent >= 0])


def edge_tensor(pairs: Sequence[tuple[int, int]]) -> Tensor:
    """Return pairs as an ``edge_index``, which is ``[2, 0]`` where there are none."""
    return torch.tensor(pairs, dtype=torch.long).view(-1, 2).T.contiguous()
