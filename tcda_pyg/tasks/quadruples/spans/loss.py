from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional
from torch_geometric.data import HeteroData

from tcda_pyg.graphs.labels import NO_SENTIMENT
from tcda_pyg.tasks.base import Loss
from tcda_pyg.tasks.quadruples.spans.network import SpanLogits
from tcda_pyg.tasks.quadruples.spans.processor import SpanBatch
from tcda_pyg.tasks.quadruples.spans.scheme import SENTIMENT_WEIGHTS, link_targets, products

# About the number of labels in a dialogue, which brings the summed loss near 1.
_LABELS_A_GRAPH = 40.0
# At equal weights the spans are overfitted long before the sentiments are learned.
SENTIMENT_EMPHASIS = 2.0


class SpanLoss(Loss[SpanBatch, SpanLogits]):
    def __call__(self, logits: SpanLogits, batch: SpanBatch) -> Tensor:
        gold, spans, links = batch.gold, logits.candidates, logits.links
        assert gold is not None
        keys = spans.keys.split(spans.sizes, dim=1)
        targets = link_targets(gold, keys)
        pair_masks, triple_mask = products(spans.valid.float().split(spans.sizes, dim=1))

        loss = binary_loss(logits.spans, gold.spans.float(), batch.possible.float())
        loss = loss + binary_loss(links.triples, targets.triples, triple_mask)
        for pair, target, mask in zip(links.pairs, targets.pairs, pair_masks, strict=True):
            loss = loss + binary_loss(pair, target, mask)
        sentiment_loss = 0.25 * functional.cross_entropy(
            logits.opinion_sentiments.mT,
            gold.sentiments.gather(1, keys[2]),
            ignore_index=NO_SENTIMENT,
            reduction="sum",
        )
        for table, target, weight in zip(
            links.sentiments, targets.sentiments, SENTIMENT_WEIGHTS, strict=True
        ):
            sentiment_loss = sentiment_loss - weight * (table.log_softmax(-1) * target).sum()
        return (loss + SENTIMENT_EMPHASIS * sentiment_loss)[None]

    def scales(self, graphs: Sequence[HeteroData]) -> list[float]:
        return [_LABELS_A_GRAPH * len(graphs)]


def binary_loss(logits: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target, mask, reduction="sum")
