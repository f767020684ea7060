import pytest
import torch
from peft.tuners import lora
from torch.nn import functional
from torch.testing import assert_close

from tcda_pyg.encoders.adapters import add_adapters
from tcda_pyg.encoders.halves import _HalfMap
from tcda_pyg.encoders.packing import attend_by_products
from tcda_pyg.encoders.precision import autocast, has_bf16
from tests.tiny import graphs_of, save_encoder, tiny_model

CPU = torch.device("cpu")


@pytest.mark.parametrize("scale", [None, 0.1])
def test_attention_by_products_equals_the_fused_one_both_ways(scale):
    torch.manual_seed(0)
    inputs = [torch.randn(1, 3, 17, 8, requires_grad=True) for _ in range(3)]
    mask, slope = (torch.rand(17, 17) < 0.4) | torch.eye(17, dtype=bool), torch.randn(1, 3, 17, 8)
    own = attend_by_products(*inputs, mask, 0.0, scale)
    fused = functional.scaled_dot_product_attention(*inputs, mask, scale=scale)
    assert_close(own, fused)
    assert_close(*(torch.autograd.grad(y, inputs, slope) for y in (own, fused)))


@pytest.mark.skipif(not has_bf16(CPU), reason="needs a processor with bf16")
@pytest.mark.parametrize("kind", ["bert", "modernbert"])
def test_kept_halves_are_near_fp32_and_leave_it_as_it_was(tmp_path, kind):
    model = tiny_model("demo", save_encoder(tmp_path, kind), frozen_layers=1, adapter_rank=4)
    encoder, batch = model.encoder.eval(), model.prepare(graphs_of(model)).sequences
    with torch.no_grad():
        for name, weight in encoder.layers.named_parameters():
            if weight.dim() > 1 or name.endswith("bias"):
                weight.normal_(std=0.15)
        slow = encoder(batch)
        encoder.merge_adapters()
        encoder.keep_halves()
        assert_close(encoder(batch), slow, atol=1e-4, rtol=1e-4)
        with autocast(CPU, "bf16"):
            fast = encoder(batch)
    assert 0 < (fast - slow).norm() / slow.norm() < 0.02
    maps = [x.forward for x in encoder.modules() if isinstance(x.forward, _HalfMap)]
    assert sum("weights" in vars(own) for own in maps) == {"bert": 12, "modernbert": 8}[kind]


@pytest.mark.parametrize("trains_the_weight", [False, True])
def test_adapters_under_autocast_equal_pefts_also_after_the_weight_changes(trains_the_weight):
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(16, 8))
    add_adapters(layers, layers, rank=4)
    layer, x, slope = layers[0], torch.randn(5, 16, requires_grad=True), torch.randn(5, 8)
    layer.weight.requires_grad_(trains_the_weight)
    learned = [x, *(weight for weight in layer.parameters() if weight.requires_grad)]
    for _ in range(2):
        with torch.no_grad():
            for weight in layer.parameters():
                weight.normal_()
        with torch.inference_mode(), autocast(CPU, "bf16"):
            layer(x)
        for _ in range(2):
            with autocast(CPU, "bf16"):
                outputs = layer(x), lora.Linear.forward(layer, x)
            fast, slow = ([y, *torch.autograd.grad(y, learned, slope)] for y in outputs)
            assert all((a - b).norm() < 0.01 * b.norm() for a, b in zip(fast, slow, strict=True))
