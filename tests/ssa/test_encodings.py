import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg import read_sentences
from tcda_pyg.metrics import score_sentences
from tcda_pyg.ssa import Encoding, opinions_to_arcs
from tcda_pyg.ssa.coverage import round_trip_sentences
from tests.tiny import SENTENCES

LABELS = {
    "absolute": "4 _ 4$6 0 _ 0 6",
    "relative": "3 _ 1$3 -4 _ -6 -1",
    "bracket": r"< _ <<* \\> _ \*>/ >",
    "6k": "101000000000 000000000000 100000101000 010010000000 000000000000 010101000010 "
    "010100000000",
    "4k": "01011101 11001100 00000101 10111101 11001101 11011111 11001100",
}
LENGTH = 7
graphs = st.dictionaries(
    st.tuples(st.integers(0, LENGTH), st.integers(1, LENGTH)),
    st.sampled_from(["a", "b", "a|b"]),
    max_size=20,
)
each_scheme = pytest.mark.parametrize("scheme", LABELS)


@each_scheme
def test_the_labels_of_a_known_sentence(scheme):
    labels, _ = Encoding(scheme, 2).encode(opinions_to_arcs(SENTENCES[0]), LENGTH)
    assert " ".join(label or "_" for label in labels) == LABELS[scheme]


@pytest.mark.parametrize("scheme", ["bracket", "4k", "6k"])
def test_one_plane_loses_the_crossing_arc(scheme):
    arcs = opinions_to_arcs(SENTENCES[0])
    assert arcs.keys() - Encoding(scheme, 1).round_trip(arcs, LENGTH).keys() == {(6, 3)}


@each_scheme
@given(arcs=graphs)
def test_every_graph_survives_given_enough_planes(scheme, arcs):
    assert Encoding(scheme, max(1, len(arcs))).round_trip(arcs, LENGTH) == arcs


@each_scheme
@given(data=st.data())
def test_every_label_sequence_decodes(scheme, data):
    label = {
        "bracket": st.text("\\></*", max_size=6),
        "4k": st.text("01", min_size=8, max_size=8),
        "6k": st.text("01", min_size=12, max_size=12),
    }.get(scheme, st.lists(st.integers(-12, 12).map(str), max_size=3).map("$".join))
    labels = data.draw(st.lists(label, max_size=10))
    for head, dependent in Encoding(scheme, 2).decode(labels):
        assert 0 <= head <= len(labels)
        assert 1 <= dependent <= len(labels)


@each_scheme
@given(arcs=graphs, unit=st.sampled_from(["joint", "plane", "bit"]))
def test_a_label_is_rebuilt_from_its_parts(scheme, arcs, unit):
    encoding = Encoding(scheme, 3)
    labels, _ = encoding.encode(arcs, LENGTH)
    assert [encoding.join(encoding.split(label, unit), unit) for label in labels] == labels


@pytest.mark.parametrize("corpus", ["multibooked_ca", "opener_en", "norec"])
@pytest.mark.parametrize("head", ["first", "final"])
def test_coverage_matches_the_reference(benchmarks, expected, corpus, head):
    reference = json.loads((expected / "semeval_coverage.json").read_text())
    gold = read_sentences(benchmarks / "semeval22" / corpus / "test.json")
    for name, sf1 in reference[f"{corpus}/head_{head}"].items():
        scheme, planes = ("graph", 1) if name == "Omega" else (name[:2], int(name[2]))
        found, _ = round_trip_sentences(gold, scheme.replace("Br", "bracket"), planes, head)
        tolerance = 0.6 if corpus == "norec" else 0.1
        assert 100 * score_sentences(gold, found)["sf1"]["f1"] == pytest.approx(sf1, abs=tolerance)


def test_overlapping_roles_lift_norecs_ceiling(tcda, benchmarks):
    file = benchmarks / "semeval22/norec/test.json"
    scores = tcda("coverage", file, "--scheme", "graph", "--conversion", "overlap", "--json").json
    assert scores["sf1"]["f1"] > 0.99
