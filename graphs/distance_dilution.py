"""How much of a perfect match survives the rotation, as the posts in between grow longer."""

import torch
from matplotlib.figure import Figure

from tcda_pyg.nn import DRoPE

gaps = torch.arange(400)
match = torch.full((2, 256), 256**-0.5)
token_pos = torch.stack([0 * gaps, gaps], dim=1)

ax = Figure(figsize=(6.5, 3.6), layout="constrained").subplots()
for label, rope, replies, color, line in [
    ("D-RoPE, 1 reply apart", DRoPE(128, 128), 1, "#0072B2", "-"),
    ("D-RoPE, 6 replies apart", DRoPE(128, 128), 6, "#009E73", "-."),
    ("RoPE on tokens alone, any replies apart", DRoPE(256, 0), 1, "#D55E00", "--"),
]:
    scores = rope(match, match, token_pos, torch.tensor([0, replies]))
    ax.plot(gaps, scores[:, 0, 1], line, color=color, label=label)
ax.set(xlabel="tokens between the two words", ylabel="score of equal vectors", ylim=(0, 1))
ax.legend(loc="lower left", frameon=False)
ax.figure.savefig("distance_dilution.png", dpi=110)
