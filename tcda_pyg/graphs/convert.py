"""Conversations to and from networkx."""

from typing import Literal

import networkx as nx

from tcda_pyg.core.conversation import Conversation, Utterance
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.trees import depths
from tcda_pyg.graphs.dag import RELATIONS, plain_dag, tc_dag

GraphKind = Literal["tc_dag", "plain_dag", "replies"]


def to_networkx(
    conversation: Conversation,
    kind: GraphKind = "tc_dag",
    window: int = 3,
    *,
    look_back: int | None = None,
) -> nx.DiGraph:
    """Return the TC-DAG, the plain DAG or the reply tree, with edges from earlier to later posts.

    Nodes are utterance ids, with ``speaker``, ``text`` and ``depth``. An edge's ``relation`` is
    ``"same_speaker"`` or ``"other_speaker"``, and ``reply`` tells whether it is a direct reply.
    """
    parents, speakers = conversation.parents, conversation.speaker_numbers
    if kind == "replies":
        edges = [(p, n, int(speakers[p] == speakers[n])) for n, p in enumerate(parents) if p >= 0]
    elif kind in ("tc_dag", "plain_dag"):
        edge_index, edge_type = (
            tc_dag(parents, speakers, window, look_back=look_back)
            if kind == "tc_dag"
            else plain_dag(speakers, window, look_back=look_back)
        )
        edges = list(zip(*edge_index.tolist(), edge_type.tolist(), strict=True))
    else:
        raise ValueError(f"kind must be 'tc_dag', 'plain_dag' or 'replies', not {kind!r}")

    posts = conversation.utterances
    graph = nx.DiGraph(id=conversation.id)
    for post, depth in zip(posts, depths(parents), strict=True):
        graph.add_node(post.id, speaker=post.speaker, text=post.text, depth=depth)
    for source, target, relation in edges:
        reply = parents[target] == source
        graph.add_edge(
            posts[source].id, posts[target].id, relation=RELATIONS[relation], reply=reply
        )
    return graph


def from_networkx(graph: nx.DiGraph) -> Conversation:
    """Read a reply tree whose edges lead from a post to its replies.

    Nodes may have a ``speaker`` and a ``text``; other attributes become ``meta``. Edges with
    ``reply=False`` are ignored, so this also undoes :func:`to_networkx` of a TC-DAG.
    """
    if not graph.is_directed():
        raise InputError("the graph must be directed, from each post to its replies")
    utterances = []
    for node, data in graph.nodes(data=True):
        parents = [p for p, _, reply in graph.in_edges(node, data="reply", default=True) if reply]
        if len(parents) > 1:
            raise InputError(
                f"node {node!r} has the parents {parents}; if the edges lead from replies to "
                "their parents, pass graph.reverse()"
            )
        speaker = data.get("speaker")
        utterances.append(
            Utterance(
                str(node),
                str(parents[0]) if parents else None,
                None if speaker is None else str(speaker),
                str(data.get("text", "")),
                {
                    key: value
                    for key, value in data.items()
                    if key not in ("speaker", "text", "depth")
                },
            )
        )
    return Conversation(str(graph.graph.get("id", "1")), tuple(utterances))
