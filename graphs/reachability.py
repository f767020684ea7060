"""A graph-level task that needs long paths: can the goal be reached from the start?

Each graph is a random DAG of two parts, each 16 nodes deep. The start and the goal lie in the same
part half of the time. Every model has two layers.
"""

import random
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GATv2Conv, RGCNConv, global_max_pool

from tcda_pyg.graphs import TopologicalLevels
from tcda_pyg.nn import DAGSchedule, TCDAGConv

DEPTH, WIDTH, EPOCHS = 16, 24, 6


def random_graph() -> Data:
    steps = [(node, node + 1, 0) for node in range(DEPTH - 1)]
    edges = []
    for offset in (0, DEPTH):
        skips = [(node, node + 2, 1) for node in random.sample(range(DEPTH - 2), 2)]
        edges += [(a + offset, b + offset, relation) for a, b, relation in steps + skips]
    start, goal = sorted(random.sample(range(DEPTH), 2))
    reachable = random.random() < 0.5
    x = torch.zeros(2 * DEPTH, 2)
    x[start, 0] = x[goal if reachable else goal + DEPTH, 1] = 1
    table = torch.tensor(edges).T
    graph = Data(x, table[:2], edge_type=table[2], y=torch.tensor([float(reachable)]))
    return TopologicalLevels()(graph)


class Classifier(nn.Module):
    def __init__(self, make_layer: Callable[[], nn.Module]) -> None:
        super().__init__()
        self.embed, self.classify = nn.Linear(2, WIDTH), nn.Linear(WIDTH, 1)
        self.layers = nn.ModuleList([make_layer(), make_layer()])

    def forward(self, batch: Batch) -> Tensor:
        if isinstance(self.layers[0], TCDAGConv):
            schedule = DAGSchedule.build(batch.edge_index, batch.num_nodes, batch.level)
            arguments = batch.edge_index, batch.edge_type, schedule
        elif isinstance(self.layers[0], RGCNConv):
            arguments = batch.edge_index, batch.edge_type
        else:
            arguments = (batch.edge_index,)
        x = self.embed(batch.x)
        for layer in self.layers:
            x = x + layer(x, *arguments).relu()
        return self.classify(global_max_pool(x, batch.batch)).squeeze(-1)


def accuracy(model: nn.Module, train: list[Data], test: Batch) -> float:
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(EPOCHS):
        for batch in DataLoader(train, batch_size=32, shuffle=True):
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(model(batch), batch.y).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
    return ((model(test) > 0) == test.y).float().mean().item()


random.seed(0)
torch.manual_seed(0)
train = [random_graph() for _ in range(800)]
test = Batch.from_data_list([random_graph() for _ in range(500)])
layers = {
    "TCDAGConv": lambda: TCDAGConv(WIDTH, num_relations=2),
    "GATv2Conv": lambda: GATv2Conv(WIDTH, WIDTH),
    "RGCNConv": lambda: RGCNConv(WIDTH, WIDTH, num_relations=2),
}
results = {name: accuracy(Classifier(layer), train, test) for name, layer in layers.items()}
for name, value in results.items():
    print(f"{name:<12}{value:.1%}")
