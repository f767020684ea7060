from torch import Tensor, nn


class GlobalLocalBlock(nn.Module):
    r"""TCDA's global-local interaction, in which tokens attend to the states of utterances.

    .. math::
        \mathbf{Z} = \mathrm{LN}(\mathbf{X} + \mathrm{MHA}(\mathbf{X}, \mathbf{U}, \mathbf{U})),
        \qquad \mathbf{X}' = \mathrm{LN}(\mathbf{Z} + \mathrm{FFN}(\mathbf{Z}))

    Args:
        channels: The width of tokens and utterances.
        heads: The number of attention heads.
        hidden_channels: The inner width of the feed-forward block; by default ``channels``.
        dropout: The dropout on each residual branch.
        token_attention: Add :math:`\mathrm{MHA}(\mathbf{X}, \mathbf{X}, \mathbf{X})` inside the
            first norm, as the authors' code does.

    Shapes:
        - **input:** ``tokens`` ``[batch, tokens, channels]``, ``utterances``
          ``[batch, utterances, channels]``, ``utterance_mask`` ``[batch, utterances]``,
          ``token_mask`` ``[batch, tokens, tokens]``. Masks are true where attention is allowed.
        - **output:** ``[batch, tokens, channels]``
    """

    def __init__(
        self,
        channels: int,
        heads: int = 4,
        *,
        hidden_channels: int | None = None,
        dropout: float = 0.0,
        token_attention: bool = False,
    ) -> None:
        super().__init__()
        if channels % heads:
            raise ValueError(f"{channels} channels cannot be split into {heads} heads")
        hidden = hidden_channels or channels
        self.cross_attention = nn.MultiheadAttention(channels, heads, batch_first=True)
        self.token_attention = (
            nn.MultiheadAttention(channels, heads, batch_first=True) if token_attention else None
        )
        self.feed_forward = nn.Sequential(
            nn.Linear(channels, hidden), nn.GELU(), nn.Linear(hidden, channels)
        )
        self.attention_norm = nn.LayerNorm(channels)
        self.output_norm = nn.LayerNorm(channels)
        self.dropout = nn.Dropout(dropout)

    def reset_parameters(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.LayerNorm):
                module.reset_parameters()
            elif isinstance(module, nn.MultiheadAttention):
                module._reset_parameters()

    def forward(
        self,
        tokens: Tensor,
        utterances: Tensor,
        utterance_mask: Tensor | None = None,
        token_mask: Tensor | None = None,
    ) -> Tensor:
        padding = None if utterance_mask is None else ~utterance_mask
        keys = sequence_major(utterances)
        update, _ = self.cross_attention(
            sequence_major(tokens), keys, keys, key_padding_mask=padding, need_weights=False
        )
        if self.token_attention is not None:
            update = update + masked_self_attention(self.token_attention, tokens, token_mask)
        tokens = self.attention_norm(tokens + self.dropout(update))
        return self.output_norm(tokens + self.dropout(self.feed_forward(tokens)))


def masked_self_attention(
    attention: nn.MultiheadAttention, x: Tensor, allowed: Tensor | None
) -> Tensor:
    """Attend within ``x`` where ``allowed`` ``[batch, tokens, tokens]`` is true."""
    bias = None
    if allowed is not None:
        # Finite, so that a padding row with nothing to attend to gives no NaN.
        bias = (~allowed * -1e4).to(x.dtype).repeat_interleave(attention.num_heads, dim=0)
    x = sequence_major(x)
    return attention(x, x, x, attn_mask=bias, need_weights=False)[0]


def sequence_major(x: Tensor) -> Tensor:
    """Lay ``[batch, length, channels]`` out in memory as ``nn.MultiheadAttention`` reads it.

    Otherwise, under autocast and without gradients, torch copies its weights once per position.
    """
    return x.transpose(0, 1).contiguous().transpose(0, 1)
