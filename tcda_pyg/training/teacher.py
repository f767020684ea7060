"""Gives a span model the heads that one with another encoder, larger or smaller, has learned.

Heads take far longer to learn than an encoder takes to suit them. So the student's states are
mapped to the teacher's by least squares, and that map is folded into the heads' first layers.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from tcda_pyg.core.errors import InputError
from tcda_pyg.encoders.precision import Precision, autocast
from tcda_pyg.graphs.schema import IN_UTTERANCE
from tcda_pyg.tasks.model import Model
from tcda_pyg.tasks.quadruples.spans.network import SpanScorer
from tcda_pyg.tasks.storage import copy_weights, find_model, load_model

_TOKENS = 15_000
_LEAST_NOISE, _LEAST_ENERGY = 0.01, 0.1
_READERS = ("narrow.0", "score_parts", "state_parts")
# A post, a word's first character (-1 for a marker), and whether this is the word's first piece.
_Place = tuple[int, int, bool]


@torch.no_grad()
def take_heads(
    student: Model, name: str, documents: Sequence[Any], precision: Precision = "fp32"
) -> None:
    """Replace the student's heads, fitting the map on a sample of the documents."""
    folder = find_model(name)
    teacher = load_model(folder)
    if not isinstance(student.network, SpanScorer) or type(teacher.network) is not type(
        student.network
    ):
        raise InputError(f"--teacher {name} and --scheme must both be spans, or both choices")
    teacher.encoder.merge_adapters()
    with autocast(teacher.device, precision):
        own, wanted = _paired_states(student, teacher, documents)
    linear, shift = least_squares(own, wanted, max(student.config.dropout, _LEAST_NOISE))

    heads, width = _heads(teacher), teacher.encoder.width
    for reader in _READERS:
        weight, bias = heads[f"{reader}.weight"], heads[f"{reader}.bias"]
        heads[f"{reader}.weight"] = torch.cat([weight[:, :width] @ linear, weight[:, width:]], 1)
        heads[f"{reader}.bias"] = bias + weight[:, :width] @ shift
    if "conventions" in heads:
        heads["conventions"] = heads["conventions"] @ torch.linalg.pinv(linear, rtol=0.01).T
    copy_weights(heads, _heads(student), folder)


def least_squares(inputs: Tensor, outputs: Tensor, dropout: float) -> tuple[Tensor, Tensor]:
    """Return the weight and bias that best give the outputs from inputs under that dropout."""
    x, y = functional.pad(inputs, (0, 1), value=1).double(), outputs.double()
    energy = inputs.square().sum(0)
    # Some encoders have channels that are all but zero, which would get enormous weights.
    energy = energy.clamp(min=_LEAST_ENERGY * float(energy.mean()))
    noise = dropout / (1 - dropout) * functional.pad(energy, (0, 1))
    solution = torch.linalg.solve(x.T @ x + noise.diag(), x.T @ y).float()
    return solution[:-1].T, solution[-1]


def _heads(model: Model) -> dict[str, Tensor]:
    weights = model.network.state_dict().items()
    return {name: value for name, value in weights if not name.startswith("encoder.")}


def _paired_states(
    student: Model, teacher: Model, documents: Sequence[Any]
) -> tuple[Tensor, Tensor]:
    own: list[Tensor] = []
    wanted: list[Tensor] = []
    for index in torch.randperm(len(documents)).tolist():
        small, large = (_states(model, documents[index]) for model in (student, teacher))
        shared = sorted(small.keys() & large.keys())
        own += [small[place] for place in shared]
        wanted += [large[place] for place in shared]
        if len(own) >= _TOKENS:
            break
    return torch.stack(own), torch.stack(wanted)


def _states(model: Model, document: Any) -> dict[_Place, Tensor]:
    """Key the first window's states by their places, as two encoders may cut a word differently."""
    [graph] = islice(model.processor.graphs(document, labelled=False), 1)
    sequences, token = model.prepare([graph]).sequences, graph["token"]
    states = sequences.average_copies(model.encoder.eval()(sequences))
    posts = graph["utterance"].source[graph[IN_UTTERANCE].edge_index[1]]
    places = zip(
        posts.tolist(), token.offsets[:, 0].tolist(), token.word_edges[:, 0].tolist(), strict=True
    )
    return dict(zip(places, states, strict=True))
