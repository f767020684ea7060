"""What the training loop and the extractor need of any model."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.core.answers import Detail
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder

Document = TypeVar("Document", Conversation, Sentence)
BATCH_TOKENS = 1024


class Model(nn.Module, ABC, Generic[Document]):
    """A model, with its way from documents to graphs and from outputs back to documents.

    Whatever depends on the data's shape is worked out on the host, in :meth:`collate`, so that a
    training step never waits on the device.
    """

    # The score that picks the best epoch.
    main_metric: ClassVar[str]
    # The thresholds that validation chooses among.
    thresholds: ClassVar[tuple[float, ...]] = (0.0,)

    def __init__(self, config: ModelConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = replace(config, revision=encoder.revision)
        self.encoder = encoder
        self.threshold = self.thresholds[len(self.thresholds) // 3]
        # The label sets, of a model that takes them from its training data.
        self.vocabulary: dict[str, list[str]] = {}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    @abstractmethod
    def graph_settings(self) -> object:
        """All that :meth:`graphs` depends on besides the tokenizer, to key a cache."""

    @abstractmethod
    def graphs(self, document: Document, labelled: bool) -> Iterator[HeteroData]:
        """Yield the graphs, at least one, that cover a document."""

    def collate(self, graphs: Sequence[HeteroData], labelled: bool = False) -> Batch:
        """Batch graphs, with the plans that the forward pass follows."""
        batch = Batch.from_data_list(list(graphs))
        batch.encoder_plan = self.encoder.plan(batch)
        return batch

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """Return the terms of the loss, each summed over the batch."""

    @abstractmethod
    def loss_scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        """Return what to divide each term by, for a step's graphs on all processes together."""

    @abstractmethod
    def decode(self, batch: Batch, threshold: float) -> list[Any]:
        """Return what is found in each graph."""

    @abstractmethod
    def assemble(self, document: Document, found: list[tuple[HeteroData, Any]]) -> Document:
        """Return the document with what was found in its graphs."""

    def select(self, document: Document, threshold: float, detail: Detail) -> Document:
        """Keep the findings to report."""
        return document

    @abstractmethod
    def score(self, gold: Sequence[Document], predicted: Sequence[Document]) -> Scores: ...

    def check_labels(self, graphs: Sequence[HeteroData]) -> None:
        """Warn of training labels that the model cannot learn."""

    def to_device(self, batch: Batch) -> Batch:
        if self.device.type == "cuda":
            batch = batch.pin_memory()
        return batch.to(self.device, non_blocking=self.device.type == "cuda")

    def annotate(
        self,
        documents: Iterable[tuple[Document, Iterable[HeteroData]]],
        threshold: float,
        autocast: Callable[[], AbstractContextManager[Any]],
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Document]:
        """Yield each document with its findings, in order, as soon as all its graphs are read."""
        self.eval()
        waiting: deque[tuple[Document, list[tuple[HeteroData, Any]]]] = deque()
        queue: list[tuple[HeteroData, list[tuple[HeteroData, Any]]]] = []

        def run_queue() -> None:
            batch = self.to_device(self.collate([graph for graph, _ in queue]))
            with torch.inference_mode(), autocast():
                outputs = self.decode(batch, threshold)
            for (graph, found), output in zip(queue, outputs, strict=True):
                found.append((graph, output))
            queue.clear()

        tokens = 0
        for document, graphs in documents:
            waiting.append((document, []))
            for graph in graphs:
                if tokens >= batch_tokens and queue:
                    run_queue()
                    tokens = 0
                    while len(waiting) > 1:
                        yield self.assemble(*waiting.popleft())
                queue.append((graph, waiting[-1][1]))
                tokens += graph[IN_SEQUENCE].num_edges
        if queue:
            run_queue()
        while waiting:
            yield self.assemble(*waiting.popleft())
