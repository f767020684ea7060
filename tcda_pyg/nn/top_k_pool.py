import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax


class TopKPool(nn.Module):
    r"""TCDA's Top-K pooling, which sums up a group of elements by its highest-scoring ones.

    A linear layer scores the elements. In a group of :math:`n`, the best
    :math:`\max(1, \lfloor ratio \cdot n \rfloor)` are weighted by the softmax of their scores. The
    result is their mean joined with their maximum, and zero for an empty group.

    Args:
        channels: The width of the input.
        ratio: The share of each group to keep.

    Shapes:
        - **input:** ``x`` ``[elements, channels]``, ``index`` ``[elements]`` in any order
        - **output:** ``[groups, 2 * channels]``
    """

    def __init__(self, channels: int, ratio: float = 0.5) -> None:
        super().__init__()
        if not 0 < ratio <= 1:
            raise ValueError(f"ratio must be above 0 and at most 1, not {ratio}")
        self.ratio = ratio
        self.lin_score = nn.Linear(channels, 1, bias=False)

    def reset_parameters(self) -> None:
        self.lin_score.reset_parameters()

    def forward(self, x: Tensor, index: Tensor, dim_size: int | None = None) -> Tensor:
        score = self.lin_score(x).squeeze(-1)
        score = score.to(torch.promote_types(score.dtype, torch.float32))
        sizes = scatter(torch.ones_like(index), index, dim_size=dim_size)
        kept = _share(sizes.long(), self.ratio).clamp(min=1)

        order = score.argsort(descending=True, stable=True)
        order = order[index[order].argsort(stable=True)]
        rank = order.argsort() - (sizes.cumsum(0) - sizes)[index]
        dropped = rank >= kept[index]

        weight = softmax(score.masked_fill(dropped, -torch.inf), index, num_nodes=len(sizes))
        weighted = x * weight.unsqueeze(-1)
        mean = scatter(weighted, index, dim_size=len(sizes)) / kept.unsqueeze(-1)
        contenders = weighted.masked_fill(dropped.unsqueeze(-1), -torch.inf)
        maximum = scatter(contenders, index, dim_size=len(sizes), reduce="max")
        return torch.cat([mean, maximum], dim=-1).to(x.dtype)

    def extra_repr(self) -> str:
        return f"ratio={self.ratio}"


def _share(sizes: Tensor, ratio: float) -> Tensor:
    """Return ``floor(sizes * ratio + 1e-9)``, so that 0.29 of 100 is 29.

    It counts in billionths, because float32 is too coarse and Apple's MPS has no float64.
    """
    billion = 10**9
    digits = round(ratio * billion**2)
    billionths = sizes * (digits // billion) + sizes * (digits % billion) // billion
    return (billionths + 1) // billion
