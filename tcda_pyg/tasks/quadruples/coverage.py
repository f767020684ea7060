"""What a labelling scheme keeps of the gold labels: the score of a perfect model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch_geometric.data import HeteroData

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.encoders.encoder import MAX_LENGTH
from tcda_pyg.encoders.loading import load_tokenizer
from tcda_pyg.graphs.labels import Labels
from tcda_pyg.graphs.tokens import Tokenizer
from tcda_pyg.metrics.diaasq import score_conversations
from tcda_pyg.tasks.base import Coverage
from tcda_pyg.tasks.quadruples.config import ThreadConfig
from tcda_pyg.tasks.quadruples.decoder import WindowDecoder
from tcda_pyg.tasks.quadruples.processor import graph_builder
from tcda_pyg.tasks.quadruples.task import refuse_displacement


def window_coverage(
    gold: Sequence[Conversation],
    config: ThreadConfig,
    options: Mapping[str, Any],
    round_trip: Callable[[HeteroData], Labels],
    decoder: WindowDecoder[Any, Any],
) -> Coverage:
    """Score gold to labels to gold, on the tokens of ``options["encoder"]`` or else on words."""
    refuse_displacement(options)
    encoder = options.get("encoder")
    pretrained = encoder and load_tokenizer(encoder)
    tokenizer = Tokenizer(pretrained, config.encoder.word_spaces, config.encoder.chinese_words)
    builder = graph_builder(config, tokenizer, MAX_LENGTH)
    found = [
        decoder.merge(item, (decoder.place(item, g, round_trip(g)) for g in builder(item)))
        for item in gold
    ]
    return Coverage(score_conversations(gold, found))
