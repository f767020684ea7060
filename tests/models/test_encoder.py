import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModel

from tcda_pyg import InputError, InputWarning
from tcda_pyg.encoders.dropout import Dropout
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.training.data import attach_frozen_states
from tests.tiny import graphs_of, save_encoder, tiny_model, tree


@pytest.fixture(scope="module", params=["bert", "roberta", "distilbert"])
def any_encoder(request, tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp(request.param), request.param, positions=256)


def test_packed_threads_equal_transformers_on_each_alone(any_encoder, device):
    model, plain = (
        tiny_model("paper", any_encoder).to(device),
        AutoModel.from_pretrained(any_encoder),
    )
    batch = model.collate(graphs_of(model))
    rows = batch["token"].input_id[batch[IN_SEQUENCE].edge_index[0]]
    alone = [plain(row[None])[0][0] for row in rows.split(batch["sequence"].length.tolist())]
    assert_close(model.encoder(model.to_device(batch)).cpu(), torch.cat(alone))


def test_the_tree_mask_equals_transformers_under_that_mask(encoder):
    model, plain = tiny_model("demo", encoder), AutoModel.from_pretrained(encoder)
    batch = model.collate(graphs_of(model, [tree([-1, 0, 0], "the")]))
    mask = torch.zeros(1, 1, 9, 9)
    mask[..., 3:6, 6:] = mask[..., 6:, 3:6] = -torch.inf
    positions = torch.tensor([[0, 1, 2, 3, 4, 5, 3, 4, 5]])
    expected = plain(batch["token"].input_id[None], mask, position_ids=positions)[0][0]
    assert_close(model.encoder(batch), expected)


def test_an_encoder_that_takes_no_tree_mask_says_so(tmp_path):
    with pytest.warns(InputWarning, match="reads thread by thread"):
        assert tiny_model("demo", save_encoder(tmp_path, "distilbert")).config.reading == "threads"


def test_cached_frozen_states_change_nothing(encoder):
    model = tiny_model("demo", encoder, frozen_layers=1)
    graphs = graphs_of(model)
    fresh = model.encoder(model.collate(graphs))
    attach_frozen_states(model, graphs, "fp32", {})
    model.encoder.transformer.embeddings = None
    assert_close(model.encoder(model.collate(graphs)), fresh)


def test_merged_adapters_equal_unmerged_ones(encoder):
    model = tiny_model("default", encoder, frozen_layers=1, adapter_rank=2)
    batch = model.collate(graphs_of(model))
    untrained = model.encoder(batch)
    trained = {name: w for name, w in model.encoder.named_parameters() if w.requires_grad}
    assert all("layer.1." in name and "lora" in name for name in trained)
    for weight in trained.values():
        torch.nn.init.normal_(weight, std=0.1)
    unmerged = model.encoder(batch)
    model.encoder.merge_adapters()
    assert not torch.allclose(unmerged, untrained, atol=1e-3)
    assert_close(model.encoder(batch), unmerged)


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot load the encoder"):
        tiny_model("demo", str(tmp_path))


def test_fast_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    out = Dropout(0.1)(torch.ones(301, 333))
    assert out.eq(0).float().mean().item() == pytest.approx(0.1, abs=0.005)
    assert out.mean().item() == pytest.approx(1, abs=0.005)
