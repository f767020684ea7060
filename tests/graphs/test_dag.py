import json

import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data, HeteroData

from tcda_pyg import InputError
from tcda_pyg.datasets import load_split
from tcda_pyg.graphs import (
    TCDAG,
    TopologicalLevels,
    from_networkx,
    tc_dag,
    to_networkx,
    tree_positions,
)
from tcda_pyg.graphs.dag import plain_dag
from tests.strategies import ancestors, forests
from tests.tiny import THREADS


def rows(dag):
    return torch.cat([dag[0], dag[1][None]]).T.tolist()


def test_equals_the_authors_edges(expected):
    edges = json.loads((expected / "tc_dag_edges.json").read_text())
    dialogues = {dialogue.id: dialogue for dialogue in load_split("diaasq-zh", "valid")}
    assert edges.keys() == dialogues.keys()
    for name, by_window in edges.items():
        for window, own in by_window.items():
            dialogue = dialogues[name]
            assert rows(tc_dag(dialogue.parents, dialogue.speakers, int(window))) == sorted(own)


@given(forests(), st.integers(1, 3), st.data())
def test_walks_up_to_the_last_own_ancestor_of_the_window(parents, window, data):
    speakers = [data.draw(st.sampled_from(["a", "b", None])) for _ in parents]
    edges = []
    for node, speaker in enumerate(speakers):
        line = ancestors(parents, node)
        same = [speaker is not None and speakers[other] == speaker for other in line]
        edges += [[a, node, int(same[i])] for i, a in enumerate(line) if sum(same[:i]) < window]
    assert rows(tc_dag(parents, speakers, window)) == sorted(edges)


def test_look_back_keeps_a_chain_linear_and_keeps_the_root():
    edge_index, _ = tc_dag(range(-1, 99), range(100), look_back=2)
    assert edge_index[0, edge_index[1] == 99].tolist() == [0, 97, 98]
    assert edge_index.size(1) <= 3 * 100
    assert tc_dag(range(-1, 99), range(100))[0].size(1) == 4950


def test_the_plain_dag_ignores_threads():
    assert rows(plain_dag("aba", 1)) == [[0, 1, 0], [0, 2, 1], [1, 2, 0]]


@pytest.mark.parametrize(
    ("parents", "message"), [([1, 0], "cycle"), ([-1, 5], "does not exist"), ([-1], "1 parents")]
)
def test_a_bad_tree_is_named(parents, message):
    with pytest.raises(ValueError, match=message):
        tc_dag(parents, "ab")


@given(forests())
def test_positions_follow_each_thread(parents):
    lengths = [node % 3 for node in range(len(parents))]
    lines = [ancestors(parents, node) for node in range(len(parents))]
    tokens = [(node, place) for node, length in enumerate(lengths) for place in range(length)]
    found = tree_positions(parents, lengths)
    assert found.token_pos.tolist() == [sum(lengths[a] for a in lines[n]) + i for n, i in tokens]
    assert found.utterance_pos.tolist() == [len(lines[node]) for node, _ in tokens]
    assert found.diverge.tolist() == [
        [a != b and a not in lines[b] and b not in lines[a] for b, _ in tokens] for a, _ in tokens
    ]


def test_the_transform_on_data_and_hetero_data():
    replies, speaker = torch.tensor([[1, 2, 3], [0, 1, 0]]), torch.tensor([0, 1, 0, -1])
    data = TCDAG()(Data(edge_index=replies, speaker=speaker))
    assert rows((data.edge_index, data.edge_type)) == [[0, 1, 0], [0, 2, 1], [0, 3, 0], [1, 2, 0]]
    assert data.level.tolist() == [0, 1, 2, 1]

    hetero, key = HeteroData(), ("post", "has_reply", "post")
    hetero["post"].speaker, hetero[key].edge_index = ["a", "b", "a", None], replies.flip(0)
    hetero = TCDAG(replies=key, reply_to_parent=False)(hetero)
    assert hetero["post", "same_speaker", "post"].edge_index.tolist() == [[0], [2]]
    assert hetero["post", "other_speaker", "post"].num_edges == 3


def test_edge_attributes_move_with_the_replies():
    replies = torch.tensor([[1, 2, 3], [0, 1, 0]])
    own = {"edge_attr": torch.randn(3, 2), "edge_type": torch.arange(3), "delay": torch.rand(3)}
    thread = Data(edge_index=replies, speaker=list("abac"), y=torch.ones(3), **own)
    data = TCDAG()(thread)
    assert data.validate() and not data.is_edge_attr("y")
    assert "edge_attr" not in data and "delay" not in data and data.y is thread.y
    assert data.reply_attr is thread.edge_attr and data.reply_type is thread.edge_type
    assert data.reply_delay is thread.delay
    thread.reply_attr = torch.ones(4)
    with pytest.raises(ValueError, match="'reply_attr', which is taken"):
        TCDAG()(thread)


def test_short_threads_keep_their_graph_attributes_and_batch():
    def chain(size):
        replies = torch.stack([torch.arange(1, size), torch.arange(size - 1)])
        own = {"edge_weight": torch.arange(size - 1), "topic": torch.tensor([size])}
        return TCDAG()(Data(edge_index=replies, speaker=torch.arange(size), **own))

    batch = Batch.from_data_list([chain(size) for size in (1, 2, 3)])
    assert batch.topic.tolist() == [1, 2, 3]
    assert batch.reply_weight.tolist() == [0, 0, 1]


def test_a_new_dag_drops_the_attributes_of_the_old():
    data, key = HeteroData(), ("utterance", "other_speaker", "utterance")
    data["utterance"].speaker = list("abc")
    data["utterance", "replies_to", "utterance"].edge_index = torch.tensor([[1, 2], [0, 1]])
    data = TCDAG()(data)
    data[key].edge_attr = torch.ones(3)
    assert list(TCDAG(look_back=1)(data)[key]) == ["edge_index"]
    assert "edge_attr" in data[key]


def test_a_transform_shows_every_setting():
    key = ("a", "to", "a")
    assert repr(TCDAG(2, reply_to_parent=False, replies=key)) == (
        "TCDAG(window=2, look_back=None, reply_to_parent=False, replies=('a', 'to', 'a'))"
    )
    assert repr(TopologicalLevels([key])) == "TopologicalLevels([('a', 'to', 'a')])"
    assert repr(TopologicalLevels()) == "TopologicalLevels()"


def test_the_transform_names_reversed_replies():
    with pytest.raises(ValueError, match="reply_to_parent=False"):
        TCDAG()(Data(edge_index=torch.tensor([[0, 0], [1, 2]]), speaker=list("abc")))


def test_networkx_both_ways():
    graph = to_networkx(THREADS[0])
    assert graph.nodes["u2"] == {"speaker": "ana", "text": "And in the dark?", "depth": 2}
    assert graph.edges["u0", "u2"] == {"relation": "same_speaker", "reply": False}
    assert from_networkx(graph).utterances == THREADS[0].utterances
    with pytest.raises(InputError, match="reverse"):
        from_networkx(nx.DiGraph([(1, 0), (2, 0)]))
