"""The reply graph, the plain DAG and the TC-DAG of one thread, on axes of your own."""

from matplotlib.figure import Figure

from tcda_pyg.datasets import load_split
from tcda_pyg.viz import draw_conversation

thread = load_split("sample", "test")[0]
figure = Figure(figsize=(16, 3.4), layout="constrained")
for ax, kind in zip(figure.subplots(1, 3), ("replies", "plain_dag", "tc_dag"), strict=True):
    draw_conversation(thread, ax, kind=kind, window=1)
figure.savefig("three_graphs.png", dpi=100)
