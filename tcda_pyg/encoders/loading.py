"""Pretrained encoders and tokenizers, from a folder, the cache or the hub."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import hub, logging

from tcda_pyg.core.errors import InputError, first_cause
from tcda_pyg.encoders.config import EncoderConfig

_SAFE_WEIGHTS = ("model.safetensors",)
_WEIGHTS = (*_SAFE_WEIGHTS, "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "merges.txt", "*.model")
_HIDDEN_DROPOUTS = ("hidden_dropout_prob", "dropout", "mlp_dropout")
_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")


def load_tokenizer(name: str | Path, revision: str | None = None) -> Any:
    with _loading(name, revision, _VOCABULARIES) as source:
        tokenizer = AutoTokenizer.from_pretrained(
            source, revision=revision, trust_remote_code=False
        )
    tokenizer.name_or_path = str(name)
    return tokenizer


def load_transformer(
    config: EncoderConfig, folder: Path | None, safetensors_only: bool
) -> tuple[Any, str | None]:
    """Return the transformer and its revision on the hub. One from ``folder`` is untrained."""
    options: dict[str, Any] = {"revision": config.revision, "trust_remote_code": False}
    weights = _SAFE_WEIGHTS if safetensors_only else _WEIGHTS
    with _loading(folder or config.name, config.revision, weights) as source:
        settings = AutoConfig.from_pretrained(source, **options)
        rates = dict.fromkeys(_HIDDEN_DROPOUTS, config.dropout)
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
            f"the encoder {config.name!r} lacks {len(missing)} weights, such as {missing[0]}"
        )
    return model, hub.extract_commit_hash(settings_file, None) or config.revision


def _on_disk(name: str | Path, revision: str | None, files: tuple[str, ...]) -> Path | None:
    """Return the encoder's folder, or its folder in the cache if that has one of the files."""
    if Path(name).is_dir():
        return Path(name)
    config = try_to_load_from_cache(str(name), "config.json", revision=revision)
    if isinstance(config, str) and any(_is_whole(Path(config).parent, file) for file in files):
        return Path(config).parent
    return None


def _is_whole(folder: Path, pattern: str) -> bool:
    """Tell whether a file is there, or else all the shards that its index lists."""
    index = folder / f"{pattern}.index.json"
    if not index.exists():
        return any(folder.glob(pattern))
    shards = json.loads(index.read_bytes())["weight_map"].values()
    return all((folder / shard).exists() for shard in shards)


@contextmanager
def _loading(name: str | Path, revision: str | None, files: tuple[str, ...]) -> Iterator[str]:
    """Yield what to load. By its name, transformers would call the hub even for a cached model."""
    showed_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    try:
        # transformers would report the pooler and the pretraining head, which are never used.
        logging.set_verbosity_error()
        # A download deserves its progress bar; reading from disk does not.
        if folder := _on_disk(name, revision, files):
            logging.disable_progress_bar()
        yield str(folder or name)
    except MemoryError:
        raise
    except Exception as error:
        # The hub's client, its proxies and the file formats share no class of errors.
        raise InputError(
            f"cannot load the encoder {str(name)!r} ({first_cause(error)}); give a Hugging Face "
            "name or folder, and for a download check the network and any proxy"
        ) from None
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()
