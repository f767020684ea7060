"""A model: its config and its parts, and the way of a document through them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate.utils import recursively_apply
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.datasets.graph_dataset import GraphDataset
from tcda_pyg.encoders.dropout import use_fast_dropout
from tcda_pyg.encoders.encoder import Encoder
from tcda_pyg.encoders.precision import Precision, autocast, without_cudnn_attention
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.tasks.base import Vocabulary
from tcda_pyg.tasks.config import ModelConfig
from tcda_pyg.tasks.lanes import in_lanes, is_lane
from tcda_pyg.tasks.registry import architecture_of
from tcda_pyg.tasks.settings import checked_model_config

BATCH_TOKENS = 1024


class Part(NamedTuple):
    """What was found in one graph of a document, and whether that graph is its last."""

    document: Any
    found: Any
    last: bool


class Model:
    """An untrained model over a pretrained encoder, or over the shape of a saved one.

    Attributes:
        processor: Turns documents into graphs, and graphs into a typed batch.
        network: The ``nn.Module``, from that batch to logits.
        loss: Gives the terms of the loss from the logits and the batch.
        decoder: Turns logits into findings.
        threshold: The score that a finding needs by default.
    """

    def __init__(
        self,
        config: ModelConfig,
        vocabulary: Vocabulary,
        encoder_folder: Path | None = None,
        safetensors_only: bool = False,
    ) -> None:
        self.encoder = Encoder(config.encoder, encoder_folder, safetensors_only)
        config = config if self.encoder.packs else config.without_tree_mask()
        self.config, self.vocabulary = config.updated(revision=self.encoder.revision), vocabulary
        self.architecture = architecture_of(config.scheme)
        self.task = self.architecture.task
        parts = self.architecture.build(self.config, self.encoder, vocabulary)
        self.processor, self.network, self.loss, self.decoder = parts
        use_fast_dropout(self.network)
        self.threshold = self.decoder.thresholds[len(self.decoder.thresholds) // 3]

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def dataset(self, documents: Sequence[Any], labelled: bool = True) -> GraphDataset:
        """Return the documents' graphs as a cached PyG dataset."""
        tokenizer = self.encoder.tokenizer
        pieces = tokenizer.pretrained.backend_tokenizer.to_str()
        cutting = tokenizer.word_spaces, tokenizer.chinese_words
        key = self.processor.cache_key, pieces, cutting, labelled
        return GraphDataset(documents, partial(self.processor.graphs, labelled=labelled), key)

    def prepare(self, graphs: Batch | Sequence[HeteroData]) -> Any:
        """Return the network's input, on its device, for a PyG batch or a list of graphs."""
        together = graphs if isinstance(graphs, Batch) else Batch.from_data_list(list(graphs))
        batch, device = self.processor.batch(together), self.device
        if device.type == "cuda":
            return recursively_apply(lambda x: x.pin_memory().to(device, non_blocking=True), batch)
        return batch if device.type == "cpu" else recursively_apply(lambda x: x.to(device), batch)

    def parts(
        self,
        documents: Iterable[tuple[Any, Iterable[HeteroData]]],
        threshold: float,
        precision: Precision,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Part]:
        """Yield what is found in each graph of each document, in order."""
        self.network.eval()

        def read(queue: list[tuple[Any, HeteroData, bool]]) -> list[Part]:
            batch = self.prepare([graph for _, graph, _ in queue])
            # The choice of kernels is global, so two lanes must not both set and restore it.
            kernels = nullcontext() if is_lane() else without_cudnn_attention()
            with torch.inference_mode(), autocast(self.device, precision), kernels:
                outputs = self.decoder(self.network(batch), batch, threshold)
            return [
                Part(document, self.decoder.place(document, graph, found), last)
                for (document, graph, last), found in zip(queue, outputs, strict=True)
            ]

        # Whoever asks for small batches may be waiting for one answer to send the next text.
        each = in_lanes if self.device.type == "cpu" and batch_tokens >= BATCH_TOKENS else map
        for parts in each(read, in_batches(documents, batch_tokens)):
            yield from parts

    def annotate(
        self,
        documents: Iterable[tuple[Any, Iterable[HeteroData]]],
        threshold: float,
        precision: Precision,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Any]:
        """Yield each document with its findings, in order, as soon as all its graphs are read."""
        found = []
        for part in self.parts(documents, threshold, precision, batch_tokens):
            found.append(part.found)
            if part.last:
                yield self.decoder.join(part.document, found)
                found = []


def in_batches(
    documents: Iterable[tuple[Any, Iterable[HeteroData]]], batch_tokens: int
) -> Iterator[list[tuple[Any, HeteroData, bool]]]:
    """Yield runs of graphs, each with its document and whether it is that document's last."""
    queue, tokens = [], 0
    for document, graphs in documents:
        for graph, following in pairwise(chain(graphs, [None])):
            assert graph is not None
            queue.append((document, graph, following is None))
            tokens += graph[IN_SEQUENCE].num_edges
            if tokens >= batch_tokens:
                yield queue
                queue, tokens = [], 0
    if queue:
        yield queue


def new_model(documents: Sequence[Any], **settings: Any) -> Model:
    """Return an untrained model, for a training loop of your own.

    Args:
        documents: The training documents, from which a sentence model takes its label sets.
        settings: The model's settings, by the names of their flags.
    """
    config = checked_model_config(settings)
    return Model(config, architecture_of(config.scheme).vocabulary(config, documents))
