"""The layer under PyG's explainers."""

import pytest
import torch
from torch.nn.functional import layer_norm
from torch.testing import assert_close
from torch_geometric.explain import AttentionExplainer, Explainer, GNNExplainer, GraphMaskExplainer
from torch_geometric.explain.algorithm.utils import clear_masks, set_hetero_masks, set_masks
from torch_geometric.utils import get_num_hops

from tcda_pyg.nn import TCDAGConv

X = torch.randn(5, 8, generator=torch.Generator().manual_seed(0))
EDGES = torch.tensor([[2, 0, 1, 1, 0, 0], [3, 1, 3, 2, 4, 3]])
TYPES = torch.tensor([0, 0, 0, 1, 1, 1])
KEYS = [("job", "feeds", "job"), ("job", "blocks", "job")]
HETERO = {key: EDGES[:, relation == TYPES] for relation, key in enumerate(KEYS)}


class Stack(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.convs = torch.nn.ModuleList([TCDAGConv(8, 6), TCDAGConv(6, 4)])

    def forward(self, x, edge_index):
        hetero = isinstance(x, dict)
        x = x["job"] if hetero else x
        for conv in self.convs:
            x = conv.forward_hetero(x, edge_index, KEYS) if hetero else conv(x, edge_index, TYPES)
        return x


def explain(model, algorithm, *, hetero=False, index=None, target=None, **options):
    explainer = Explainer(
        model,
        algorithm,
        explanation_type="model" if target is None else "phenomenon",
        edge_mask_type="object",
        model_config={"mode": "regression", "task_level": "node", "return_type": "raw"},
        **options,
    )
    if not hetero:
        return explainer(X, EDGES, index=index, target=target).edge_mask
    found = explainer({"job": X}, HETERO, index=index, target=target)
    return torch.cat([found[key].edge_mask for key in KEYS])


def test_an_edge_mask_silences_exactly_its_edge():
    conv, chain = TCDAGConv(8, num_relations=1), torch.tensor([[2, 0, 1], [3, 1, 2]])
    set_masks(conv, torch.tensor([1.0, 1.0, 0.0]), chain, apply_sigmoid=False)
    masked = conv(X, chain)
    clear_masks(conv)
    assert_close(masked, conv(X, chain[:, :2]))


@pytest.mark.parametrize("sigmoid", [False, True])
def test_masks_by_edge_type_equal_one_mask_and_leave_no_trace(sigmoid):
    model, mask = Stack(), torch.rand(6)
    plain, names = model(X, EDGES), list(model.state_dict())
    set_masks(model, mask, EDGES, sigmoid)
    expected = model(X, EDGES)
    clear_masks(model)
    set_hetero_masks(model, {KEYS[1]: mask[3:], KEYS[0]: mask[:3]}, HETERO, sigmoid)
    assert_close(model({"job": X}, HETERO), expected)
    clear_masks(model)
    assert_close(model({"job": X}, HETERO), plain)
    assert list(model.state_dict()) == names and get_num_hops(model) == 2


@pytest.mark.parametrize("target", [None, torch.ones(5, 4)])
def test_gnn_explainer_weighs_only_edges_that_lead_to_the_node(target):
    model = Stack()
    for hetero in (True, False, True):
        mask = explain(model, GNNExplainer(epochs=2), hetero=hetero, index=2, target=target)
        assert (mask > 0).tolist() == [False, True, False, True, False, False]


@pytest.mark.parametrize("hetero", [False, True])
def test_attention_explainer_gives_the_greatest_weight_of_each_edge(hetero):
    model = Stack()
    hidden, (_, first) = model.convs[0](X, EDGES, TYPES, None, True)
    _, (_, second) = model.convs[1](hidden, EDGES, TYPES, None, True)
    assert_close(explain(model, AttentionExplainer(), hetero=hetero), first.maximum(second))


def test_other_message_hooks_see_each_edge_once():
    conv, seen = TCDAGConv(8), []
    conv.register_message_forward_hook(lambda _, args, out: seen.extend(args[0]["alpha"]))
    conv(X, EDGES, TYPES)
    assert len(seen) == 6


def test_graph_mask_explainer_reads_and_gates_each_edge():
    model, algorithm = Stack(), GraphMaskExplainer(2, epochs=2, log=False)
    mask = explain(model, algorithm, index=3, node_mask_type="attributes")
    assert mask.shape == (6,) and ((mask >= 0) & (mask <= 1)).all()

    # The explainer leaves its own explain_message on the layers.
    conv, gates = model.convs[0], torch.tensor([1.0, 0.0, 0.5, 1.0, 0.2, 0.0])
    conv.message_scale = gates
    out, (_, alpha) = conv(X, EDGES, TYPES, None, True)
    x, (source, target) = conv.lin_input(X), EDGES
    messages = layer_norm(out[source] * alpha[:, None], [6]).relu() * gates[:, None]
    turned = torch.einsum("ei,eio->eo", messages, conv.weight[TYPES])
    summed = torch.zeros(5, 6).index_add(0, target, turned)
    assert_close(out, conv.gru_h(x, summed) + conv.gru_c(summed, x))
    assert_close(conv.latest_messages, messages)
    assert_close(conv.latest_source_embeddings, out[source])
    assert_close(conv.latest_target_embeddings, x[target])
