import json

import pytest
import torch
from torch.testing import assert_close

from tcda_pyg import InputError
from tcda_pyg.training.experiment import markdown_table
from tcda_pyg.training.optimizer import Optimizer
from tcda_pyg.training.recipe import read_recipe
from tcda_pyg.training.settings import resolve_config
from tests.tiny import tiny_config, tiny_model


def test_the_paper_recipe_differs_by_language():
    english, chinese = read_recipe("paper", "en"), read_recipe("paper", "zh")
    assert (english["pool_ratio"], chinese["pool_ratio"]) == (0.5, 0.8)
    assert (chinese["encoder_lr"], chinese["batch_size"], chinese["window"]) == (1e-5, 2, 3)


def test_flags_override_a_file_which_overrides_its_base(tmp_path):
    (tmp_path / "mine.yaml").write_text("base: demo\nlr: 1e-5\nepochs: 3\nen:\n  seed: 7\n")
    _, config, _ = resolve_config(str(tmp_path / "mine.yaml"), {"epochs": 4})
    assert (config.lr, config.epochs, config.seed, config.width) == (1e-5, 4, 7, 128)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch: 3", "'epoch' is no setting"),
        ("graph: tree", "graph must be one of tc_dag"),
        ("[", "not valid YAML"),
        ("base: mine.yaml", "its own base"),
    ],
)
def test_a_faulty_recipe_is_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.yaml.*{message}"):
        read_recipe(str(tmp_path / "mine.yaml"), "en")


def test_the_recipe_follows_from_the_data(thread_data, sentence_data):
    def encoder_and_scheme(**settings):
        _, config, _ = resolve_config(None, settings)
        return config.encoder, config.reads_sentences

    assert encoder_and_scheme() == ("sentence-transformers/all-MiniLM-L6-v2", False)
    assert encoder_and_scheme(data=str(thread_data)) == ("FacebookAI/roberta-base", False)
    assert encoder_and_scheme(data=str(sentence_data)) == ("FacebookAI/xlm-roberta-base", True)


def test_the_fused_step_equals_clipping_and_plain_adamw(encoder):
    config = tiny_config(
        "demo", encoder, lr=0.01, encoder_lr=0.01, weight_decay=0.0, warmup_steps=1
    )
    fast, slow = tiny_model("demo", encoder), tiny_model("demo", encoder)
    ours, plain = Optimizer(fast, config, 5), torch.optim.AdamW(slow.parameters(), weight_decay=0)
    for step, (factor, size) in enumerate([(0.5, 1), (1, 1e-4), (0.75, 5)]):
        for first, second in zip(fast.parameters(), slow.parameters(), strict=True):
            first.grad = size * torch.randn_like(first)
            second.grad = first.grad.clone()
        ours.step(step)
        plain.param_groups[0]["lr"] = 0.01 * factor
        torch.nn.utils.clip_grad_norm_(slow.parameters(), 1.0)
        plain.step()
    assert_close(fast.state_dict(), slow.state_dict())


def test_an_experiment_runs_each_recipe_with_each_seed(tcda, tmp_path, encoder, thread_data):
    outcome = tcda(
        *("experiment", "--recipes", "default", "default-rope", "--seeds", 3, 4, "--epochs", 1),
        *("--data", thread_data, "--encoder", encoder, "--frozen_layers", 2, "--width", 16),
        *("--output", tmp_path),
    )
    assert outcome.status == 0, outcome.err
    assert outcome.out == (tmp_path / "results.md").read_text()
    assert "| default-rope | 2 |" in outcome.out
    stored = json.loads((tmp_path / "default-rope/seed-4/run.json").read_text())["config"]
    assert (stored["seed"], stored["positions"]) == (4, "rope")


def test_the_table_gives_mean_and_standard_deviation():
    runs = {seed: {"micro": {"f1": f1}} for seed, f1 in enumerate([0.4, 0.5, 0.6])}
    assert markdown_table({"mine": runs}).endswith("| mine | 3 | 50.00 ± 10.00 |\n")
