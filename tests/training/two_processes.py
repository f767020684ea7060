"""Run under torchrun: saves a step's gradient, and then trains and predicts."""

import json
import os
import sys
from pathlib import Path

import torch

from tcda_pyg.cli import main
from tcda_pyg.training.loop import Stepper
from tcda_pyg.training.run import make_accelerator
from tests.tiny import graphs_of, tiny_config, tiny_model


def gradients(recipe, encoder, graphs=3, **settings):
    settings |= {"dropout": 0.0, "encoder_dropout": 0.0}
    config, model = (
        tiny_config(recipe, encoder, **settings),
        tiny_model(recipe, encoder, **settings),
    )
    accelerator = make_accelerator(config)
    if config.checkpointing:
        model.encoder.enable_checkpointing()
    model.to(accelerator.device).train()
    Stepper(model, config, accelerator, 1).backward(graphs_of(model)[:graphs])
    return {name: w.grad.cpu() for name, w in model.named_parameters() if w.requires_grad}


def all_gradients(encoder):
    steps = [("paper", 3), ("demo", 3), ("demo", 1), ("sentences", 3)]
    return [gradients(recipe, encoder, graphs, device="cpu") for recipe, graphs in steps]


if __name__ == "__main__":
    folder, encoder, commands = sys.argv[1:]
    torch.save(all_gradients(encoder), Path(folder, f"gradients-{os.environ['RANK']}.pt"))
    sys.exit(max(main(command) for command in json.loads(commands)))
