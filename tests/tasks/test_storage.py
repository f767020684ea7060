import json
import pickle

import pytest
import torch
from safetensors.torch import load_file, save_file

from tcda_pyg import Extractor, InputError
from tcda_pyg.tasks import storage
from tests.tiny import THREADS, learn_by_heart, save_encoder, tiny_model


def found(model, documents=THREADS):
    results = Extractor.from_pretrained(model, precision="fp32").predict(documents)
    return {(q.spans, q.sentiment): q.score for item in results for q in item.quadruples}


@pytest.fixture
def copy(thread_model, tmp_path):
    Extractor.from_pretrained(thread_model).save_pretrained(tmp_path / "copy")
    return tmp_path / "copy"


def edit_config(folder, change):
    record = json.loads((folder / "config.json").read_text())
    change(record)
    (folder / "config.json").write_text(json.dumps(record))


def test_a_folder_loads_without_its_encoder_and_unpickles_nothing(copy, thread_model, monkeypatch):
    expected = found(thread_model)
    edit_config(copy, lambda record: record["model"].update(encoder="/absent"))
    for module, name in ((torch, "load"), (pickle, "load"), (pickle, "loads")):
        monkeypatch.setattr(module, name, None)
    assert found(copy) == expected
    assert {file.suffix for file in copy.rglob("*.*")} == {".json", ".md", ".safetensors"}
    assert "| micro | 100.00 | 100.00 | 100.00 |" in (copy / "README.md").read_text()


def test_the_weights_are_as_readable_as_any_other_file(copy):
    (copy / "other").touch()
    modes = {file.stat().st_mode for file in copy.rglob("*") if file.is_file()}
    assert modes == {(copy / "other").stat().st_mode}


def test_a_compact_copy_keeps_only_what_was_trained(tcda, tmp_path, encoder):
    learn_by_heart(tmp_path / "run", "default", encoder, THREADS, average_decay=0.0)
    assert tcda("export", tmp_path / "run", "--compact", "--output", tmp_path / "small").status == 0
    names = load_file(tmp_path / "small/model.safetensors")
    assert all("lora" in name for name in names if name.startswith("encoder."))
    assert found(tmp_path / "small")
    assert found(tmp_path / "small") == pytest.approx(found(tmp_path / "run"), abs=0.01)


def test_a_hub_id_is_downloaded_without_any_code(copy, monkeypatch):
    asked = {}
    monkeypatch.setattr(
        storage, "snapshot_download", lambda name, **options: asked.update({name: options}) or copy
    )
    assert found("someone/model") == found(copy)
    assert asked["someone/model"]["allow_patterns"] == [
        "config.json",
        "model.safetensors",
        "encoder/*",
    ]


def test_code_named_by_a_model_is_not_run(copy):
    (copy / "encoder/custom.py").write_text("raise SystemExit('ran')")
    own = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.C", "AutoModel": "custom.M"}}
    edit_config(copy / "encoder", lambda record: record.update(own))
    with pytest.raises(InputError, match="cannot load the encoder"):
        found(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: weights.pop("roles"), "lacks 1 weights, such as roles"),
        (lambda weights: weights.update(extra=torch.ones(1)), "no place for"),
        (lambda weights: weights.update(roles=torch.ones(1)), "another shape"),
    ],
)
def test_a_missing_or_mismatched_weight_is_an_error(copy, change, message):
    weights = {name: w.clone() for name, w in load_file(copy / "model.safetensors").items()}
    change(weights)
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match=message):
        found(copy)


def test_a_later_format_and_an_empty_folder_are_named(copy, tmp_path):
    edit_config(copy, lambda record: record.update(format_version=99))
    with pytest.raises(InputError, match="version 99 is unknown"):
        found(copy)
    with pytest.raises(InputError, match="there is no model in"):
        found(tmp_path)


def test_a_model_saved_over_another_brings_its_own_encoder(copy, tmp_path):
    storage.save_model(tiny_model("demo", save_encoder(tmp_path / "other", "roberta")), copy)
    assert storage.load_model(copy).encoder.transformer.config.model_type == "roberta"
