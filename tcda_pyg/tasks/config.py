from dataclasses import dataclass, field
from typing import Self

from tcda_pyg.core.settings import Config, setting
from tcda_pyg.encoders.config import EncoderConfig


@dataclass(frozen=True, kw_only=True)
class ModelConfig(Config):
    """The settings that every model has. They are stored with it."""

    scheme: str = setting("spans", "The kind of model, named by what it predicts.", fixed=True)
    encoder: EncoderConfig = field(default_factory=EncoderConfig)
    dropout: float = setting(0.1, "The dropout outside the encoder.", least=0, below=1)

    def idle(self) -> set[str]:
        """Return the settings of its own that its other settings leave without effect."""
        return set()

    def without_tree_mask(self) -> Self:
        """Return the settings for an encoder that reads only plain sequences."""
        return self
