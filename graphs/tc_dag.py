"""A thread's TC-DAG, with its quadruples."""

from tcda_pyg.datasets import load_split
from tcda_pyg.viz import draw_conversation

threads = [item for split in ("train", "valid", "test") for item in load_split("sample", split)]
thread = next(item for item in threads if item.id == "ev-winter")
ax = draw_conversation(thread, window=2, quadruples=True)
ax.figure.savefig("tc_dag.png", dpi=110, bbox_inches="tight")
