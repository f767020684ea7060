from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg.ssa import Encoding
from tcda_pyg.ssa.search import best_balanced, is_balanced

LENGTH = 5
graphs = st.dictionaries(
    st.tuples(st.integers(0, LENGTH), st.integers(1, LENGTH)), st.just("a"), max_size=8
)
each_scheme = pytest.mark.parametrize("scheme", ["bracket", "4k", "6k"])


@each_scheme
@given(arcs=graphs)
def test_the_labels_of_any_graph_are_balanced(scheme, arcs):
    encoding = Encoding(scheme, 2)
    assert is_balanced(encoding, encoding.encode(arcs, LENGTH)[0])


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        ("bracket", ["<", ""]),
        ("bracket", ["", "\\"]),
        ("bracket", ["/", ""]),
        ("bracket", [">>"]),
        ("6k", ["100000", "000010"]),
        ("6k", ["000001", "010000"]),
        ("4k", ["1001", "1000"]),
    ],
)
def test_an_arc_with_one_end_is_unbalanced(scheme, labels):
    assert not is_balanced(Encoding(scheme, 1), labels)


@each_scheme
@given(sources=st.lists(graphs, min_size=3, max_size=3), data=st.data())
def test_the_search_equals_trying_every_sequence(scheme, sources, data):
    encoding = Encoding(scheme, 2)
    columns = zip(*(encoding.encode(arcs, LENGTH)[0] for arcs in sources), strict=True)
    scores = [{x: data.draw(st.integers(-9, 0)) for x in sorted(set(own))} for own in columns]
    options = [sorted(((s, x) for x, s in own.items()), reverse=True) for own in scores]

    def total(labels):
        return sum(own[label] for own, label in zip(scores, labels, strict=True))

    found = best_balanced(encoding, options, beam=3**LENGTH)
    assert is_balanced(encoding, found)
    assert total(found) == max(total(x) for x in product(*scores) if is_balanced(encoding, x))


def test_without_a_balanced_sequence_each_word_keeps_its_best_label():
    options = [[(-1.0, "<"), (-2.0, "<<")], [(0.0, "")]]
    assert best_balanced(Encoding("bracket", 1), options) == ["<", ""]
