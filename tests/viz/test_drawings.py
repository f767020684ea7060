from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.figure import Figure

from tcda_pyg import InputWarning, write_results
from tcda_pyg.graphs import to_networkx
from tcda_pyg.viz import draw_conversation, draw_sentence
from tests.strategies import forests
from tests.tiny import SENTENCES, THREADS, thread, tree


@pytest.fixture
def draw(tcda, tmp_path):
    def draw(documents, *arguments, suffix=".svg"):
        write_results(documents, tmp_path / "in.jsonl")
        outcome = tcda(
            "draw", tmp_path / "in.jsonl", "--output", tmp_path / f"out{suffix}", *arguments
        )
        assert outcome.status == 0, outcome.err
        return tmp_path / f"out{suffix}"

    return draw


def texts_in(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_draws_each_edge_on_the_given_axis_in_its_relations_style():
    ax = Figure().subplots()
    assert draw_conversation(THREADS[0], ax) is ax
    assert len(ax.patches) == to_networkx(THREADS[0]).number_of_edges()
    assert len({edge.get_linestyle() for edge in ax.patches}) == 2
    assert len({edge.get_edgecolor() for edge in ax.patches}) == 2
    assert [x.get_text() for x in ax.get_legend().get_texts()] == ["other speaker", "same speaker"]


@settings(max_examples=15)
@given(forests(most=9), st.sampled_from(["tc_dag", "plain_dag"]))
def test_no_edge_runs_through_a_post(parents, kind):
    ax = draw_conversation(tree(parents), kind=kind)
    nodes = np.asarray(ax.collections[0].get_offsets())
    for edge in ax.patches:
        curves = edge._path_original.iter_bezier()
        points = np.concatenate([curve(np.linspace(0, 1, 60)) for curve, _ in curves])
        distance = np.linalg.norm(points[:, None] - nodes, axis=-1)
        ends = {distance[0].argmin(), distance[-1].argmin()}
        assert set(np.flatnonzero(distance.min(0) < 0.06)) <= ends


def test_dollars_and_markup_stay_text(draw):
    text = r"$5 or $\frac{ <b>&amp;</b>"
    assert {text, "$a$"} <= set(texts_in(draw([thread("c", [(-1, "$a$", text)])])))


def test_quadruples_attention_and_the_comparison(draw, thread_model):
    options = "--id", "nova", "--compare", "--quadruples", "--attention", "--model", thread_model
    shown = texts_in(draw(THREADS[::-1], *options))
    assert {"TC-DAG of nova", "Plain DAG of nova", "Reply graph of nova"} <= set(shown)
    assert {"+ Nova 5 · battery life · really superb", "width: attention"} <= set(shown)


def test_attention_sets_the_width():
    ax = draw_conversation(
        tree([-1, 0, 1]), attention={("u0", "u1"): 1, ("u0", "u2"): 0.2, ("u1", "u2"): 0.8}
    )
    assert np.argsort([edge.get_linewidth() for edge in ax.patches]).tolist() == [1, 2, 0]


def test_a_large_tree_is_cut_and_says_so():
    large = tree([(node - 1) // 2 for node in range(127)])
    with pytest.warns(InputWarning, match="only the top 60 of 127"):
        assert draw_conversation(large).get_title("left").endswith("60 of its 127 posts")
    assert draw_conversation(large, root="u15").get_title("left").endswith("11 of its 127 posts")


def test_a_missing_chinese_font_is_named(monkeypatch):
    fonts = [font for font in font_manager.fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    with pytest.warns(InputWarning, match="install Noto Sans CJK"):
        draw_conversation(tree([-1], "手机"))


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".pdf", b"%PDF")])
def test_other_picture_formats(draw, suffix, start):
    assert draw(THREADS, suffix=suffix).read_bytes().startswith(start)


def test_graphml_opens_in_networkx(draw):
    graph = nx.read_graphml(draw(THREADS, suffix=".graphml"))
    assert dict(graph.edges) == dict(to_networkx(THREADS[0]).edges)
    assert len(nx.read_graphml(draw(THREADS, "--id", "single", suffix=".graphml"))) == 1
    assert (
        nx.read_graphml(draw(SENTENCES, suffix=".graphml")).edges["4", "1"]["relation"] == "holder"
    )


def test_a_sentence_is_drawn_with_its_arcs(draw):
    assert {"ROOT", "rooms", "exp-Negative", "holder"} <= set(texts_in(draw(SENTENCES)))
    assert len(draw_sentence(SENTENCES[0]).patches) == 6
