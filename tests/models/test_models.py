from importlib.util import find_spec

import pytest
import torch
from torch.testing import assert_close

from tcda_pyg import InputWarning
from tcda_pyg.encoders.precision import autocast
from tcda_pyg.training.recipe import recipe_names
from tests.tiny import SENTENCES, THREADS, graphs_of, learn_by_heart, tiny_model, tree

KINDS = ["paper", "default", "dmin", "mvqpn", "sentences", "biaffine"]


@pytest.fixture(params=KINDS)
def model(request, encoder):
    parsed = request.param == "paper" and find_spec("en_core_web_sm")
    return tiny_model(request.param, encoder, parser="en_core_web_sm" if parsed else None)


def losses(model, graphs):
    return model(model.to_device(model.collate(graphs, labelled=True)))


@pytest.mark.parametrize("recipe", recipe_names())
def test_every_weight_of_every_recipe_gets_a_gradient(encoder, recipe):
    model = tiny_model(recipe, encoder).train()
    losses(model, graphs_of(model)).sum().backward()
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    assert [name for name, w in weights.items() if w.grad is None or w.grad.isnan().any()] == []


def test_a_batchs_loss_is_that_of_its_graphs_alone(model, device):
    graphs = graphs_of(model.to(device))
    assert_close(losses(model, graphs), sum(losses(model, [graph]) for graph in graphs))


def test_a_dialogue_scores_the_same_alone_and_in_a_batch(encoder, device):
    model = tiny_model("paper", encoder).to(device)
    graphs = graphs_of(model)
    together = model.logits(model.to_device(model.collate(graphs)))
    for index, graph in enumerate(graphs):
        size = graph["token"].num_nodes
        alone = model.logits(model.to_device(model.collate([graph])))
        assert_close([g[index, :, :size, :size] for g in together], [g[0] for g in alone])


def test_bf16_stays_near_fp32(model, device):
    graphs = graphs_of(model.to(device))
    with autocast(device, "bf16"):
        rough = losses(model, graphs)
    rough.sum().backward()
    assert_close(rough, losses(model, graphs), rtol=0.05, atol=0)


def test_a_step_reads_no_value_from_the_device(model):
    # A meta tensor has no values, so any wait for one, or a tensor left on the host, raises.
    graphs = graphs_of(model)
    loss = losses(model.train().to("meta"), graphs).sum()
    loss.backward()
    assert loss.is_meta


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("paper", {}),
        ("default", {"average_decay": 0.5, "encoder_lr": 1e-2}),
        ("biaffine", {}),
        ("labeler", {"scheme": "relative"}),
        ("labeler", {"scheme": "4k", "label_unit": "bit"}),
    ],
)
def test_a_model_learns_a_few_documents_by_heart(tmp_path, encoder, device, recipe, settings):
    threads = recipe in ("paper", "default")
    documents = THREADS if threads else SENTENCES
    best = learn_by_heart(tmp_path, recipe, encoder, documents, device=device.type, **settings)
    assert best["scores"]["micro" if threads else "sf1"]["f1"] == 1


def test_a_crowded_window_is_bounded_and_says_so(encoder):
    model = tiny_model("demo", encoder, max_candidates=5)
    torch.nn.init.constant_(model.span_score.bias, 10)
    batch = model.collate(graphs_of(model, [tree([-1, 0, 0, 1])], labelled=False))
    assert model._run(batch, None).links.triples.shape == (1, 5, 5, 5)
    with pytest.warns(InputWarning, match="raise --max_candidates"):
        model.decode(batch, 0.5)


def test_labels_out_of_reach_are_reported(encoder):
    model = tiny_model("demo", encoder, max_span_tokens=1)
    with pytest.warns(InputWarning, match="10 labelled spans are longer"):
        model.check_labels(graphs_of(model))
