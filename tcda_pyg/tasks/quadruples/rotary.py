from torch import Tensor, nn

from tcda_pyg.nn import DRoPE
from tcda_pyg.tasks.quadruples.config import Positions

_PLAIN_UTTERANCE_BASE = 15.0


class RotaryScorer(nn.Module):
    """Projects states to a query and a key for each output, and scores every pair of them.

    Plain RoPE adds a token score to an utterance score, which is one dot product over both sets of
    channels. So it differs from D-RoPE only in its base, and where ``tokens_only`` leaves the
    utterance score out.
    """

    def __init__(
        self,
        width: int,
        outputs: int,
        channels: int,
        positions: Positions,
        tokens_only: bool = False,
    ) -> None:
        super().__init__()
        if positions == "d_rope":
            self.rope = DRoPE(channels, channels, ordered=True)
        else:
            macro = 0 if tokens_only else channels
            self.rope = DRoPE(channels, macro, macro_base=_PLAIN_UTTERANCE_BASE, ordered=True)
        self.shape = (2, outputs, self.rope.micro_channels + self.rope.macro_channels)
        self.query_key = nn.Linear(width, 2 * outputs * self.shape[-1])

    def forward(self, x: Tensor, position: Tensor, depth: Tensor, diverge: Tensor) -> Tensor:
        """Turn ``[graphs, n, width]`` states into ``[graphs, outputs, n, n]`` scores."""
        query, key = self.query_key(x).unflatten(-1, self.shape).permute(2, 0, 3, 1, 4)
        return self.rope(query, key, position[:, None], depth[:, None], diverge[:, None])
