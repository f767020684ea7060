"""PyG transforms for a user's own graphs."""

from copy import copy
from typing import Any

import torch
from torch_geometric.data import Data, HeteroData
from torch_geometric.transforms import BaseTransform
from torch_geometric.typing import EdgeType

from tcda_pyg.graphs.dag import RELATIONS, tc_dag
from tcda_pyg.nn.schedule import topological_levels


class TopologicalLevels(BaseTransform):
    """Stores each node's topological ``level``, for :class:`~tcda_pyg.nn.TCDAGConv`.

    Levels stay valid when graphs are batched, so as a ``pre_transform`` this sorts each graph once.

    Args:
        edge_types: For ``HeteroData``, the edge types of the DAG, all on one node type.
    """

    def __init__(self, edge_types: list[EdgeType] | None = None) -> None:
        self.edge_types = edge_types

    def forward(self, data: Data | HeteroData) -> Data | HeteroData:
        if isinstance(data, Data):
            data.level = topological_levels(data.edge_index, data.num_nodes)
            return data
        names = {name for source, _, target in self.edge_types or () for name in (source, target)}
        if self.edge_types is None or len(names) != 1:
            raise ValueError(f"edge_types must join one node type, got {self.edge_types}")
        store = data[names.pop()]
        edge_index = torch.cat([data[key].edge_index for key in self.edge_types], dim=1)
        store.level = topological_levels(edge_index, store.num_nodes)
        return data

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.edge_types or ''})"


class TCDAG(BaseTransform):
    """Builds the thread-constrained DAG from replies and speakers.

    The nodes need a ``speaker``, as a tensor or a list; a negative number or ``None`` is unknown.

    - In ``Data``, ``edge_index`` holds the replies. They move to ``reply_index``, and the DAG takes
      their place, with an ``edge_type`` that is 1 for the same speaker. Their attributes move with
      them: ``edge_attr`` to ``reply_attr``, ``delay`` to ``reply_delay``.
    - In ``HeteroData``, the edge type ``replies`` holds them, and the DAG is added as the relations
      ``other_speaker`` and ``same_speaker`` on the same node type.

    Both get the ``level`` of :class:`TopologicalLevels`.

    Args:
        window: See :func:`tc_dag`.
        look_back: See :func:`tc_dag`.
        reply_to_parent: Whether the reply edges lead from a reply to its parent, or the other way.
        replies: The edge type of the replies in ``HeteroData``.
    """

    def __init__(
        self,
        window: int = 3,
        *,
        look_back: int | None = None,
        reply_to_parent: bool = True,
        replies: EdgeType = ("utterance", "replies_to", "utterance"),
    ) -> None:
        self.window, self.look_back = window, look_back
        self.reply_to_parent, self.replies = reply_to_parent, replies

    def forward(self, data: Data | HeteroData) -> Data | HeteroData:
        name = self.replies[0]
        nodes, links = (data, data) if isinstance(data, Data) else (data[name], data[self.replies])
        for store, key in ((nodes, "speaker"), (links, "edge_index")):
            if key not in store:
                raise ValueError(f"TCDAG needs 'speaker' and the replies, but {key!r} is missing")
        replies = links.edge_index
        speakers: Any = nodes.speaker
        if isinstance(speakers, torch.Tensor):
            speakers = [None if number < 0 else number for number in speakers.flatten().tolist()]
        parents = [-1] * len(speakers)
        for reply, parent in (replies if self.reply_to_parent else replies.flip(0)).T.tolist():
            if parents[reply] not in (-1, parent):
                raise ValueError(
                    f"node {reply} replies to both {parents[reply]} and {parent}; if the edges "
                    f"lead the other way, pass reply_to_parent={not self.reply_to_parent}"
                )
            parents[reply] = parent
        dag = tc_dag(parents, speakers, self.window, look_back=self.look_back)
        edge_index, edge_type = (part.to(replies.device) for part in dag)

        nodes.num_nodes = len(parents)
        nodes.level = topological_levels(edge_index, len(parents))
        if isinstance(data, Data):
            _move_replies(data)
            data.reply_index, data.edge_index, data.edge_type = replies, edge_index, edge_type
        else:
            for number, relation in enumerate(RELATIONS):
                data[name, relation, name].clear()  # the attributes of an earlier DAG
                data[name, relation, name].edge_index = edge_index[:, edge_type == number]
        return data

    def __repr__(self) -> str:
        # PyG tells by this whether a data set was processed with other settings.
        return (
            f"{type(self).__name__}(window={self.window}, look_back={self.look_back}, "
            f"reply_to_parent={self.reply_to_parent}, replies={self.replies})"
        )


def _move_replies(data: Data) -> None:
    """Rename the attributes of the reply edges, which do not describe the DAG's edges."""
    # PyG goes by length, which a label of the whole graph or of each node may share by chance.
    ambiguous = data.num_edges in (1, data.num_nodes)
    for key in copy(data).edge_attrs():  # on a copy, as PyG remembers its answers
        if key in ("edge_index", "y") or key.startswith("reply_"):
            continue
        if ambiguous and "edge" not in key:
            continue
        name = f"reply_{key.removeprefix('edge_')}"
        if name in data:
            raise ValueError(f"TCDAG moves {key!r} to {name!r}, which is taken; rename one of them")
        data[name] = data[key]
        del data[key]
