"""The graphs that a run trains and validates on."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from accelerate.utils import gather_object
from torch_geometric.data import HeteroData

from tcda_pyg.core.console import progress_bar
from tcda_pyg.datasets.graph_dataset import numbered_graphs
from tcda_pyg.encoders.precision import Precision, autocast, without_cudnn_attention
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.tasks.model import BATCH_TOKENS, Model, in_batches
from tcda_pyg.training.processes import Processes

# Frozen states by the digest of their encoder, and then of their input.
FrozenCache = dict[str, dict[bytes, torch.Tensor]]


def prepare_graphs(
    model: Model, documents: Sequence[Any], labelled: bool, cached: bool = True
) -> list[HeteroData]:
    if not documents:
        return []
    tokenizer = model.encoder.tokenizer
    if cached:
        graphs = list(model.dataset(documents, labelled))
    else:
        graphs = list(
            numbered_graphs(documents, partial(model.processor.graphs, labelled=labelled))
        )
    ids = torch.cat([graph["token"].input_id for graph in graphs])
    tokenizer.warn_of_unknowns(int((ids == tokenizer.unknown_id).sum()), len(ids))
    return graphs


@torch.no_grad()
def attach_frozen_states(
    model: Model,
    graphs: Sequence[HeteroData],
    precision: Precision,
    cache: FrozenCache,
    processes: Processes | None = None,
) -> None:
    """Store the frozen layers' output on each graph. Runs that share a cache compute it once.

    Several processes each read a share of the batches, and all get all of the output.
    """
    encoder = model.encoder.eval()
    digest = hashlib.sha256(precision.encode())
    for part in (encoder.transformer.embeddings, encoder.layers[: encoder.frozen_layers]):
        for weight in part.parameters():
            digest.update(weight.detach().cpu().contiguous().numpy().data)
    if digest.hexdigest() not in cache:
        cache.clear()
    known = cache.setdefault(digest.hexdigest(), {})
    keys = list(map(_input_digest, graphs))
    unread = {key: graph for key, graph in zip(keys, graphs, strict=True) if key not in known}
    # Each graph stands in as a document of one part, under its key.
    batches = list(in_batches(((key, [graph]) for key, graph in unread.items()), BATCH_TOKENS))
    rank, size = (processes.rank, processes.size) if processes else (0, 1)
    bar = progress_bar(show=rank == 0)
    with bar, autocast(model.device, precision), without_cudnn_attention():
        starts = range(0, len(batches), size)
        for start in bar.track(starts, description="Reading with the frozen layers"):
            turn = batches[start : start + size]
            mine = (model.prepare([graph for _, graph, _ in x]) for x in turn[rank : rank + 1])
            read = [encoder.frozen_states(batch.sequences).cpu() for batch in mine]
            for queue, states in zip(turn, gather_object(read) if size > 1 else read, strict=True):
                parts = states.split([graph[IN_SEQUENCE].num_edges for _, graph, _ in queue])
                known.update(zip((key for key, _, _ in queue), parts, strict=True))
    for key, graph in zip(keys, graphs, strict=True):
        graph[IN_SEQUENCE].frozen_states = known[key]


def _input_digest(graph: HeteroData) -> bytes:
    store = graph[IN_SEQUENCE]
    inputs = graph["token"].input_id, store.edge_index, store.position, store.subtree
    return hashlib.sha256(b"".join(x.numpy().tobytes() for x in inputs)).digest()
