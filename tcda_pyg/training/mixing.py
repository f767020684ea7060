"""Which graphs each epoch reads, of one corpus or of several."""

import random
from collections.abc import Sequence

import torch
from torch_geometric.data import HeteroData

from tcda_pyg.datasets.corpus import Corpus


class Mixture:
    """The order follows from the seed and the epoch alone, so that a resumed run repeats it."""

    def __init__(self, corpora: Sequence[tuple[Corpus, Sequence[HeteroData]]], seed: int) -> None:
        self.seed = seed
        self.shares: list[tuple[Sequence[HeteroData], int]] = []
        for corpus, graphs in corpora:
            for graph in graphs:
                graph.convention = torch.tensor([corpus.convention])
                graph.unlabelled_targets = torch.tensor(["targets" in corpus.unlabelled])
                graph.unlabelled_lone_spans = torch.tensor(["lone_spans" in corpus.unlabelled])
            count = max(1, round(corpus.weight * len(graphs)))
            if count % len(graphs):
                graphs = random.Random(seed).sample(graphs, len(graphs))
            self.shares.append((graphs, count))

    def __len__(self) -> int:
        return sum(count for _, count in self.shares)

    def epoch(self, number: int) -> list[HeteroData]:
        """Each corpus goes on where the epoch before left it."""
        chosen = [
            graphs[index % len(graphs)]
            for graphs, count in self.shares
            for index in range(number * count, (number + 1) * count)
        ]
        return random.Random(f"{self.seed}/{number}").sample(chosen, len(chosen))

    def read_in(self, epochs: int) -> list[HeteroData]:
        """Return each graph that so many epochs read, once."""
        return [graph for graphs, count in self.shares for graph in graphs[: count * epochs]]
