"""A Hugging Face encoder that reads the ``sequence`` nodes of a batch."""

from pathlib import Path
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.data import HeteroData
from torch_geometric.utils import scatter

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import split_words
from tcda_pyg.encoders.config import EncoderConfig
from tcda_pyg.encoders.families import PackedFamily, family_of
from tcda_pyg.encoders.halves import keep_halves
from tcda_pyg.encoders.integers import use_integers
from tcda_pyg.encoders.loading import load_tokenizer, load_transformer
from tcda_pyg.encoders.packing import Blocks, plan_blocks
from tcda_pyg.encoders.padding import Padding
from tcda_pyg.encoders.precision import check_int8, has_bf16
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.graphs.tokens import Tokenizer

MAX_LENGTH = 512
# Any text shows which of an encoder's channels are large.
_SAMPLE = (
    "I bought the Nova 5 last March. Its screen is great, but the battery won't last a day! "
    "Is yours any better? 这个手机用了三个月，拍照还行，就是有点贵。你的怎么样？"
)


class Sequences(NamedTuple):
    """What the encoder reads: one row for each token in each sequence that holds it."""

    ids: Tensor
    positions: Tensor
    token: Tensor
    num_tokens: int
    plan: Blocks | Padding
    frozen_states: Tensor | None

    def average_copies(self, rows: Tensor) -> Tensor:
        """Give each token the mean of its rows."""
        return scatter(rows, self.token, dim_size=self.num_tokens, reduce="mean")


class Encoder(nn.Module):
    """Gives a state to each token in each sequence that it is read in.

    Args:
        config: The settings. ``config.name`` names the pretrained weights.
        folder: Build the encoder from the config and tokenizer saved here instead, leaving its
            weights for the caller to load.
        safetensors_only: Refuse pickled weights, as where a stored model names the encoder.
    """

    def __init__(
        self, config: EncoderConfig, folder: Path | None = None, safetensors_only: bool = False
    ) -> None:
        super().__init__()
        self.transformer, self.revision = load_transformer(config, folder, safetensors_only)
        tokenizer = load_tokenizer(folder or config.name, self.revision)
        self.tokenizer = Tokenizer(tokenizer, config.word_spaces, config.chinese_words)
        self.family = family_of(self.transformer)
        settings = self.transformer.config
        self.width: int = settings.hidden_size
        positions = getattr(settings, "max_position_embeddings", MAX_LENGTH)
        self.max_length: int = min(
            positions - self.family.first_position, tokenizer.model_max_length, MAX_LENGTH
        )
        self.checkpointing = False
        if getattr(self.transformer, "pooler", None) is not None:
            # It is unused, and would leave DDP waiting for its gradient.
            self.transformer.pooler = None
        if config.layers:
            self._keep_bottom(config.layers)
        self.frozen_layers = config.frozen_layers
        self._choose_trainable(config.adapter_rank)

    @property
    def layers(self) -> nn.ModuleList:
        return self.family.layers

    @property
    def packs(self) -> bool:
        """Whether it reads unpadded sequences, and so can read under a tree mask."""
        return isinstance(self.family, PackedFamily)

    def _keep_bottom(self, count: int) -> None:
        if count > len(self.layers):
            raise InputError(f"--encoder_layers is {count}, but the encoder has {len(self.layers)}")
        del self.layers[count:]

    def _choose_trainable(self, rank: int) -> None:
        if self.frozen_layers > len(self.layers):
            raise InputError(
                f"--frozen_layers is {self.frozen_layers}, but the encoder has {len(self.layers)}"
            )
        if rank and not len(self.layers):
            raise InputError("the encoder has no list of layers to adapt; pass --adapter_rank 0")
        top = self.layers[self.frozen_layers :]
        if self.frozen_layers or rank:
            self.transformer.requires_grad_(False)
            top.requires_grad_(not rank)
        if rank and len(top):
            from tcda_pyg.encoders.adapters import add_adapters

            add_adapters(self.transformer, top, rank)

    def merge_adapters(self) -> None:
        """Fold the adapters into their layers, after which they cost nothing."""
        for module in self.transformer.modules():
            if hasattr(module, "lora_A") and not module.merged:
                module.merge()

    def keep_halves(self) -> None:
        """Keep the layers' weights ready for a processor's bf16. They must not change after."""
        if self.packs and torch.backends.mkldnn.is_available() and has_bf16(torch.device("cpu")):
            keep_halves(self.layers)

    def use_integers(self) -> None:
        """Let the frozen layers compute in int8 from now on."""
        check_int8(self.transformer.device)
        ids = torch.tensor(self._sample_ids())
        rows = torch.arange(len(ids))
        everything = Blocks([len(ids)], [torch.ones(len(ids), len(ids), dtype=torch.bool)])
        plan = everything if self.packs else Padding.of(torch.zeros_like(ids))
        sample, training = Sequences(ids, rows, rows, len(ids), plan, None), self.training
        use_integers(self.eval(), lambda: self(sample))
        self.train(training)

    def _sample_ids(self) -> list[int]:
        pieces = [token.id for token in self.tokenizer(_SAMPLE, split_words(_SAMPLE))]
        return [self.tokenizer.start_id, *pieces[: self.max_length - 2], self.tokenizer.end_id]

    def train(self, mode: bool = True) -> "Encoder":
        super().train(mode)
        if self.frozen_layers:
            # No dropout in frozen layers, so that their output can be computed once.
            self.transformer.eval()
            self.layers[self.frozen_layers :].train(mode)
        return self

    def enable_checkpointing(self) -> None:
        self.checkpointing = True
        if not self.packs:
            self.transformer.gradient_checkpointing_enable({"use_reentrant": False})

    def sequences(self, graphs: HeteroData) -> Sequences:
        """Lay a batch's sequences out, on the host."""
        store = graphs[IN_SEQUENCE]
        token, sequence = store.edge_index
        # A GPU would rather mask a large block than launch many small kernels.
        block_tokens = 96 if self.transformer.device.type == "cpu" else 1024
        return Sequences(
            graphs["token"].input_id[token],
            store.position,
            token,
            graphs["token"].num_nodes,
            plan_blocks(graphs, block_tokens) if self.packs else Padding.of(sequence),
            store.get("frozen_states"),
        )

    def frozen_states(self, sequences: Sequences) -> Tensor:
        """Return the output of the frozen layers. A graph that carries it skips them."""
        if sequences.frozen_states is not None:
            return sequences.frozen_states
        family = cast(PackedFamily, self.family)
        states = family.embed(sequences.ids[None], sequences.positions[None])
        return self._through(self.layers[: self.frozen_layers], states[0], sequences, False)

    def forward(self, sequences: Sequences) -> Tensor:
        """Return a state for each row."""
        if isinstance(plan := sequences.plan, Padding):
            ids, mask = plan.pad(sequences.ids), plan.mask.long()
            return plan.pack(self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state)
        top, recompute = self.layers[self.frozen_layers :], self.checkpointing and self.training
        states = self._through(top, self.frozen_states(sequences), sequences, recompute)
        return cast(PackedFamily, self.family).finish(states)

    def _through(
        self, layers: nn.ModuleList, states: Tensor, sequences: Sequences, recompute: bool
    ) -> Tensor:
        family, blocks, x = (
            cast(PackedFamily, self.family),
            cast(Blocks, sequences.plan),
            states[None],
        )
        call = family.layer_call(x, sequences.positions[None], blocks)
        for layer in layers:
            x = checkpoint(call, layer, x, use_reentrant=False) if recompute else call(layer, x)
        return x[0]
