"""Run under torchrun: saves a step's gradient, and then trains and predicts."""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import torch

from tcda_pyg.cli import main
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.tasks.storage import trainable_weights
from tcda_pyg.training.config import RunConfig
from tcda_pyg.training.data import attach_frozen_states
from tcda_pyg.training.processes import Processes
from tcda_pyg.training.step import Stepper
from tests.tiny import graphs_of, tiny_model, tiny_settings


def gradients(recipe, encoder, graphs=3, **settings):
    settings |= {"dropout": 0.0, "encoder_dropout": 0.0}
    config = RunConfig.from_flat(tiny_settings(recipe, encoder, **settings))
    model, processes = (
        tiny_model(recipe, encoder, **settings),
        Processes.start(config.machine.device),
    )
    if config.machine.checkpointing:
        model.encoder.enable_checkpointing()
    model.network.to(processes.device).train()
    Stepper(model, config, processes, 1).backward(graphs_of(model)[:graphs])
    return {name: w.grad.cpu() for name, w in trainable_weights(model).items()}


def all_gradients(encoder):
    steps = [("paper", 3), ("demo", 3), ("demo", 1), ("sentences", 3)]
    return [gradients(recipe, encoder, graphs, device="cpu") for recipe, graphs in steps]


@patch("tcda_pyg.training.data.BATCH_TOKENS", 1)
def frozen_states(encoder):
    model = tiny_model("demo", encoder, frozen_layers=1)
    graphs = graphs_of(model)[:3]
    attach_frozen_states(model, graphs, "fp32", {}, Processes.start("cpu"))
    return [graph[IN_SEQUENCE].frozen_states for graph in graphs]


if __name__ == "__main__":
    folder, encoder, commands = sys.argv[1:]
    torch.save(all_gradients(encoder), Path(folder, f"gradients-{os.environ['RANK']}.pt"))
    torch.save(frozen_states(encoder), Path(folder, f"frozen-{os.environ['RANK']}.pt"))
    sys.exit(max(main(command) for command in json.loads(commands)))
