import pytest

from tcda_pyg import ssa
from tests.tiny import SENTENCES, sentence

ROOMS = SENTENCES[0]


def test_head_first_and_head_final():
    small = {(0, 4): "exp-Negative", (4, 1): "holder", (4, 3): "targ"}
    first = {(0, 6): "exp-Positive", (6, 3): "targ", (6, 7): "exp-Positive"}
    final = {(0, 7): "exp-Positive", (7, 3): "targ", (7, 6): "exp-Positive"}
    assert ssa.opinions_to_arcs(ROOMS, "first") == small | first
    assert ssa.opinions_to_arcs(ROOMS, "final") == small | final


@pytest.mark.parametrize("head", ["first", "final"])
@pytest.mark.parametrize("conversion", ["paper", "strict", "inside", "overlap"])
def test_opinions_come_back_from_pyg_and_networkx(head, conversion):
    bare = sentence(ROOMS.id, ROOMS.text)
    assert ssa.from_data(ssa.to_data(ROOMS, head, conversion), bare, conversion) == ROOMS
    assert ssa.from_networkx(ssa.to_networkx(ROOMS, head, conversion), bare, conversion) == ROOMS


@pytest.mark.parametrize(("conversion", "kept"), [("paper", False), ("overlap", True)])
def test_a_token_with_two_roles(conversion, kept):
    gold = sentence("s", "a masterpiece", (None, "masterpiece", "masterpiece", "Positive"))
    arcs = ssa.Encoding("bracket").round_trip(ssa.opinions_to_arcs(gold, "first", conversion), 2)
    assert (ssa.arcs_to_opinions(gold, arcs, conversion) == gold) == kept
