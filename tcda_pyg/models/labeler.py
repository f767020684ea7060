"""Structured sentiment by sequence labeling (Imran et al., 2026)."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.graphs.schema import ARC
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.models.sentence_model import UNSEEN, SentenceModel, projection
from tcda_pyg.sentence import Sentence
from tcda_pyg.ssa.arcs import Arcs, opinions_to_arcs
from tcda_pyg.ssa.encodings import Encoding, Scheme


def encoding_of(config: ModelConfig) -> Encoding:
    return Encoding(cast(Scheme, config.scheme), config.planes)


def labeler_vocabulary(config: ModelConfig, sentences: Iterable[Sentence]) -> dict[str, list[str]]:
    """Return the relations, and the values of each part of a label, that the sentences show."""
    encoding = encoding_of(config)
    labels: set[str] = set()
    relations: set[str] = set()
    for sentence in sentences:
        arcs = opinions_to_arcs(sentence, config.head, config.conversion)
        own, carried = encoding.encode(arcs, len(sentence.tokens))
        labels.update(own)
        relations.update(carried.values())
    parts = zip(*(encoding.split(label, config.label_unit) for label in labels), strict=True)
    return {"relations": sorted(relations)} | {
        f"part {i}": sorted(set(x)) for i, x in enumerate(parts)
    }


class Labeler(SentenceModel):
    def __init__(
        self, config: ModelConfig, encoder: Encoder, vocabulary: dict[str, list[str]]
    ) -> None:
        super().__init__(config, encoder, vocabulary)
        self.encoding = encoding_of(config)
        self.parts = [key for key in vocabulary if key != "relations"]
        self.sizes = [len(vocabulary[key]) for key in self.parts]
        self.labels = projection(encoder.width, sum(self.sizes))
        self.heads = projection(encoder.width, encoder.width // 2)
        self.dependents = projection(encoder.width, encoder.width // 2)
        self.relations = projection(encoder.width // 2 * 2, len(vocabulary["relations"]))

    def add_labels(self, graph: HeteroData, arcs: Arcs) -> None:
        labels, relations = self.encoding.encode(arcs, graph["word"].num_nodes - 1)
        super().add_labels(graph, relations)
        rows = [[UNSEEN] * len(self.parts)]
        for label in labels:
            parts = zip(self.parts, self.encoding.split(label, self.config.label_unit), strict=True)
            rows.append([self.classes[key].get(part, UNSEEN) for key, part in parts])
        graph["word"].y = torch.tensor(rows)

    def relation_logits(self, words: Tensor, edge_index: Tensor) -> Tensor:
        head, dependent = edge_index
        joined = torch.cat([self.heads(words)[head], self.dependents(words)[dependent]], dim=-1)
        return self.relations(joined)

    def forward(self, batch: Batch) -> Tensor:
        words = self.word_states(batch)
        parts = zip(
            self.labels(words).float().split(self.sizes, dim=-1), batch["word"].y.T, strict=True
        )
        labels = [functional.cross_entropy(logits, y, reduction="sum") for logits, y in parts]
        return torch.stack([torch.stack(labels).sum(), self.relation_loss(words, batch)])

    def loss_scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        words = sum(graph["word"].num_nodes - 1 for graph in graphs)
        return [max(1, words), max(1, sum(graph[ARC].num_edges for graph in graphs))]

    def decode(self, batch: Batch, threshold: float) -> list[Arcs]:
        words = self.word_states(batch)
        columns = [
            [self.vocabulary[key][best] for best in logits.argmax(-1).tolist()]
            for key, logits in zip(
                self.parts, self.labels(words).split(self.sizes, dim=-1), strict=True
            )
        ]
        labels = [
            self.encoding.join(row, self.config.label_unit) for row in zip(*columns, strict=True)
        ]
        bounds = pairwise(batch["word"].ptr.tolist())
        pairs = [self.encoding.decode(labels[root + 1 : stop]) for root, stop in bounds]
        return [self.encoding.restore(arcs) for arcs in self.classify(words, pairs, batch)]
