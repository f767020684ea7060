"""What the labeler and the biaffine parser share: word states in, a sentence's arcs out."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, HeteroData
from torch_geometric.utils import scatter

from tcda_pyg.core.errors import warn
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.graphs.dag import edge_tensor
from tcda_pyg.graphs.schema import ARC, IN_SEQUENCE, IN_WORD
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.metrics.semeval import score_sentences
from tcda_pyg.models.base import Model
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.ssa.arcs import Arcs, arcs_to_opinions, opinions_to_arcs

# The class of a label that the training data never showed. The loss ignores it.
UNSEEN = -100


def projection(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LeakyReLU(0.1))


class SentenceModel(Model[Sentence]):
    main_metric = "sf1"

    def __init__(
        self, config: ModelConfig, encoder: Encoder, vocabulary: dict[str, list[str]]
    ) -> None:
        super().__init__(config, encoder)
        self.vocabulary = vocabulary
        self.classes = {key: {x: i for i, x in enumerate(own)} for key, own in vocabulary.items()}
        self.dropout = nn.Dropout(config.dropout)

    @property
    def graph_settings(self) -> object:
        c = self.config
        return (
            c.scheme,
            c.planes,
            c.head,
            c.conversion,
            c.label_unit,
            self.vocabulary,
            self.encoder.max_length,
        )

    def graphs(self, document: Sentence, labelled: bool) -> Iterator[HeteroData]:
        """Yield one graph, or one for each stretch of a sentence beyond the encoder's limit."""
        room = self.encoder.max_length - 2
        # A word's state is the mean of its pieces, so a word beyond the limit still has one.
        pieces = [self.encoder.tokenizer.pieces(word)[:room] for word in document.words]
        starts, used = [0], 0
        for index, own in enumerate(pieces):
            if used + len(own) > room:
                starts.append(index)
                used = 0
            used += len(own)
        if len(starts) > 1:
            warn(
                f"sentence {document.id!r} is longer than the encoder's limit, so it is read in "
                f"{len(starts)} parts, and no opinion spans two of them"
            )
        arcs = (
            opinions_to_arcs(document, self.config.head, self.config.conversion) if labelled else {}
        )
        for start, stop in zip(starts, [*starts[1:], len(pieces)], strict=True):
            graph = self._graph(pieces[start:stop])
            graph.words_before = torch.tensor([start])
            if labelled:
                inside = {
                    (head and head - start, dependent - start): relation
                    for (head, dependent), relation in arcs.items()
                    if start < dependent <= stop and (not head or start < head <= stop)
                }
                self.add_labels(graph, inside)
            yield graph

    def _graph(self, pieces: Sequence[Sequence[int]]) -> HeteroData:
        tokenizer = self.encoder.tokenizer
        ids = [tokenizer.start_id, *(piece for own in pieces for piece in own), tokenizer.end_id]
        # The start token stands for the root, word 0.
        word = torch.repeat_interleave(torch.tensor([1, *map(len, pieces)]))
        position = torch.arange(len(ids))
        graph = HeteroData()
        graph["token"].num_nodes, graph["token"].input_id = len(ids), torch.tensor(ids)
        graph["word"].num_nodes, graph["word"].number = (
            len(pieces) + 1,
            torch.arange(len(pieces) + 1),
        )
        graph["sequence"].num_nodes, graph["sequence"].length = 1, torch.tensor([len(ids)])
        graph[IN_WORD].edge_index = torch.stack([position[:-1], word])
        graph[IN_SEQUENCE].edge_index = torch.stack([position, torch.zeros_like(position)])
        graph[IN_SEQUENCE].position = position
        graph[IN_SEQUENCE].subtree = position.new_zeros(len(ids), 2)
        return graph

    def add_labels(self, graph: HeteroData, arcs: Arcs) -> None:
        graph[ARC].edge_index = edge_tensor(list(arcs))
        relations = [self.classes["relations"].get(relation, UNSEEN) for relation in arcs.values()]
        graph[ARC].y = torch.tensor(relations, dtype=torch.long)

    def check_labels(self, graphs: Sequence[HeteroData]) -> None:
        stores = (store for graph in graphs for store in graph.stores if "y" in store)
        # The first word is the root, which has no label.
        labels = (store.y[1:] if "number" in store else store.y for store in stores)
        if unseen := sum(int((y == UNSEEN).sum()) for y in labels):
            warn(
                f"{unseen} labels are new to the model that --init names, and cannot be learned; "
                "train without --init to keep them"
            )

    def word_states(self, batch: Batch) -> Tensor:
        token, word = batch[IN_WORD].edge_index
        states = self.encoder(batch).index_select(0, token)
        return self.dropout(scatter(states, word, dim_size=batch["word"].num_nodes, reduce="mean"))

    @abstractmethod
    def relation_logits(self, words: Tensor, edge_index: Tensor) -> Tensor: ...

    def relation_loss(self, words: Tensor, batch: Batch) -> Tensor:
        logits = self.relation_logits(words, batch[ARC].edge_index).float()
        return nn.functional.cross_entropy(logits, batch[ARC].y, reduction="sum")

    def classify(
        self, words: Tensor, pairs: list[list[tuple[int, int]]], batch: Batch
    ) -> list[Arcs]:
        """Give the best relation to each graph's pairs."""
        roots = batch["word"].ptr.tolist()
        edges = [
            (root + h, root + d) for root, own in zip(roots, pairs, strict=False) for h, d in own
        ]
        logits = self.relation_logits(words, edge_tensor(edges).to(words.device))
        best = iter(logits.argmax(-1).tolist())
        return [{pair: self.vocabulary["relations"][next(best)] for pair in own} for own in pairs]

    def assemble(self, document: Sentence, found: list[tuple[HeteroData, Arcs]]) -> Sentence:
        arcs: Arcs = {}
        for graph, own in found:
            start = int(graph.words_before)
            arcs |= {(h and h + start, d + start): relation for (h, d), relation in own.items()}
        return arcs_to_opinions(document, arcs, self.config.conversion)

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores:
        return score_sentences(gold, predicted, self.config.head)
