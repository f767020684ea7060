"""Builds the model that a scheme names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tcda_pyg.models.base import Model
from tcda_pyg.models.biaffine import BiaffineParser, biaffine_vocabulary
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.dropout import use_fast_dropout
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.models.grid import GridTCDA
from tcda_pyg.models.labeler import Labeler, labeler_vocabulary
from tcda_pyg.models.spans import SpanTCDA


def fit_vocabulary(config: ModelConfig, documents: Sequence[Any]) -> dict[str, list[str]]:
    """Return the label sets that the model takes from its training data."""
    if not config.reads_sentences:
        return {}
    return (biaffine_vocabulary if config.scheme == "graph" else labeler_vocabulary)(
        config, documents
    )


def build_model(
    config: ModelConfig,
    vocabulary: dict[str, list[str]],
    encoder_folder: Path | None = None,
    safetensors_only: bool = False,
) -> Model[Any]:
    """Return an untrained model over the pretrained encoder, or over a saved encoder's shape."""
    encoder = Encoder(config, encoder_folder, safetensors_only)
    model: Model[Any]
    if config.reads_sentences:
        model = (BiaffineParser if config.scheme == "graph" else Labeler)(
            config, encoder, vocabulary
        )
    else:
        model = (GridTCDA if config.scheme == "grid" else SpanTCDA)(config, encoder)
    use_fast_dropout(model)
    return model
