from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional
from torch_geometric.data import HeteroData

from tcda_pyg.graphs.labels import NO_SENTIMENT
from tcda_pyg.tasks.base import Loss
from tcda_pyg.tasks.quadruples.spans.network import SpanLogits
from tcda_pyg.tasks.quadruples.spans.processor import SpanBatch
from tcda_pyg.tasks.quadruples.spans.scheme import (
    SENTIMENT_WEIGHTS,
    Links,
    SpanGold,
    link_targets,
    products,
)

# About the number of labels in a dialogue, which brings the summed loss near 1.
LABELS_A_GRAPH = 40.0
# At equal weights the spans are overfitted long before the sentiments are learned.
_SENTIMENT_EMPHASIS = 2.0


class SpanLoss(Loss[SpanBatch, SpanLogits]):
    def __call__(self, logits: SpanLogits, batch: SpanBatch) -> Tensor:
        gold, spans = batch.gold, logits.candidates
        assert gold is not None
        targets = link_targets(gold, spans.keys.split(spans.sizes, dim=1))
        loss = binary_loss(logits.spans, gold.spans.float(), batch.possible.float())
        return (loss + link_loss(logits, gold, targets, spans.valid))[None]

    def scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        return [LABELS_A_GRAPH * len(graphs)]


def link_loss(logits: SpanLogits, gold: SpanGold, targets: Links, known: Tensor) -> Tensor:
    """Return the loss of the links between the ``known`` candidates, and of their sentiments."""
    spans, links = logits.candidates, logits.links
    pair_masks, triple_mask = products(known.float().split(spans.sizes, dim=1))
    loss = binary_loss(links.triples, targets.triples, triple_mask)
    for pair, target, mask in zip(links.pairs, targets.pairs, pair_masks, strict=True):
        loss = loss + binary_loss(pair, target, mask)
    sentiment_loss = 0.25 * functional.cross_entropy(
        logits.opinion_sentiments.mT,
        gold.sentiments.gather(1, spans.keys[:, -spans.sizes[2] :]),
        ignore_index=NO_SENTIMENT,
        reduction="sum",
    )
    for table, target, weight in zip(
        links.sentiments, targets.sentiments, SENTIMENT_WEIGHTS, strict=True
    ):
        sentiment_loss = sentiment_loss - weight * (table.log_softmax(-1) * target).sum()
    return loss + _SENTIMENT_EMPHASIS * sentiment_loss


def binary_loss(logits: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, mask, reduction="sum")
