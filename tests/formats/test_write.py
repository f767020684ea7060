import json
from datetime import date
from functools import reduce

import networkx as nx
import pytest

from tcda_pyg import (
    Conversation,
    InputWarning,
    Quadruple,
    Span,
    Utterance,
    read_conversations,
    write_results,
)
from tcda_pyg.viz.files import save_graphml


def with_meta(**meta):
    opinion = Quadruple(None, None, Span("1", 0, 3, "dim"), "negative")
    return Conversation("c", (Utterance("1", None, None, "dim", meta),), (opinion,))


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv"])
def test_any_meta_is_written(tmp_path, suffix):
    deep = reduce(lambda inner, _: [inner], range(1_200), "core")
    write_results([with_meta(day=date(2026, 3, 2), deep=deep)], tmp_path / f"out{suffix}")
    content = (tmp_path / f"out{suffix}").read_text("utf-8")
    assert "2026-03-02" in content
    assert "[" * 1_200 in content


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv"])
def test_a_failed_write_leaves_the_earlier_file(tmp_path, suffix):
    def results():
        yield with_meta()
        raise KeyboardInterrupt

    (output := tmp_path / f"out{suffix}").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_results(results(), output)
    assert output.read_text() == "earlier"
    beside = [read_conversations(file) for file in tmp_path.iterdir() if file != output]
    assert beside == ([[with_meta()]] if suffix == ".jsonl" else [])


def test_a_link_and_its_files_permissions_stay(tmp_path):
    (tmp_path / "real.jsonl").touch(0o600)
    (tmp_path / "link.jsonl").symlink_to("real.jsonl")
    write_results(iter([with_meta()]), tmp_path / "link.jsonl")
    assert read_conversations(tmp_path / "real.jsonl") == [with_meta()]
    assert (tmp_path / "real.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_diaasq_tuple_without_spans_is_dropped(tmp_path):
    dialogue = {"doc_id": "d", "sentences": ["dim"], "replies": [-1], "speakers": [0]}
    (tmp_path / "in.json").write_text(json.dumps([dialogue | {"triplets": [[-1] * 7]}]))
    with pytest.warns(InputWarning, match="without any span dropped: 1"):
        assert read_conversations(tmp_path / "in.json")[0].quadruples == ()


def test_graphml_holds_no_control_character(tmp_path):
    graph = nx.DiGraph([("a\x01", "a\x02", {"relation": "\x00"})], id="c\x0b")
    save_graphml(graph, tmp_path / "graph.graphml")
    assert len(nx.read_graphml(tmp_path / "graph.graphml")) == 2
