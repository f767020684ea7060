from dataclasses import dataclass

from tcda_pyg.core.settings import setting
from tcda_pyg.ssa.arcs import Conversion, Head
from tcda_pyg.tasks.config import ModelConfig


@dataclass(frozen=True, kw_only=True)
class SentenceConfig(ModelConfig):
    """The settings of every model of sentences."""

    head: Head = setting("first", "Whether a span's first or last token is its head.")
    conversion: Conversion = setting("paper", "How opinions become arcs and back.")
