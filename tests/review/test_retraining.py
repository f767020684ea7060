import multiprocessing

import pytest
import torch
from safetensors.torch import load_file

from tcda_pyg import Extractor, InputError
from tcda_pyg.review import adaptation
from tcda_pyg.review.adaptation import adapt, lenient_score
from tcda_pyg.review.threads import threads_of
from tcda_pyg.review.worker import Job
from tcda_pyg.tasks import storage
from tcda_pyg.training import loop, train
from tests.review.desk import GLARE, finished, serving
from tests.tiny import THREADS

DONE = [finished(item) for item in GLARE]
THREADS_DONE = [threads_of(item)[0] for item in DONE]


def test_a_compact_run_writes_its_best_epoch_once_and_nothing_large(
    tmp_path, monkeypatch, thread_model, thread_data
):
    settings = {"init": thread_model, "data": thread_data, "epochs": 3, "average_decay": 0.5}
    monkeypatch.setattr(loop, "best_epoch", lambda history, _: history[:2][-1])
    train(tmp_path / "whole", **settings)
    written, steps, save_file = [], [], storage.save_file
    monkeypatch.setattr(storage, "save_file", lambda *given: written.append(save_file(*given)))
    monkeypatch.setenv("TCDA_CACHE", str(tmp_path / "cache"))
    train(tmp_path / "small", compact=True, on_step=lambda *own: steps.append(own), **settings)
    assert len(written) == 1 and steps == [(step, 6) for step in range(1, 7)]
    assert [file.name for file in (tmp_path / "small").rglob("*.safetensors")] == [storage.WEIGHTS]
    assert not (tmp_path / "cache").exists()
    whole, small = (load_file(tmp_path / name / storage.WEIGHTS) for name in ("whole", "small"))
    assert small and all(torch.equal(whole[name].half(), small[name]) for name in small)


def test_the_score_is_that_of_evaluate(thread_model):
    extractor, gold = Extractor.from_pretrained(thread_model), [*THREADS, *GLARE[:2]]
    score = lenient_score(extractor, gold)
    assert score == extractor.evaluate(gold)["lenient"] and 0 < score["f1"] < 1


def test_a_model_too_large_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, thread_model
):
    monkeypatch.setattr(adaptation, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="tcda train --init"):
        adapt(THREADS_DONE, str(thread_model), tmp_path / "new")
    assert list(tmp_path.iterdir()) == []


def test_a_model_that_is_no_better_is_dropped(tmp_path, thread_model, quick_recipe):
    model = tmp_path / "a.model"
    first = adapt(THREADS_DONE, str(thread_model), model, recipe=quick_recipe)
    assert (
        first.better and Extractor.from_pretrained(model).about["scores"]["lenient"] == first.after
    )
    assert not any(b"Lumen Book" in file.read_bytes() for file in model.iterdir())
    files = {file: file.read_bytes() for file in model.iterdir()}
    with serving(tmp_path / "a.jsonl", DONE, recipe=quick_recipe) as desk:
        assert desk.ask("retraining")[1]["outcome"]["better"]
        desk.ask("retraining", "POST")
        status = desk.wait_for_retraining()
    assert (status["state"], status["outcome"]["better"]) == ("finished", False)
    assert status["outcome"]["before"] == first.after
    assert {file: file.read_bytes() for file in model.iterdir()} == files
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.jsonl", "a.model"]


def test_a_failure_is_told_and_a_stranger_s_folder_is_left_alone(tmp_path):
    with serving(tmp_path / "a.jsonl", DONE) as desk:
        desk.ask("retraining", "POST")
        assert "running already" in desk.ask("retraining", "POST")[1]["error"]
        desk.api.retraining._process.kill()
        assert "ended with status" in desk.wait_for_retraining()["error"]
        (tmp_path / "a.model").mkdir()
        assert "would replace" in desk.ask("retraining", "POST")[1]["error"]


def test_training_ends_with_the_server(tmp_path):
    with serving(tmp_path / "a.jsonl", DONE) as desk:
        desk.ask("retraining", "POST")
        [child] = multiprocessing.active_children()
    assert not child.is_alive()


def test_a_kill_while_models_change_places_loses_neither(tmp_path):
    job = Job(tmp_path / "a.jsonl")
    (job.scratch / "old").mkdir(parents=True)
    (job.scratch / "old/config.json").touch()
    job.clear_scratch()
    assert (job.model / "config.json").exists() and not job.scratch.exists()
