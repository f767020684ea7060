"""What differs between families of encoders: where their layers lie, and how they are called."""

from collections.abc import Callable
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from tcda_pyg.encoders.packing import PACKED_ATTENTION, Blocks

Layer = Callable[[nn.Module, Tensor], Tensor]


class Family:
    """Any encoder. It is run whole, on padded rows, and takes no tree mask."""

    first_position = 0
    # Where transformers' encoders keep their layers.
    layer_paths: ClassVar[tuple[str, ...]] = (
        "encoder.layer",
        "encoder.layers",
        "transformer.layer",
        "layers",
        "layer",
    )

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        modules = dict(transformer.named_modules())
        found = (modules[path] for path in self.layer_paths if path in modules)
        self.layers: nn.ModuleList = next(found, nn.ModuleList())


class PackedFamily(Family):
    """Is run layer by layer, on sequences laid end to end, under any mask and positions."""

    def __init__(self, transformer: Any) -> None:
        super().__init__(transformer)
        transformer.config._attn_implementation = PACKED_ATTENTION

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        raise NotImplementedError

    def layer_call(self, states: Tensor, positions: Tensor, blocks: Blocks) -> Layer:
        """Return the function that takes this batch's states through one layer."""
        raise NotImplementedError

    def finish(self, states: Tensor) -> Tensor:
        return states


class Bert(PackedFamily):
    layer_paths = ("encoder.layer",)

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        return self.transformer.embeddings(
            input_ids=ids,
            position_ids=positions + self.first_position,
            token_type_ids=torch.zeros_like(positions),
        )

    def layer_call(self, states: Tensor, positions: Tensor, blocks: Blocks) -> Layer:
        return lambda layer, x: layer(x, blocks)


class Roberta(Bert):
    """BERT, with positions that begin after the padding token's id."""

    def __init__(self, transformer: Any) -> None:
        super().__init__(transformer)
        self.first_position = transformer.config.pad_token_id + 1


class ModernBert(PackedFamily):
    """Has rotary positions, and layers that see only nearby positions on the token's thread."""

    layer_paths = ("layers",)

    def embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        return self.transformer.embeddings(input_ids=ids)

    def layer_call(self, states: Tensor, positions: Tensor, blocks: Blocks) -> Layer:
        config = self.transformer.config
        nearby = blocks.within(positions[0], config.sliding_window)
        masks = {"full_attention": blocks, "sliding_attention": nearby}
        angles = {
            kind: self.transformer.rotary_emb(states, positions, kind)
            for kind in set(config.layer_types)
        }

        def call(layer: Any, x: Tensor) -> Tensor:
            kind = layer.attention_type
            return layer(x, attention_mask=masks[kind], position_embeddings=angles[kind])

        return call

    def finish(self, states: Tensor) -> Tensor:
        return self.transformer.final_norm(states)


_FAMILIES: dict[str, type[Family]] = {
    "bert": Bert,
    "roberta": Roberta,
    "xlm-roberta": Roberta,
    "camembert": Roberta,
    "modernbert": ModernBert,
}


def family_of(transformer: Any) -> Family:
    return _FAMILIES.get(transformer.config.model_type, Family)(transformer)
