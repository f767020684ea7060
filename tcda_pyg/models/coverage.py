"""What a labelling scheme keeps of the gold labels: the score of a perfect model."""

from collections.abc import Sequence

from tcda_pyg.core.answers import without_repeats
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.graphs.grid_scheme import decode_grids, encode_grids
from tcda_pyg.graphs.labels import Labels, merge_windows
from tcda_pyg.graphs.span_scheme import span_round_trip
from tcda_pyg.graphs.tokens import Tokenizer
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.metrics.diaasq import score_conversations
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.encoder import MAX_LENGTH, load_tokenizer
from tcda_pyg.models.tcda import graph_builder


def conversation_coverage(
    gold: Sequence[Conversation], config: ModelConfig, encoder: str | None
) -> Scores:
    """Score gold to labels to gold, on an encoder's tokens or else on words."""
    grid = config.scheme == "grid"
    tokenizer = Tokenizer(encoder and load_tokenizer(encoder), word_spaces=not grid)
    builder = graph_builder(config, tokenizer, MAX_LENGTH)
    found = []
    for conversation in gold:
        windows = [
            (graph, decode_grids(encode_grids(Labels.load(graph))))
            if grid
            else (graph, span_round_trip(graph, config.max_span_tokens))
            for graph in builder(conversation)
        ]
        merged = merge_windows(conversation, windows)
        found.append(merged if grid else without_repeats(merged))
    return score_conversations(gold, found)
