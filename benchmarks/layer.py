"""The DAG layer, forward and backward: beside the node-by-node loop, and as graphs grow."""

from collections.abc import Callable
from functools import partial

import torch
from jsonargparse import auto_cli
from node_loop import node_by_node
from timing import default_device, describe, mean_seconds, report
from torch_geometric.data import Batch, Data

from tcda_pyg.datasets import load_split
from tcda_pyg.graphs import tc_dag
from tcda_pyg.nn import TCDAGConv

WIDTH = 256


def dialogues(data: str) -> Data:
    dags = [
        (tc_dag(item.parents, item.speakers), len(item.parents))
        for item in load_split(data, "train")[:64]
    ]
    return Batch.from_data_list(
        [Data(edge_index=edges, edge_type=types, num_nodes=size) for (edges, types), size in dags]
    )


def chain(size: int) -> Data:
    edge_index, edge_type = tc_dag(range(-1, size - 1), [n % 2 for n in range(size)], window=1)
    return Data(edge_index=edge_index, edge_type=edge_type, num_nodes=size)


def wide(size: int, levels: int = 10) -> Data:
    """Each node below the first level reads three nodes of any earlier levels."""
    width = size // levels
    target = torch.arange(width, size).repeat(3)
    source = (torch.rand(len(target)) * (target // width * width)).long()
    return Data(edge_index=torch.stack([source, target]), edge_type=source % 2, num_nodes=size)


def step(layer: Callable[..., torch.Tensor], graph: Data) -> Callable[[object], None]:
    """Return one forward and backward pass. Sorting the graph is part of it."""
    graph = graph.to(default_device())
    x = torch.randn(graph.num_nodes, WIDTH, device=default_device(), requires_grad=True)
    gradient = torch.randn_like(x)
    return lambda _: layer(x, graph.edge_index, graph.edge_type).backward(gradient)


def main(data: str = "diaasq-zh") -> None:
    """Time the layer.

    Args:
        data: The benchmark or folder whose first 64 training dialogues are used.
    """
    torch.manual_seed(0)
    conv, batch = TCDAGConv(WIDTH).to(default_device()), dialogues(data)
    print(describe(default_device()))
    contenders = {"layer": step(conv, batch), "loop": step(partial(node_by_node, conv), batch)}
    times = mean_seconds(contenders, range(31))
    report("64 dialogues: loop / layer", times["loop"] / times["layer"], "at least 12")
    for shape, size in ((chain, 10_000), (wide, 100_000)):
        contenders = {"small": step(conv, shape(size // 10)), "large": step(conv, shape(size))}
        times = mean_seconds(contenders, range(6))
        label = f"{shape.__name__}: {size:,} nodes ({times['large']:.1f} s) / {size // 10:,}"
        report(label, times["large"] / times["small"], "at most 12")


if __name__ == "__main__":
    auto_cli(main)
