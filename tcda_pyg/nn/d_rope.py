import torch
from torch import Tensor, nn


class DRoPE(nn.Module):
    r"""Discourse-aware rotary scores, from "Thread-Constrained Discourse-Aware Modeling for
    Conversational Sentiment Quadruple Analysis" (IJCAI 2026).

    The first ``micro_channels`` of a query or key are rotated by its token position :math:`p`, and
    the other ``macro_channels`` by its utterance position :math:`u`:

    .. math::
        s_{ij} = (R_{p_i} \mathbf{q}^{mic}_i)^\top R_{\sigma p_j} \mathbf{k}^{mic}_j
        + (R_{u_i} \mathbf{q}^{mac}_i)^\top R_{\sigma u_j} \mathbf{k}^{mac}_j

    Here :math:`\sigma = -1` where the threads of :math:`i` and :math:`j` diverge, so that their
    relative position is :math:`p_i + p_j`, and :math:`\sigma = 1` elsewhere. :math:`R_p` turns
    channels :math:`2c` and :math:`2c + 1` by the angle :math:`p \cdot base^{-2c / channels}`.
    The layer has no parameters, and does not scale its scores.

    Args:
        micro_channels: The channels rotated by token position: even, and possibly 0.
        macro_channels: The channels rotated by utterance position: even, and possibly 0.
        micro_base: The base of the token frequencies.
        macro_base: The base of the utterance frequencies.
        ordered: Negate the positions of whichever token comes first, as the authors' code does,
            instead of always the key's. The sign of a divergent pair then tells its order.

    Shapes:
        - **input:** ``query`` and ``key`` ``[..., tokens, micro_channels + macro_channels]``,
          ``token_pos`` and ``utterance_pos`` ``[..., tokens]``, ``diverge``
          ``[..., tokens, tokens]``. Leading dimensions broadcast.
        - **output:** ``[..., tokens, tokens]``
    """

    def __init__(
        self,
        micro_channels: int = 128,
        macro_channels: int = 128,
        *,
        micro_base: float = 10_000.0,
        macro_base: float = 100.0,
        ordered: bool = False,
    ) -> None:
        super().__init__()
        for name, channels in (("micro", micro_channels), ("macro", macro_channels)):
            if channels < 0 or channels % 2:
                raise ValueError(f"{name}_channels must be even and at least 0, not {channels}")
        self.micro_channels, self.macro_channels = micro_channels, macro_channels
        self.micro_base, self.macro_base = micro_base, macro_base
        self.ordered = ordered

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        token_pos: Tensor,
        utterance_pos: Tensor,
        diverge: Tensor | None = None,
    ) -> Tensor:
        """Score every query against every key. Without ``diverge``, all lie on one thread."""
        channels = self.micro_channels + self.macro_channels
        if query.size(-1) != channels or key.size(-1) != channels:
            raise ValueError(
                f"query and key must be {channels} wide, not {query.size(-1)} and {key.size(-1)}"
            )
        # bf16 would round positions above 256.
        dtype = torch.promote_types(query.dtype, torch.float32)
        token_pos, utterance_pos = torch.broadcast_tensors(token_pos, utterance_pos)
        micro = _angles(token_pos.to(dtype), self.micro_channels, self.micro_base)
        macro = _angles(utterance_pos.to(dtype), self.macro_channels, self.macro_base)
        angles = torch.cat([micro, macro], dim=-1)
        cos, sin = angles.cos(), angles.sin()

        query_along, query_across = _rotation_terms(query, cos, sin)
        key_along, key_across = _rotation_terms(key, cos, sin)
        turned_query = (query_along + query_across).to(query.dtype)
        turned_key = (key_along + key_across).to(key.dtype)
        scores = turned_query @ turned_key.mT
        if diverge is None:
            return scores
        apart = turned_query @ (key_along - key_across).to(key.dtype).mT
        if self.ordered:
            query_first = torch.ones(scores.shape[-2:], dtype=torch.bool, device=key.device).triu(1)
            negated_query = (query_along - query_across).to(query.dtype)
            apart = torch.where(query_first, negated_query @ turned_key.mT, apart)
        return torch.where(diverge, apart, scores)

    def extra_repr(self) -> str:
        return f"{self.micro_channels}, {self.macro_channels}, ordered={self.ordered}"


def _angles(positions: Tensor, channels: int, base: float) -> Tensor:
    steps = torch.arange(0, channels, 2, dtype=positions.dtype, device=positions.device)
    return (positions.unsqueeze(-1) * base ** (-steps / channels)).repeat_interleave(2, dim=-1)


def _rotation_terms(x: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, Tensor]:
    """Return the two terms whose sum turns ``x`` forwards, and whose difference backwards."""
    even, odd = x.unflatten(-1, (-1, 2)).unbind(-1)
    return x * cos, torch.stack([-odd, even], dim=-1).flatten(-2) * sin
