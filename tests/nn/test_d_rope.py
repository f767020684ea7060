import math
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tcda_pyg.graphs import tree_positions
from tcda_pyg.nn import DRoPE
from tests.strategies import forests


def rotate(vector, position, base):
    turned = []
    for pair, (x, y) in enumerate(vector.view(-1, 2).tolist()):
        angle = position * base ** (-2 * pair / len(vector))
        cos, sin = math.cos(angle), math.sin(angle)
        turned += [x * cos - y * sin, x * sin + y * cos]
    return torch.tensor(turned, dtype=torch.double)


def pair_by_pair(query, key, token_pos, utterance_pos, diverge, ordered):
    scores = torch.zeros(len(query), len(key), dtype=torch.double)
    parts = (slice(0, 4), token_pos.tolist(), 10_000), (slice(4, 10), utterance_pos.tolist(), 100)
    for i, j, (part, position, base) in product(range(len(query)), range(len(key)), parts):
        signs = (1, 1) if not diverge[i, j] else (-1, 1) if ordered and i < j else (1, -1)
        turned = rotate(query[i, part], signs[0] * position[i], base)
        scores[i, j] += turned @ rotate(key[j, part], signs[1] * position[j], base)
    return scores


@given(forests(most=5), st.booleans())
def test_equals_a_pair_by_pair_computation(parents, ordered):
    positions = tree_positions(parents, [1 + node % 2 for node in range(len(parents))])
    torch.manual_seed(0)
    query, key = torch.randn(2, len(positions.token_pos), 10, dtype=torch.double)
    scores = DRoPE(4, 6, ordered=ordered)(query, key, *positions)
    assert_close(scores, pair_by_pair(query, key, *positions, ordered))


def test_positions_subtract_along_a_thread_and_add_across_threads(device):
    unit = torch.tensor([[1.0, 0.0]] * 3, device=device)
    positions = (part.to(device) for part in tree_positions([-1, 0, 0]))
    distance = torch.tensor([[0.0, 1, 1], [1, 0, 2], [1, 2, 0]], device=device)
    assert_close(DRoPE(2, 0)(unit, unit, *positions), distance.cos())


def test_leading_dimensions_broadcast():
    positions, rope = tree_positions([-1, 0, 0], [2, 1, 2]), DRoPE(4, 4)
    query, key = torch.randn(2, 3, 2, 5, 8)
    assert_close(rope(query, key, *positions)[2, 1], rope(query[2, 1], key[2, 1], *positions))


def test_bf16_does_not_round_large_positions(device):
    unit = torch.tensor([[1.0, 0.0]] * 2, dtype=torch.bfloat16, device=device)
    position = torch.tensor([1000, 1001], device=device)
    with torch.autocast(device.type, torch.bfloat16):
        scores = DRoPE(2, 0)(unit, unit, position, position)
    assert scores[0, 1].item() == pytest.approx(math.cos(1), abs=0.02)


def test_wrong_widths_are_named():
    with pytest.raises(ValueError, match="even"):
        DRoPE(3, 4)
    with pytest.raises(ValueError, match="8 wide, not 6"):
        DRoPE(4, 4)(torch.ones(1, 6), torch.ones(1, 6), *tree_positions([-1]))
