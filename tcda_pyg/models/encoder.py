"""A Hugging Face encoder that reads the ``sequence`` nodes of a batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.data import HeteroData
from torch_geometric.utils import scatter
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import hub, logging

from tcda_pyg.core.errors import InputError
from tcda_pyg.graphs.schema import IN_SEQUENCE
from tcda_pyg.graphs.tokens import Tokenizer
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.packing import PACKED_ATTENTION, Blocks, plan_blocks
from tcda_pyg.models.padding import Padding

MAX_LENGTH = 512
_WEIGHTS = "model.safetensors"
_ROBERTA_LIKE = ("roberta", "xlm-roberta", "camembert")
# These take any mask and positions, layer by layer. Any other encoder reads padded rows.
_PACKABLE = ("bert", *_ROBERTA_LIKE)
_HIDDEN_DROPOUTS = ("hidden_dropout_prob", "dropout", "mlp_dropout")
_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")


class Encoder(nn.Module):
    """Gives a state to each token in each sequence that it is read in.

    Args:
        config: The settings. ``config.encoder`` names the pretrained weights.
        folder: Build the encoder from the config and tokenizer saved here instead, leaving its
            weights for the caller to load.
        safetensors_only: Refuse pickled weights, as where a stored model names the encoder.
    """

    def __init__(
        self, config: ModelConfig, folder: Path | None = None, safetensors_only: bool = False
    ) -> None:
        super().__init__()
        self.transformer, self.revision = _load_transformer(config, folder, safetensors_only)
        tokenizer = load_tokenizer(folder or config.encoder, self.revision)
        self.tokenizer = Tokenizer(tokenizer, config.word_spaces)
        settings = self.transformer.config
        self.width: int = settings.hidden_size
        self.packs = settings.model_type in _PACKABLE
        self.first_position = (
            settings.pad_token_id + 1 if settings.model_type in _ROBERTA_LIKE else 0
        )
        positions = getattr(settings, "max_position_embeddings", MAX_LENGTH) - self.first_position
        self.max_length: int = min(positions, tokenizer.model_max_length, MAX_LENGTH)
        self.checkpointing = False
        if self.packs:
            settings._attn_implementation = PACKED_ATTENTION
        if getattr(self.transformer, "pooler", None) is not None:
            # It is unused, and would leave DDP waiting for its gradient.
            self.transformer.pooler = None
        self.frozen_layers = config.frozen_layers
        self._choose_trainable(config.adapter_rank)

    @property
    def layers(self) -> nn.ModuleList:
        count = self.transformer.config.num_hidden_layers
        lists = (m for m in self.transformer.modules() if isinstance(m, nn.ModuleList))
        return next((found for found in lists if len(found) == count), nn.ModuleList())

    def _choose_trainable(self, rank: int) -> None:
        if self.frozen_layers > len(self.layers):
            raise InputError(
                f"--frozen_layers is {self.frozen_layers}, but the encoder has {len(self.layers)}"
            )
        top = self.layers[self.frozen_layers :]
        if self.frozen_layers or rank:
            self.transformer.requires_grad_(False)
            top.requires_grad_(not rank)
        if rank and len(top):
            from peft import LoraConfig, inject_adapter_in_model

            linears = {module for module in top.modules() if isinstance(module, nn.Linear)}
            names = [name for name, module in self.transformer.named_modules() if module in linears]
            adapters = LoraConfig(r=rank, lora_alpha=rank, target_modules=names)
            inject_adapter_in_model(adapters, self.transformer)

    def merge_adapters(self) -> None:
        """Fold the adapters into their layers, after which they cost nothing."""
        for module in self.transformer.modules():
            if hasattr(module, "lora_A") and not module.merged:
                module.merge()

    def train(self, mode: bool = True) -> "Encoder":
        super().train(mode)
        if self.frozen_layers:
            # No dropout in frozen layers, so that their output can be computed once.
            self.transformer.eval()
            self.layers[self.frozen_layers :].train(mode)
        return self

    def plan(self, batch: HeteroData) -> Blocks | Padding:
        """Lay the sequences out, on the host."""
        if not self.packs:
            return Padding.of(batch[IN_SEQUENCE].edge_index[1])
        # A GPU would rather mask a large block than launch many small kernels.
        return plan_blocks(batch, 96 if self.transformer.device.type == "cpu" else 1024)

    def frozen_states(self, batch: HeteroData) -> Tensor:
        """Return the output of the frozen layers. A graph that carries it skips them."""
        store = batch[IN_SEQUENCE]
        if "frozen_states" in store:
            return store.frozen_states
        states = self.transformer.embeddings(
            input_ids=batch["token"].input_id[store.edge_index[0]][None],
            position_ids=store.position[None] + self.first_position,
            token_type_ids=torch.zeros_like(store.position)[None],
        )
        for layer in self.layers[: self.frozen_layers]:
            states = layer(states, batch.encoder_plan)
        return states[0]

    def forward(self, batch: HeteroData) -> Tensor:
        """Return a state for each ``(token, in, sequence)`` edge."""
        plan = batch.encoder_plan
        if isinstance(plan, Padding):
            ids = plan.pad(batch["token"].input_id[batch[IN_SEQUENCE].edge_index[0]])
            output = self.transformer(input_ids=ids, attention_mask=plan.mask.long())
            return plan.pack(output.last_hidden_state)
        states = self.frozen_states(batch)[None]
        for layer in self.layers[self.frozen_layers :]:
            if self.checkpointing and self.training:
                states = checkpoint(layer, states, plan, use_reentrant=False)
            else:
                states = layer(states, plan)
        return states[0]

    def enable_checkpointing(self) -> None:
        self.checkpointing = True
        if not self.packs:
            self.transformer.gradient_checkpointing_enable({"use_reentrant": False})


def average_copies(states: Tensor, batch: HeteroData) -> Tensor:
    """Give each token the mean of its states in the sequences that share it."""
    token = batch[IN_SEQUENCE].edge_index[0]
    return scatter(states, token, dim_size=batch["token"].num_nodes, reduce="mean")


@contextmanager
def _loading(source: str | Path, revision: str | None) -> Iterator[None]:
    showed_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    try:
        # transformers would report the pooler and the pretraining head, which are never used.
        logging.set_verbosity_error()
        # A download deserves its progress bar; reading from disk does not.
        if Path(source).is_dir() or try_to_load_from_cache(
            str(source), _WEIGHTS, revision=revision
        ):
            logging.disable_progress_bar()
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"cannot load the encoder {str(source)!r}; give a Hugging Face name or folder "
            f"({reason})"
        ) from None
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()


def load_tokenizer(source: str | Path, revision: str | None = None) -> Any:
    with _loading(source, revision):
        return AutoTokenizer.from_pretrained(source, revision=revision, trust_remote_code=False)


def _load_transformer(
    config: ModelConfig, folder: Path | None, safetensors_only: bool
) -> tuple[Any, str | None]:
    """Return the transformer and its revision on the hub."""
    source = folder or config.encoder
    options: dict[str, Any] = {"revision": config.revision, "trust_remote_code": False}
    with _loading(source, config.revision):
        settings = AutoConfig.from_pretrained(source, **options)
        rates = dict.fromkeys(_HIDDEN_DROPOUTS, config.encoder_dropout)
        rates |= dict.fromkeys(_ATTENTION_DROPOUTS, config.attention_dropout)
        settings.update({name: rate for name, rate in rates.items() if hasattr(settings, name)})
        if folder is not None:
            model = AutoModel.from_config(settings, dtype=torch.float32, trust_remote_code=False)
            return model, config.revision
        model, report = AutoModel.from_pretrained(
            source,
            config=settings,
            dtype=torch.float32,
            use_safetensors=safetensors_only or None,
            output_loading_info=True,
            **options,
        )
        settings_file = hub.cached_file(source, "config.json", revision=config.revision)
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(
            f"the encoder {source!r} lacks {len(missing)} weights, such as {missing[0]}"
        )
    return model, hub.extract_commit_hash(settings_file, None) or config.revision
