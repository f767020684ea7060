"""TCDA as published: three token-by-token grids, scored by D-RoPE."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tcda_pyg.core.console import console
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.documents import language_of
from tcda_pyg.tasks.base import Architecture, Coverage, Parts, Vocabulary
from tcda_pyg.tasks.quadruples.grid.config import GridConfig
from tcda_pyg.tasks.quadruples.task import QUADRUPLES

if TYPE_CHECKING:
    from tcda_pyg.encoders.encoder import Encoder

# What collides in the grid depends on the tokens. These tokenise as the paper's encoders do.
_TOKENIZERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}


def _build(config: GridConfig, encoder: "Encoder", vocabulary: Vocabulary) -> Parts:
    from .decoder import GridDecoder
    from .loss import GridLoss
    from .network import GridNetwork
    from .processor import GridProcessor

    processor = GridProcessor(config, encoder, config.parser)
    return Parts(processor, GridNetwork(config, encoder), GridLoss(), GridDecoder(config))


def _coverage(
    gold: Sequence[Conversation], config: GridConfig, options: Mapping[str, Any]
) -> Coverage:
    from ..coverage import window_coverage
    from .decoder import GridDecoder
    from .scheme import grid_round_trip

    if options.get("encoder") is None:
        options = {**options, "encoder": _TOKENIZERS[language_of(gold)]}
        console.print(f"Labelling the tokens of {options['encoder']}.")
    config = config.updated(word_spaces=False)
    return window_coverage(gold, config, options, grid_round_trip, GridDecoder(config))


GRID = Architecture(("grid",), QUADRUPLES, GridConfig, _build, "micro", _coverage)
