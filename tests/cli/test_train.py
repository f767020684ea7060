import json
import re
from pathlib import Path

import pytest

from tcda_pyg import write_results
from tcda_pyg.cli import main
from tcda_pyg.training.config import SETTINGS
from tests.tiny import thread, write_folder


@pytest.fixture
def train(tcda, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny = "--encoder", encoder, "--width", 16, "--epochs", 1, "--frozen_layers", 1
    return lambda *arguments: tcda("train", *tiny, *arguments)


def test_without_data_it_trains_on_the_sample_and_shows_an_unseen_thread(train):
    outcome = train("--max-span-tokens", 30)
    assert outcome.status == 0, outcome.err
    assert "cross_3plus" in outcome.out
    assert "has not seen:\n\n  marta: Finally" in outcome.out
    assert "Epoch 1/1" in outcome.err
    assert "Epoch" not in train("--resume").err
    assert [path.name for path in Path("runs").iterdir()] == ["demo-1"]


def test_the_printed_scores_are_those_of_the_stored_model(train, tcda, thread_model, thread_data):
    options = "--data", thread_data, "--init", thread_model, "--epochs", 1
    scores = tcda("train", *options, "--output", "run", "--json").json
    assert scores["micro"]["f1"] > 0
    assert tcda("evaluate", thread_data / "valid.jsonl", "--model", "run", "--json").json == scores


def test_switches_and_tensorboard(train, thread_data):
    pytest.importorskip("tensorboard", reason="TensorBoard is not installed")
    switches = "--tensorboard", "--checkpointing", "--cache_frozen", "false"
    assert train("--data", thread_data, "--output", "run", *switches).status == 0
    config = json.loads(Path("run/run.json").read_text())["config"]
    assert (config["checkpointing"], config["cache_frozen"]) == (True, False)
    assert b"valid/micro" in next(Path("run/tensorboard").iterdir()).read_bytes()


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_thread_beyond_the_encoders_limit_trains(train, tmp_path, recipe):
    posts = [(i - 1, "ab"[i % 2], "the screen is in town . " * 30) for i in range(4)]
    posts.append((3, "a", "Nova has a bright main battery"))
    write_folder(tmp_path, [thread("long", posts, [("Nova", "battery", "bright", "positive")])])
    outcome = train("--recipe", recipe, "--data", tmp_path, "--parser", "null")
    assert outcome.status == 0, outcome.err
    assert "warning" not in outcome.err.replace("warning: --width: without effect", "")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--data", "absent"], ["absent", "diaasq-zh"]),
        (["--data", "."], ["no train.json"]),
        (["--data", "broken.json"], ["broken.json", "not valid JSON"]),
        (["--data", "unlabelled.jsonl"], ["has no labels"]),
        (["--recipe", "absent"], ["absent", "paper"]),
        (["--graph", "tree"], ["graph", "tc_dag"]),
        (["--epochs", "0"], ["--epochs must be at least 1"]),
        (["--epoch_count", "1"], ["--epoch_count"]),
        (["--recipe", "labeler"], ["holds conversations", "--recipe default"]),
        (["--recipe", "paper", "--parser", "xx_absent"], ["spacy download xx_absent"]),
        (["--frozen_layers", "3"], ["the encoder has 2"]),
    ],
)
def test_a_mistake_gets_one_message_before_training(train, arguments, words):
    Path("broken.json").write_text("[{")
    write_results([thread("c", [(-1, "a", "hi")])], "unlabelled.jsonl")
    assert train(*arguments).refused(*words)
    assert not Path("runs").exists()


def test_help_shows_the_everyday_flags_first(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    flags = re.findall(r"^ {2}--(\w+)", capsys.readouterr().out, re.MULTILINE)
    assert flags[:8] == [
        "recipe",
        "output",
        "resume",
        "overwrite",
        "json",
        "data",
        "init",
        "encoder",
    ]
    assert set(flags) >= SETTINGS.keys()
