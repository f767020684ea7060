import pytest
import torch
from torch.testing import assert_close

from tcda_pyg.nn import GlobalLocalBlock, TopKPool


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


def test_masked_tokens_and_utterances_have_no_effect(device):
    block = GlobalLocalBlock(8, 2, token_attention=True).to(device)
    tokens, utterances = torch.randn(1, 5, 8, device=device), torch.randn(1, 3, 8, device=device)
    real = torch.arange(5, device=device) < 4
    masks = real[None, 2:], (real[:, None] & real)[None]
    padded = block(tokens, utterances, *masks)
    assert padded.isfinite().all()
    assert_close(padded[:, :4], block(tokens[:, :4], utterances[:, :2]))
    assert not torch.allclose(padded[:, :4], block(tokens[:, :4], utterances))
