import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from tcda_pyg.graphs import tc_dag, tree_positions
from tcda_pyg.nn import DRoPE, GlobalLocalBlock, TCDAGConv, TopKPool
from tcda_pyg.nn.top_k_pool import _share


@pytest.mark.parametrize("ratio", [0.1, 0.5, 0.8, 1.0])
def test_pooling_equals_a_loop_over_groups(device, ratio):
    torch.manual_seed(0)
    pool, x = TopKPool(4, ratio).to(device), torch.randn(16, 4, device=device)
    index = torch.tensor([0] * 10 + [1] + [3] * 5, device=device)[torch.randperm(16)]
    expected = torch.zeros(5, 8, device=device)
    for group in (0, 1, 3):
        own = x[index == group]
        best = pool.lin_score(own).squeeze(-1).topk(max(1, int(ratio * len(own))))
        weighted = own[best.indices] * best.values.softmax(0)[:, None]
        expected[group] = torch.cat([weighted.mean(0), weighted.amax(0)])
    assert_close(pool(x, index, dim_size=5), expected)


def test_integer_counts_equal_those_in_float64():
    sizes = torch.cat([torch.arange(3000), torch.arange(10**6, 10**6 + 1000)])
    ratios = [n / 100 for n in range(1, 101)] + [1 / 3, 2 / 3, 1 / 7, 0.1 + 0.2, 0.333333, 1e-6]
    for ratio in ratios:
        assert torch.equal(_share(sizes, ratio), (sizes.double() * ratio + 1e-9).long()), ratio


def test_no_layer_needs_float64():
    dtypes = set()

    class Record(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            out = func(*args, **(kwargs or {}))
            dtypes.add(getattr(out, "dtype", None))
            return out

    x, parents = torch.randn(3, 8), [-1, 0, 0]
    with Record():
        TopKPool(8)(x, torch.tensor([0, 0, 1]))
        TCDAGConv(8)(x, *tc_dag(parents, list("aba"), 3))
        DRoPE(4, 4)(x, x, *tree_positions(parents, [1, 1, 1]))
        GlobalLocalBlock(8, token_attention=True)(x[None], x[None], None, torch.eye(3)[None] > 0)
    assert torch.float32 in dtypes and torch.float64 not in dtypes


def test_masked_tokens_and_utterances_have_no_effect(device):
    block = GlobalLocalBlock(8, 2, token_attention=True).to(device)
    tokens, utterances = torch.randn(1, 5, 8, device=device), torch.randn(1, 3, 8, device=device)
    real = torch.arange(5, device=device) < 4
    masks = real[None, 2:], (real[:, None] & real)[None]
    padded = block(tokens, utterances, *masks)
    assert padded.isfinite().all()
    assert_close(padded[:, :4], block(tokens[:, :4], utterances[:, :2]))
    assert not torch.allclose(padded[:, :4], block(tokens[:, :4], utterances))
