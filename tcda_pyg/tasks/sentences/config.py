from dataclasses import dataclass

from tcda_pyg.core.settings import setting
from tcda_pyg.ssa.arcs import Conversion, Head
from tcda_pyg.tasks.config import ModelConfig


@dataclass(frozen=True, kw_only=True)
class SentenceConfig(ModelConfig):
    """The settings of every model of sentences."""

    attach_punctuation: bool = setting(
        False,
        "Read a full stop or comma as one piece, as in ordinary text. XLM-RoBERTa otherwise puts "
        "a piece for a space before it.",
    )

    def idle(self) -> set[str]:
        return {"chinese_words"}


@dataclass(frozen=True, kw_only=True)
class ArcConfig(SentenceConfig):
    """The settings of the models that find opinions as arcs."""

    head: Head = setting("first", "Whether a span's first or last token is its head.")
    conversion: Conversion = setting("paper", "How opinions become arcs and back.")
    span_tagger: float = setting(
        0.0,
        "The weight of a second task in training, which tags the words of holders, targets and "
        "expressions; 0 leaves it out.",
        least=0,
    )
