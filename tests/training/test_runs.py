"""Runs that are stopped, resumed or shared between processes."""

import errno
import json
import os
import signal
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from tcda_pyg import InputError, TrainingError
from tcda_pyg.training import run_folder, train
from tcda_pyg.training.loop import Stepper
from tests.tiny import TINY


@pytest.fixture(scope="module")
def settings(encoder, thread_data):
    own = {"epochs": 2, "batch_size": 1, "average_decay": 0.9, "save_minutes": 0, "device": "cpu"}
    return TINY | own | {"encoder": encoder, "data": str(thread_data)}


def state(folder):
    return [load_file(folder / f"{name}.safetensors") for name in ("checkpoint", "model")]


@pytest.fixture(scope="module")
def never_stopped(tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("whole")
    train(folder, "demo", **settings)
    return folder


@pytest.fixture
def assert_resumes(tmp_path, never_stopped):
    def check():
        train(tmp_path, resume=True)
        assert_close(state(tmp_path), state(never_stopped), rtol=0, atol=0)
        assert not list(tmp_path.glob(".*"))

    return check


@pytest.fixture
def before_step(monkeypatch):
    """Have something happen once, before the step with a given number."""

    def arrange(number, event):
        take_step = Stepper.__call__

        def step(self, graphs, step):
            if step == number:
                monkeypatch.undo()
                event(self)
            return take_step(self, graphs, step)

        monkeypatch.setattr(Stepper, "__call__", step)

    return arrange


def test_a_run_leaves_scores_for_each_epoch_and_a_curve(never_stopped):
    epochs = [
        json.loads(line) for line in (never_stopped / "scores.jsonl").read_text().splitlines()
    ]
    assert [(epoch["epoch"], len(epoch["scores"])) for epoch in epochs] == [(1, 13), (2, 13)]
    assert epochs[1]["loss"] < epochs[0]["loss"]
    assert (never_stopped / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("number", "step"), [(signal.SIGINT, 2), (signal.SIGTERM, 3)])
def test_a_signal_saves_first(tmp_path, settings, before_step, assert_resumes, number, step):
    before_step(step, lambda _: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, "demo", **settings | {"save_minutes": 60})
    assert run_folder.RunFolder(tmp_path).read_progress().step == step + 1
    assert_resumes()


KILL_WHILE_SAVING = """
import json, os, signal, sys, torch
from tcda_pyg.training import train

def fsync(file, left=[int(sys.argv[2])]):
    left[0] -= 1
    if not left[0]:
        os.ftruncate(file, 10)
        os.kill(os.getpid(), signal.SIGKILL)

os.fsync = fsync
torch.set_num_threads(1)
train(sys.argv[1], "demo", **json.loads(sys.argv[3]))
"""


# The third file written is a checkpoint, and the sixth lies between the parts of the best model.
@pytest.mark.parametrize("files", [3, 6])
def test_a_run_killed_while_saving_resumes(tmp_path, settings, assert_resumes, files):
    arguments = [tmp_path, str(files), json.dumps(settings)]
    killed = subprocess.run([sys.executable, "-c", KILL_WHILE_SAVING, *arguments])
    assert killed.returncode == -signal.SIGKILL
    assert_resumes()


def test_a_full_disk_keeps_the_last_checkpoint(
    tmp_path, settings, before_step, monkeypatch, assert_resumes
):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before_step(4, lambda _: monkeypatch.setattr(os, "fsync", full))
    with pytest.raises(TrainingError, match=r"No space left.*--resume"):
        train(tmp_path, "demo", **settings)
    monkeypatch.undo()
    assert_resumes()


def test_a_non_finite_loss_keeps_the_last_checkpoint(
    tmp_path, settings, before_step, assert_resumes
):
    before_step(4, lambda stepper: stepper.model.roles.data.fill_(torch.nan))
    with pytest.raises(TrainingError, match="not finite at step 5"):
        train(tmp_path, "demo", **settings)
    assert_resumes()


def test_running_out_of_memory_names_the_settings(tmp_path, settings, before_step):
    before_step(0, lambda _: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(TrainingError, match=r"out of memory.*--accumulation"):
        train(tmp_path, "demo", **settings)


def test_nothing_is_overwritten_unasked(tmp_path, never_stopped, settings):
    with pytest.raises(InputError, match="already holds a run"):
        train(never_stopped, "demo", **settings)
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="files that a run would replace"):
        train(tmp_path, "demo", overwrite=True, **settings)


def test_overwrite_starts_again(tmp_path, never_stopped, settings):
    train(tmp_path, "demo", **settings | {"width": 16, "epochs": 1})
    train(tmp_path, "demo", overwrite=True, **settings)
    assert_close(state(tmp_path), state(never_stopped), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"lr": 1.0}, "started with --lr"),
        ({"data": "sample"}, "is not the data"),
        ({"recipe": "default-rope"}, "started with the recipe demo"),
    ],
)
def test_a_run_does_not_resume_as_another(never_stopped, changed, message):
    with pytest.raises(InputError, match=message):
        train(never_stopped, resume=True, **changed)
