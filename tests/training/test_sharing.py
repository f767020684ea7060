"""A step gives the same gradient however it is divided up."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from tcda_pyg import read_conversations
from tcda_pyg.training.config import RunConfig
from tcda_pyg.training.processes import Processes
from tcda_pyg.training.step import Stepper, even_shares
from tests.tiny import graphs_of, tiny_model, tree
from tests.training.two_processes import all_gradients, frozen_states, gradients


@pytest.mark.parametrize("recipe", ["paper", "demo", "sentences"])
@pytest.mark.parametrize("saving", [{"accumulation": 2}, {"checkpointing": True}])
def test_saving_memory_keeps_the_gradient(encoder, device, recipe, saving):
    whole = gradients(recipe, encoder, device=device.type, accumulation=1)
    assert_close(gradients(recipe, encoder, device=device.type, **saving), whole)


def test_an_adversarial_step_is_the_same_in_parts_and_goes_uphill(encoder):
    model = tiny_model("threads", encoder, frozen_layers=1)

    def step(**settings):
        model.network.zero_grad()
        config = RunConfig.from_flat({"precision": "fp32", **settings})
        loss = Stepper(model, config, Processes.start("cpu"), 1).backward(graphs_of(model))
        return loss, [w.grad for w in model.network.parameters() if w.grad is not None]

    pushed = step(adversarial=0.5)
    assert pushed[0] > step()[0]
    assert_close(step(adversarial=0.5, accumulation=3), pushed)
    assert_close(step(adversarial=1e-7), step())


def test_processes_get_about_as_many_tokens(encoder):
    model = tiny_model("demo", encoder)
    texts = [" ".join(["screen"] * words) for words in (60, 10, 30, 10)]
    graphs = graphs_of(model, [tree([-1], text) for text in texts], labelled=False)
    shares = even_shares(graphs, 2)
    assert [[graphs.index(graph) for graph in share] for share in shares] == [[0], [2, 1, 3]]


def test_two_processes_equal_one(tmp_path, tcda, encoder, thread_model, thread_data):
    valid, options = thread_data / "valid.jsonl", ["--device", "cpu", "--precision", "fp32"]
    train = ["train", "--recipe", "adapt", "--init", thread_model, "--data", thread_data, "--json"]
    train += ["--epochs", 1, "--batch_size", 3, *options, "--output"]
    predict = ["predict", valid, "--model", thread_model, *options, "--output"]
    commands = [[*train, tmp_path / "run"], [*predict, tmp_path / "found.jsonl"]]
    launch = ["torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    launch += ["-m", "tests.training.two_processes", tmp_path, encoder]
    done = subprocess.run(
        [sys.executable, "-m", *launch, json.dumps([list(map(str, own)) for own in commands])],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr

    for rank in range(2):
        assert_close(torch.load(tmp_path / f"gradients-{rank}.pt"), all_gradients(encoder))
        assert_close(torch.load(tmp_path / f"frozen-{rank}.pt"), frozen_states(encoder))
    # Two writers would print two JSON objects, and report twice.
    printed = re.sub(r"(?m)^\[Gloo\].*", "", done.stdout)  # Some builds greet on stdout.
    assert json.loads(printed) == tcda(*train, tmp_path / "alone").json
    assert done.stderr.count("Epoch 1/1") == done.stderr.count("documents read") == 1
    tcda(*predict, tmp_path / "alone.jsonl")
    shared, alone = (read_conversations(tmp_path / f"{x}.jsonl") for x in ("found", "alone"))
    assert [(c.id, [q.spans for q in c.quadruples]) for c in shared] == [
        (c.id, [q.spans for q in c.quadruples]) for c in alone
    ]
