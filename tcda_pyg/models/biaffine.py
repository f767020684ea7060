"""The biaffine baseline for structured sentiment, which scores every pair of words."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.core.sentence import Sentence
from tcda_pyg.graphs.schema import ARC
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.models.padding import Padding
from tcda_pyg.models.sentence_model import UNSEEN, SentenceModel, projection
from tcda_pyg.ssa.arcs import Arcs, opinions_to_arcs

_ARC_WEIGHT = 3.0


def biaffine_vocabulary(config: ModelConfig, sentences: Iterable[Sentence]) -> dict[str, list[str]]:
    graphs = (opinions_to_arcs(sentence, config.head, config.conversion) for sentence in sentences)
    return {"relations": sorted({relation for arcs in graphs for relation in arcs.values()})}


class _Biaffine(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.heads, self.dependents = projection(width, width), projection(width, width)
        self.weight = nn.Parameter(torch.zeros(width + 1, classes, width + 1))

    def forward(self, heads: Tensor, dependents: Tensor) -> tuple[Tensor, Tensor]:
        """Return ``[n, classes, width + 1]`` and ``[n, width + 1]``, the scores' factors."""
        # The appended ones give the bias terms.
        heads = functional.pad(self.heads(heads), (0, 1), value=1.0)
        dependents = functional.pad(self.dependents(dependents), (0, 1), value=1.0)
        return torch.einsum("ni,icj->ncj", heads, self.weight), dependents


class BiaffineParser(SentenceModel):
    def __init__(
        self, config: ModelConfig, encoder: Encoder, vocabulary: dict[str, list[str]]
    ) -> None:
        super().__init__(config, encoder, vocabulary)
        self.arcs = _Biaffine(encoder.width, 2)
        self.relations = _Biaffine(encoder.width, len(vocabulary["relations"]))

    def collate(self, graphs: Sequence[HeteroData], labelled: bool = False) -> Batch:
        batch = super().collate(graphs)
        word = batch["word"]
        batch.padding = Padding.of(word.batch)
        batch.possible = batch.padding.mask[:, :, None] & batch.padding.mask[:, None, :]
        batch.possible[:, :, 0] = False
        if labelled:
            head, dependent = batch[ARC].edge_index
            batch.gold = torch.where(batch.possible, 0, UNSEEN)
            batch.gold[word.batch[head], word.number[head], word.number[dependent]] = 1
        return batch

    def _arc_logits(self, words: Tensor, batch: Batch) -> Tensor:
        heads, dependents = map(batch.padding.pad, self.arcs(words, words))
        return torch.einsum("bhcj,bdj->bchd", heads, dependents).float()

    def relation_logits(self, words: Tensor, edge_index: Tensor) -> Tensor:
        heads, dependents = self.relations(words[edge_index[0]], words[edge_index[1]])
        return (heads * dependents[:, None]).sum(-1)

    def forward(self, batch: Batch) -> Tensor:
        words = self.word_states(batch)
        arcs = functional.cross_entropy(self._arc_logits(words, batch), batch.gold, reduction="sum")
        return torch.stack([_ARC_WEIGHT * arcs, self.relation_loss(words, batch)])

    def loss_scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        pairs = sum(graph["word"].num_nodes * (graph["word"].num_nodes - 1) for graph in graphs)
        return [max(1, pairs), max(1, sum(graph[ARC].num_edges for graph in graphs))]

    def decode(self, batch: Batch, threshold: float) -> list[Arcs]:
        words = self.word_states(batch)
        chosen = (self._arc_logits(words, batch).argmax(1) == 1) & batch.possible
        pairs: list[list[tuple[int, int]]] = [[] for _ in range(batch.num_graphs)]
        for graph, head, dependent in chosen.nonzero().tolist():
            pairs[graph].append((head, dependent))
        return self.classify(words, pairs, batch)
