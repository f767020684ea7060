from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

import torch
import torch_geometric.typing
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.typing import EdgeType, OptTensor, PairTensor
from torch_geometric.utils import scatter, softmax

from tcda_pyg.nn.schedule import DAGSchedule


class TCDAGConv(MessagePassing):
    r"""The relational dual-GRU layer of "Thread-Constrained Discourse-Aware Modeling for
    Conversational Sentiment Quadruple Analysis" (IJCAI 2026), for any directed acyclic graph.

    Nodes are updated in topological order, and each reads the *already updated* states of its
    predecessors, so one layer carries information along paths of any length:

    .. math::
        \mathbf{m}_i &= \sum_{j \to i} \alpha_{ij} \mathbf{W}_{r(j,i)} \mathbf{h}_j

        \mathbf{h}_i &= \mathrm{GRU}_H(\mathbf{x}_i, \mathbf{m}_i)
        + \mathrm{GRU}_C(\mathbf{m}_i, \mathbf{x}_i)

    where a GRU's arguments are its input and its state, and :math:`\mathbf{m}_i = 0` without
    predecessors. The weights :math:`\alpha_{ij}` are a softmax over :math:`j` of

    - ``"static"``: :math:`\mathbf{w}^\top \mathbf{h}_j`. The paper adds a term in
      :math:`\mathbf{x}_i`, which cancels in the softmax.
    - ``"dynamic"``: :math:`\mathbf{w}^\top \mathrm{LeakyReLU}(\mathbf{U} \mathbf{h}_j +
      \mathbf{V} \mathbf{x}_i)`, as in GATv2.

    All nodes of one topological level, over the whole batch, are updated at once. Time and memory
    are linear in nodes and edges, in the backward pass too.

    Args:
        in_channels: The width of the input.
        out_channels: The width of the output; by default that of the input. Where the two
            differ, a linear map first brings :math:`\mathbf{x}` to this width.
        num_relations: The number of edge types.
        attention: ``"static"`` or ``"dynamic"``.

    Shapes:
        - **input:** ``x`` ``[nodes, in_channels]``, ``edge_index`` ``[2, edges]``,
          ``edge_type`` ``[edges]``
        - **output:** ``[nodes, out_channels]``, or with ``return_attention_weights`` that and
          ``(edge_index, weights [edges])``
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int | None = None,
        num_relations: int = 2,
        *,
        attention: Literal["static", "dynamic"] = "static",
    ) -> None:
        super().__init__(aggr="sum", node_dim=0)
        if attention not in ("static", "dynamic"):
            raise ValueError(f"attention must be 'static' or 'dynamic', not {attention!r}")
        if num_relations < 1:
            raise ValueError(f"num_relations must be at least 1, not {num_relations}")
        width = in_channels if out_channels is None else out_channels
        self.in_channels, self.out_channels = in_channels, width
        self.num_relations, self.attention = num_relations, attention

        self.lin_input = nn.Linear(in_channels, width) if in_channels != width else nn.Identity()
        self.lin_source = nn.Linear(width, width) if attention == "dynamic" else None
        self.lin_target = nn.Linear(width, width, bias=False) if attention == "dynamic" else None
        self.lin_score = nn.Linear(width, 1, bias=False)
        self.weight = nn.Parameter(torch.empty(num_relations, width, width))
        self.gru_h = nn.GRUCell(width, width)
        self.gru_c = nn.GRUCell(width, width)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        for module in self.children():
            if isinstance(module, nn.Linear | nn.GRUCell):
                module.reset_parameters()
        bound = self.out_channels**-0.5
        nn.init.uniform_(self.weight, -bound, bound)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_type: OptTensor = None,
        schedule: DAGSchedule | Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> Any:
        """Update every node.

        Args:
            x: The node features.
            edge_index: The edges, from predecessor to successor.
            edge_type: The relation of each edge. It may be left out where there is only one.
            schedule: A :class:`DAGSchedule`, or the ``level`` of the ``TopologicalLevels``
                transform. Without it the graph is sorted on each call.
            return_attention_weights: Whether to return the weight of each edge too.

        Raises:
            ValueError: If the graph has a cycle.
        """
        edge_type = self._checked_types(edge_type, edge_index)
        if not isinstance(schedule, DAGSchedule):
            schedule = cast(DAGSchedule, DAGSchedule.build(edge_index, x.size(0), schedule))
        if (len(schedule.node_order), len(schedule.edge_order)) != (len(x), len(edge_type)):
            raise ValueError("the schedule was built for another graph")

        nodes = self.lin_input(x).index_select(0, schedule.node_order).split(schedule.node_counts)
        edges = schedule.local_edges.split(schedule.edge_counts, dim=1)
        edge_ids = schedule.edge_order.split(schedule.edge_counts)
        pointers = schedule.edge_pointers.split([count + 1 for count in schedule.node_counts])
        outgoing = schedule.outgoing.split([sum(sizes) for sizes in schedule.parcel_sizes])

        inboxes: list[list[Tensor]] = [[] for _ in nodes]
        states, weights = [], []
        for level, x_level in enumerate(nodes):
            sources = torch.cat(inboxes[level]) if inboxes[level] else x_level[:0]
            inboxes[level].clear()
            alpha = self._attend(sources, x_level, edges[level], pointers[level])
            # propagate_type: (x: PairTensor, alpha: Tensor, edge_type: Tensor, edge_id: Tensor)
            message = self.propagate(
                edges[level],
                x=(sources, x_level),
                alpha=alpha,
                edge_type=edge_type[edge_ids[level]],
                edge_id=edge_ids[level],
                size=(sources.size(0), x_level.size(0)),
            ).to(x_level.dtype)
            state = self.gru_h(x_level, message) + self.gru_c(message, x_level)
            if schedule.receivers[level]:
                parcels = state.index_select(0, outgoing[level]).split(schedule.parcel_sizes[level])
                for receiver, parcel in zip(schedule.receivers[level], parcels, strict=True):
                    inboxes[receiver].append(parcel)
            states.append(state)
            weights.append(alpha)

        out = torch.cat(states).index_select(0, schedule.node_rank)
        if return_attention_weights:
            return out, (edge_index, torch.cat(weights)[schedule.edge_order.argsort()])
        return out

    def forward_hetero(
        self,
        x: Tensor,
        edge_index_dict: Mapping[EdgeType, Tensor],
        edge_types: Sequence[EdgeType],
        schedule: DAGSchedule | Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> Any:
        """Update one node type of a ``HeteroData``, with ``edge_types[r]`` as relation ``r``.

        ``HeteroConv`` and ``to_hetero`` cannot do this: they run each edge type apart, while a
        node here waits for its predecessors of every type.
        """
        if len(edge_types) != self.num_relations:
            raise ValueError(f"expected {self.num_relations} edge types, got {list(edge_types)}")
        if len({name for source, _, target in edge_types for name in (source, target)}) != 1:
            raise ValueError(f"the edge types must join one node type, got {list(edge_types)}")
        edge_index, edge_type = merge_relations([edge_index_dict[key] for key in edge_types])
        return self(x, edge_index, edge_type, schedule, return_attention_weights)

    def _checked_types(self, edge_type: OptTensor, edge_index: Tensor) -> Tensor:
        num_edges = edge_index.size(-1)
        if edge_type is None:
            if self.num_relations > 1 and num_edges:
                raise ValueError(f"edge_type is needed with num_relations={self.num_relations}")
            return edge_index.new_zeros(num_edges)
        if edge_type.shape != (num_edges,):
            raise ValueError(
                f"edge_type must have shape [{num_edges}], not {list(edge_type.shape)}"
            )
        in_range = ((edge_type >= 0) & (edge_type < self.num_relations)).all()
        message = f"edge_type must lie between 0 and {self.num_relations - 1}"
        if edge_type.is_cpu and not torch.compiler.is_compiling():
            if not in_range:
                raise ValueError(f"{message}, but holds {edge_type.unique().tolist()}")
        else:
            torch._assert_async(in_range, message)
        return edge_type

    def _attend(self, sources: Tensor, targets: Tensor, edge_index: Tensor, ptr: Tensor) -> Tensor:
        source, target = edge_index
        if self.lin_source is None or self.lin_target is None:
            score = self.lin_score(sources).index_select(0, source)
        else:
            joined = self.lin_source(sources)[source] + self.lin_target(targets)[target]
            score = self.lin_score(functional.leaky_relu(joined, 0.2))
        # PyG's softmax would stay in bf16 under autocast.
        score = score.squeeze(-1).to(torch.promote_types(score.dtype, torch.float32))
        if not len(score):
            return score
        # Segments are the fast way with torch-scatter, and the slow way without.
        segments = torch_geometric.typing.WITH_TORCH_SCATTER and not torch.compiler.is_compiling()
        # It has kernels for these two devices alone.
        segments = segments and (score.is_cpu or score.is_cuda)
        return softmax(score, target, ptr if segments else None, targets.size(0))

    def message(self, x_j: Tensor, alpha: Tensor) -> Tensor:
        return x_j * alpha.unsqueeze(-1)

    def aggregate(self, inputs: Tensor, index: Tensor, edge_type: Tensor, dim_size: int) -> Tensor:
        # Summing by relation first leaves one matrix product a node, instead of one an edge.
        slots = index * self.num_relations + edge_type
        sums = scatter(inputs, slots, dim=0, dim_size=dim_size * self.num_relations)
        weight = self.weight.flatten(0, 1)
        return sums.view(dim_size, weight.size(0)).to(weight.dtype) @ weight

    def explain_message(self, inputs: Tensor, edge_id: Tensor) -> Tensor:
        # The mask covers the whole graph, and this call only one level of it.
        if self._edge_mask is None:
            raise ValueError("there is no edge mask to explain with")
        mask = self._edge_mask[edge_id]
        return inputs * (mask.sigmoid() if self._apply_sigmoid else mask).unsqueeze(-1)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.in_channels}, {self.out_channels}, "
            f"num_relations={self.num_relations}, attention={self.attention!r})"
        )


def merge_relations(edge_indices: Sequence[Tensor]) -> PairTensor:
    """Join one ``edge_index`` a relation into ``edge_index`` and ``edge_type``."""
    types = [edges.new_full((edges.size(1),), r) for r, edges in enumerate(edge_indices)]
    return torch.cat(list(edge_indices), dim=1), torch.cat(types)
