"""The device and the processes of one run."""

from typing import Literal, NamedTuple

import torch
from accelerate import PartialState

from tcda_pyg.encoders.precision import runs_on_cpu


class Processes(NamedTuple):
    """accelerate's state is a singleton, so it names the device only where torchrun fixes that.

    No ``Accelerator`` is made: it would add a gradient scaler when the environment asks for fp16.
    """

    state: PartialState
    device: torch.device

    @classmethod
    def start(cls, device: Literal["auto", "cpu", "cuda"]) -> "Processes":
        on_cpu = runs_on_cpu(device)
        state = PartialState(cpu=on_cpu)
        alone = torch.device("cpu" if on_cpu else "cuda")
        return cls(state, state.device if state.num_processes > 1 else alone)

    @property
    def rank(self) -> int:
        return self.state.process_index

    @property
    def size(self) -> int:
        return self.state.num_processes

    @property
    def is_main(self) -> bool:
        return self.state.is_main_process
