"""Structured sentiment by sequence labeling (Imran et al., 2026)."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.core.sentence import Sentence
from tcda_pyg.graphs.schema import ARC
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.models.sentence_model import UNSEEN, SentenceModel, projection
from tcda_pyg.ssa.arcs import Arcs, opinions_to_arcs
from tcda_pyg.ssa.encodings import Encoding, Scheme
from tcda_pyg.ssa.search import best_balanced

# Balanced decoding weighs this many labels a word, within this log-probability of its best.
_OPTIONS, _MARGIN = 8, 8.0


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
        options = self._best_labels(words, _OPTIONS if self.config.decoding == "balanced" else 1)
        pairs = [
            self.encoding.decode(best_balanced(self.encoding, options[root + 1 : stop]))
            for root, stop in pairwise(batch["word"].ptr.tolist())
        ]
        return [self.encoding.restore(arcs) for arcs in self.classify(words, pairs, batch)]

    def _best_labels(self, words: Tensor, count: int) -> list[list[tuple[float, str]]]:
        """Return each word's likeliest whole labels, best first, with their log-probabilities."""
        scores = words.new_zeros(len(words), 1, dtype=torch.float32)
        chosen = words.new_zeros(len(words), 1, 0, dtype=torch.long)
        for logits in self.labels(words).float().split(self.sizes, dim=-1):
            joined = (scores[:, :, None] + logits.log_softmax(-1)[:, None]).flatten(1)
            scores, best = joined[:, :, None].topk(min(count, joined.size(1)), dim=1)
            scores, earlier = scores[..., 0], chosen.take_along_dim(best // logits.size(1), dim=1)
            chosen = torch.cat([earlier, best % logits.size(1)], dim=-1)

        @cache
        def label(*classes: int) -> str:
            parts = [self.vocabulary[key][i] for key, i in zip(self.parts, classes, strict=True)]
            return self.encoding.join(parts, self.config.label_unit)

        return [
            [(x, label(*row)) for x, row in zip(own, rows, strict=True) if x >= own[0] - _MARGIN]
            for own, rows in zip(scores.tolist(), chosen.tolist(), strict=True)
        ]
