"""D-RoPE inside ordinary attention: each node of a tree has to name its parent's colour.

The nodes come as a plain sequence. With positions along that sequence, no fixed distance leads to
the parent; with positions in the tree, one does.
"""

import random

import torch
from torch import Tensor, nn

from tcda_pyg.graphs import tree_positions
from tcda_pyg.nn import DRoPE

NODES, COLOURS, WIDTH = 12, 8, 32


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(COLOURS, WIDTH)
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH)
        self.rope = DRoPE(WIDTH // 2, WIDTH // 2)
        self.classify = nn.Linear(WIDTH, COLOURS)

    def forward(self, colours: Tensor, *positions: Tensor) -> Tensor:
        query, key, value = self.query_key_value(self.embed(colours)).chunk(3, dim=-1)
        scores = self.rope(query, key, *positions) * WIDTH**-0.5
        return self.classify(scores.softmax(-1) @ value)


def random_trees(count: int, as_tree: bool) -> tuple[list[Tensor], Tensor]:
    """Return the colours and the positions, and the answer for each node but the root."""
    trees = [[-1, *map(random.randrange, range(1, NODES))] for _ in range(count)]
    places = [tree_positions(tree if as_tree else range(-1, NODES - 1)) for tree in trees]
    colours = torch.randint(COLOURS, (count, NODES))
    answers = colours.gather(1, torch.tensor(trees)[:, 1:])
    return [colours, *map(torch.stack, zip(*places, strict=True))], answers


def accuracy(as_tree: bool) -> float:
    model = Attention()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(300):
        inputs, answers = random_trees(16, as_tree)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(*inputs)[:, 1:].mT, answers).backward()
        optimizer.step()
    inputs, answers = random_trees(200, as_tree)
    return (model(*inputs)[:, 1:].argmax(-1) == answers).float().mean().item()


random.seed(0)
torch.manual_seed(0)
results = {"tree positions": accuracy(True), "sequence positions": accuracy(False)}
for name, value in results.items():
    print(f"{name:<20}{value:.1%}")
