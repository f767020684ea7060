"""Sentences as graphs, for every model of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch_geometric.data import Batch, HeteroData
from torch_geometric.utils import scatter

from tcda_pyg.core.errors import warn
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.encoders.config import EncoderConfig
from tcda_pyg.encoders.encoder import Encoder
from tcda_pyg.graphs.dag import edge_tensor
from tcda_pyg.graphs.schema import ARC, IN_SEQUENCE, IN_WORD
from tcda_pyg.ssa.arcs import Arcs, opinions_to_arcs
from tcda_pyg.tasks.base import Inputs, Processor, Vocabulary
from tcda_pyg.tasks.sentences.config import SentenceConfig

# The class of a label that the training data never showed. The loss ignores it.
UNSEEN = -100


class Words(NamedTuple):
    """The words of a batch, graph after graph. Each graph's first stands for the root."""

    membership: Tensor  # [2, tokens]: a token and its word
    starts: list[int]  # each graph's root, and then the number of words

    @classmethod
    def of(cls, graphs: Batch) -> "Words":
        return cls(graphs[IN_WORD].edge_index, graphs["word"].ptr.tolist())

    def states(self, tokens: Tensor) -> Tensor:
        """Give each word the mean of its pieces' states."""
        token, word = self.membership
        pieces = tokens.index_select(0, token)
        return scatter(pieces, word, dim_size=self.starts[-1], reduce="mean")


class GoldArcs(NamedTuple):
    edge_index: Tensor
    relations: Tensor

    @classmethod
    def of(cls, graphs: Batch) -> "GoldArcs | None":
        return cls(graphs[ARC].edge_index, graphs[ARC].y) if ARC in graphs.edge_types else None


class SentenceProcessor(Processor[Sentence, Inputs]):
    def __init__(self, config: SentenceConfig, encoder: Encoder, vocabulary: Vocabulary) -> None:
        self.config, self.encoder = config, encoder
        self.classes = {key: {x: i for i, x in enumerate(own)} for key, own in vocabulary.items()}

    @property
    def cache_key(self) -> object:
        labelling = replace(self.config, encoder=EncoderConfig(), dropout=0.0)
        return labelling, self.classes, self.encoder.max_length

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
