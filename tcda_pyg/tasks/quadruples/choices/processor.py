from typing import NamedTuple

import torch
from torch import Tensor
from torch_geometric.data import Batch

from tcda_pyg.encoders.encoder import Sequences
from tcda_pyg.graphs.labels import Labels, TokenTuple
from tcda_pyg.tasks.quadruples.layout import Layout
from tcda_pyg.tasks.quadruples.processor import labels_of
from tcda_pyg.tasks.quadruples.spans.processor import SpanLimits, span_batch
from tcda_pyg.tasks.quadruples.spans.scheme import SpanGold

# "No target" and "no aspect" are the window's first token, a marker that is part of no span.
NOTHING = (0, 0)
_PRIME = 2**31 - 1


class ChoiceBatch(NamedTuple):
    sequences: Sequences
    layout: Layout
    possible: Tensor  # [graphs, 1, keys]
    gold: SpanGold | None
    # Running sums of a hash of each token. Mentions of one name add up to the same.
    spellings: Tensor  # [graphs, tokens]
    # What each graph's corpus declares, [graphs]:
    convention: Tensor
    labels_targets: Tensor
    labels_lone_spans: Tensor


class ChoiceProcessor(SpanLimits[ChoiceBatch]):
    def batch(self, graphs: Batch) -> ChoiceBatch:
        labels = [Labels(own.spans, list(map(_filled, own.tuples))) for own in labels_of(graphs)]
        spans = span_batch(graphs, labels, self.encoder, self.config.max_span_tokens)
        hashes = (graphs["token"].input_id * 48271 % _PRIME) ** 2 % _PRIME
        unstated = torch.zeros(graphs.num_graphs, dtype=torch.long)
        return ChoiceBatch(
            *spans,
            spans.layout.tokens.pad(hashes).cumsum(1),
            getattr(graphs, "convention", unstated),
            getattr(graphs, "unlabelled_targets", unstated) == 0,
            getattr(graphs, "unlabelled_lone_spans", unstated) == 0,
        )


def _filled(item: TokenTuple) -> TokenTuple:
    target, aspect, opinion = item.spans
    return item._replace(spans=(target or NOTHING, aspect or NOTHING, opinion)) if opinion else item
