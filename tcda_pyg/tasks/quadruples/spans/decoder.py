from collections.abc import Iterable

from tcda_pyg.core.answers import without_repeats
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.graphs.labels import Labels
from tcda_pyg.tasks.base import Inputs, Logits
from tcda_pyg.tasks.quadruples.decoder import Findings, WindowDecoder, warn_of_crowding
from tcda_pyg.tasks.quadruples.spans.config import SpansConfig
from tcda_pyg.tasks.quadruples.spans.network import SpanLogits
from tcda_pyg.tasks.quadruples.spans.processor import SpanBatch
from tcda_pyg.tasks.quadruples.spans.scheme import Links, decode_spans, products


class CandidateDecoder(WindowDecoder[Inputs, Logits]):
    def __init__(self, config: SpansConfig) -> None:
        self.config = config

    def warn_if_crowded(self, logits: SpanLogits) -> None:
        if ((logits.spans > 0).sum(-1) > self.config.max_candidates).any():
            warn_of_crowding(self.config.max_candidates)

    def merge(self, document: Conversation, parts: Iterable[Findings]) -> Conversation:
        return without_repeats(super().merge(document, parts))


class SpanDecoder(CandidateDecoder[SpanBatch, SpanLogits]):
    thresholds = (0.05, 0.08, 0.1, 0.125, 0.15, 0.175, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)

    def __call__(self, logits: SpanLogits, batch: SpanBatch, threshold: float) -> list[Labels]:
        spans, links = logits.candidates, logits.links
        self.warn_if_crowded(logits)
        probability = spans.probability * spans.valid
        weights = spans.valid * probability**self.config.span_weight
        pair_weights, triple_weights = products(weights.split(spans.sizes, dim=1))
        pairs = [(p.sigmoid() * w).cpu() for p, w in zip(links.pairs, pair_weights, strict=True)]
        triples = (links.triples.sigmoid() * triple_weights).cpu()
        sentiments = [table.cpu() for table in links.sentiments]
        keys, probability = spans.keys.cpu(), probability.cpu()
        alone = logits.opinion_sentiments.cpu()
        return [
            decode_spans(
                keys[graph].split(spans.sizes),
                probability[graph].split(spans.sizes),
                alone[graph].argmax(-1),
                Links([t[graph] for t in pairs], triples[graph], [t[graph] for t in sentiments]),
                self.config.max_span_tokens,
                threshold,
            )
            for graph in range(len(keys))
        ]
