"""The order in which a DAG's nodes can be updated, a whole level at a time."""

from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

# A wider level outgrows the processor's cache, and is faster in parts.
_CPU_LEVEL_NODES = 1024


def topological_levels(edge_index: Tensor, num_nodes: int) -> Tensor:
    """Return, for each node, the number of edges on the longest path that ends in it.

    Raises:
        ValueError: If the graph has a cycle. The message names nodes on it.
    """
    _check_edges(edge_index, num_nodes)
    # Kahn's algorithm on flat lists: graphlib's object for each node is slow on large graphs.
    source, order = edge_index[0].sort()
    successors = edge_index[1][order].tolist()
    bounds = [0, *source.bincount(minlength=num_nodes).cumsum(0).tolist()]
    waiting = edge_index[1].bincount(minlength=num_nodes).tolist()
    ready, levels = [node for node, count in enumerate(waiting) if not count], [0] * num_nodes
    for node in ready:
        for successor in successors[bounds[node] : bounds[node + 1]]:
            waiting[successor] -= 1
            if not waiting[successor]:
                levels[successor] = levels[node] + 1
                ready.append(successor)
    if len(ready) < num_nodes:
        _name_cycle(edge_index)
    return torch.tensor(levels, dtype=torch.long, device=edge_index.device)


def _name_cycle(edge_index: Tensor) -> None:
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for source, target in zip(*edge_index.tolist(), strict=True):
        sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        path = " -> ".join(map(str, cycle[:20])) + (" -> ..." if len(cycle) > 20 else "")
        raise ValueError(f"the graph must be acyclic, but has the cycle {path}") from None


def _check_edges(edge_index: Tensor, num_nodes: int) -> None:
    if edge_index.dim() != 2 or edge_index.size(0) != 2:
        raise ValueError(f"edge_index must have shape [2, edges], not {list(edge_index.shape)}")
    if edge_index.numel() and not 0 <= edge_index.min() <= edge_index.max() < num_nodes:
        raise ValueError(
            f"edge_index spans nodes {int(edge_index.min())} to {int(edge_index.max())}, "
            f"but there are {num_nodes} nodes"
        )


class DAGSchedule(NamedTuple):
    """Everything :class:`TCDAGConv` needs to walk a DAG without waiting on the device.

    Build it with :meth:`build`, once for all layers of a stack. The fields are internal.

    A finished level sends each later level one parcel: the states that level reads. No level then
    indexes into all the nodes, which would make the backward pass quadratic.
    """

    node_order: Tensor  # nodes, level by level
    node_rank: Tensor  # its inverse
    edge_order: Tensor  # edges, by their target's rank
    local_edges: Tensor  # [2, edges]: the row in the level's inbox, and the target within the level
    edge_pointers: Tensor  # each level's CSR pointers, one after another
    outgoing: Tensor  # the rows that each level sends, by receiving level
    node_counts: list[int]
    edge_counts: list[int]
    receivers: list[list[int]]
    parcel_sizes: list[list[int]]
    edge_index: Tensor  # a copy of the edges it was built for, to refuse any others

    @classmethod
    @torch.compiler.disable
    def build(
        cls, edge_index: Tensor, num_nodes: int, level: Tensor | None = None
    ) -> "DAGSchedule":
        """Plan the walk on the host, and return it on the device of ``edge_index``.

        Args:
            edge_index: The edges, ``[2, edges]``.
            num_nodes: The number of nodes.
            level: The result of the ``TopologicalLevels`` transform, which saves sorting the graph.
        """
        device, edge_index = edge_index.device, edge_index.cpu().long()
        if level is None:
            level = topological_levels(edge_index, num_nodes)
        else:
            level = level.cpu()
            _check_edges(edge_index, num_nodes)
            if len(level) != num_nodes or (level[edge_index[0]] >= level[edge_index[1]]).any():
                raise ValueError("level does not fit these edges: each must lead to a higher level")

        level, node_order = level.unique(return_inverse=True)[1].sort(stable=True)
        if device.type == "cpu":
            level = _split_wide_levels(level)
        node_rank = node_order.argsort()
        node_counts = level.bincount(minlength=1)
        num_levels, stride = len(node_counts), max(num_nodes, 1)
        place = torch.arange(num_nodes) - _starts(node_counts)[level]

        target, edge_order = node_rank[edge_index[1]].sort(stable=True)
        source = node_rank[edge_index[0]][edge_order]
        edge_level = level[target]
        edge_counts = edge_level.bincount(minlength=num_levels)

        # A delivery is one node's state in one level's inbox, however many edges read it there.
        deliveries, delivery = (edge_level * stride + source).unique(return_inverse=True)
        receiver, sender = deliveries // stride, deliveries % stride
        inbox_row = delivery - _starts(receiver.bincount(minlength=num_levels))[edge_level]
        routes, by_route = (level[sender] * num_levels + receiver).sort(stable=True)
        routes, sizes = routes.unique_consecutive(return_counts=True)
        receivers: list[list[int]] = [[] for _ in range(num_levels)]
        parcel_sizes: list[list[int]] = [[] for _ in range(num_levels)]
        for route, size in zip(routes.tolist(), sizes.tolist(), strict=True):
            receivers[route // num_levels].append(route % num_levels)
            parcel_sizes[route // num_levels].append(size)

        degrees = target.bincount(minlength=num_nodes).tolist()
        pointers: list[int] = []
        for start, count in zip(_starts(node_counts).tolist(), node_counts.tolist(), strict=True):
            pointers.extend(accumulate(degrees[start : start + count], initial=0))

        return cls(
            node_order,
            node_rank,
            edge_order,
            torch.stack([inbox_row, place[target]]),
            torch.tensor(pointers),
            place[sender[by_route]],
            node_counts.tolist(),
            edge_counts.tolist(),
            receivers,
            parcel_sizes,
            edge_index.clone(),
        ).to(device)

    def to(self, device: torch.device | str) -> "DAGSchedule":
        moved: list[Any] = [item.to(device) if isinstance(item, Tensor) else item for item in self]
        return DAGSchedule(*moved)


def _split_wide_levels(level: Tensor) -> Tensor:
    """Renumber sorted levels, so that each is at most ``_CPU_LEVEL_NODES`` wide."""
    place = torch.arange(len(level)) - _starts(level.bincount())[level]
    return (place % _CPU_LEVEL_NODES == 0).cumsum(0) - 1


def _starts(counts: Tensor) -> Tensor:
    return counts.cumsum(0) - counts
