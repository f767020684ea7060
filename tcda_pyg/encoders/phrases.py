"""Short phrases as vectors, from a sentence embedding model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
import torch
from numpy.typing import NDArray

from tcda_pyg.encoders.config import EncoderConfig
from tcda_pyg.encoders.loading import load_tokenizer, load_transformer

# The English model is a fifth of the other's size, and places single English words better.
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH, _MOST_TOKENS = 64, 32


class PhraseEmbedder:
    """Gives each phrase the mean of its tokens' states, scaled to length 1.

    Without a ``name``, the model depends on whether any phrase of a call is in Chinese. Compare
    only the vectors of one call.
    """

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._loaded: dict[str, tuple[Any, Any]] = {}

    @torch.inference_mode()
    def __call__(self, phrases: Sequence[str]) -> NDArray[np.floating]:
        chinese = regex.search(r"\p{Han}", "".join(phrases))
        tokenizer, model = self._load(self._name or (MULTILINGUAL if chinese else ENGLISH))
        distinct = sorted(dict.fromkeys(phrases), key=len)
        vectors: dict[str, NDArray[np.floating]] = {}
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            tokens = tokenizer(
                batch, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
            )
            states = model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
            units = torch.nn.functional.normalize(states.sum(1), dim=-1)
            vectors.update(zip(batch, units.numpy(), strict=True))
        return np.stack([vectors[phrase] for phrase in phrases])

    def _load(self, name: str) -> tuple[Any, Any]:
        if name not in self._loaded:
            model, _ = load_transformer(EncoderConfig(name=name), None, safetensors_only=True)
            self._loaded[name] = load_tokenizer(name), model.eval()
        return self._loaded[name]
