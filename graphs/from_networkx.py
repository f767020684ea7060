"""A large reply tree made in networkx, cut to one subtree."""

import random

import networkx as nx

from tcda_pyg.graphs import from_networkx
from tcda_pyg.viz import draw_conversation

random.seed(0)
tree = nx.DiGraph((random.randrange(post), post) for post in range(1, 300))
for post, data in tree.nodes(data=True):
    data.update(speaker=random.choice(["ana", "bo", "cy", "dee"]), text=f"Post number {post}")
ax = draw_conversation(from_networkx(tree), root="8", window=1)
ax.figure.savefig("from_networkx.png", dpi=90, bbox_inches="tight")
