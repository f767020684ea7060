from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import torch
from torch import Tensor

from tcda_pyg.graphs.dag import edge_tensor
from tcda_pyg.ssa.arcs import Arcs
from tcda_pyg.ssa.search import best_balanced
from tcda_pyg.tasks.base import Vocabulary
from tcda_pyg.tasks.sentences.decoder import ArcDecoder
from tcda_pyg.tasks.sentences.labeler.config import LabelerConfig
from tcda_pyg.tasks.sentences.labeler.network import LabelerLogits
from tcda_pyg.tasks.sentences.labeler.processor import LabelerBatch, label_parts

# Balanced decoding weighs this many labels a word, within this log-probability of its best.
_OPTIONS, _MARGIN = 8, 8.0


class LabelerDecoder(ArcDecoder[LabelerBatch, LabelerLogits]):
    def __init__(self, config: LabelerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.encoding, self.unit = config.encoding, config.label_unit
        self.parts = list(label_parts(vocabulary).values())
        self.options = _OPTIONS if config.decoding == "balanced" else 1

    def __call__(self, logits: LabelerLogits, batch: LabelerBatch, threshold: float) -> list[Arcs]:
        options, roots = self.best_labels(logits.labels, self.options), batch.words.starts
        pairs = [
            self.encoding.decode(best_balanced(self.encoding, options[root + 1 : stop]))
            for root, stop in pairwise(roots)
        ]
        edges = [(r + h, r + d) for r, own in zip(roots, pairs, strict=False) for h, d in own]
        best = iter(
            logits.relations(edge_tensor(edges).to(logits.heads.device)).argmax(-1).tolist()
        )
        return [
            self.encoding.restore({pair: self.relations[next(best)] for pair in own})
            for own in pairs
        ]

    def best_labels(self, parts: Sequence[Tensor], count: int) -> list[list[tuple[float, str]]]:
        """Return each word's likeliest whole labels, best first, with their log-probabilities."""
        scores = parts[0].new_zeros(len(parts[0]), 1)
        chosen = parts[0].new_zeros(len(parts[0]), 1, 0, dtype=torch.long)
        for logits in parts:
            joined = (scores[:, :, None] + logits.log_softmax(-1)[:, None]).flatten(1)
            scores, best = joined[:, :, None].topk(min(count, joined.size(1)), dim=1)
            scores, earlier = scores[..., 0], chosen.take_along_dim(best // logits.size(1), dim=1)
            chosen = torch.cat([earlier, best % logits.size(1)], dim=-1)

        @cache
        def label(*classes: int) -> str:
            texts = [values[i] for values, i in zip(self.parts, classes, strict=True)]
            return self.encoding.join(texts, self.unit)

        return [
            [(x, label(*row)) for x, row in zip(own, rows, strict=True) if x >= own[0] - _MARGIN]
            for own, rows in zip(scores.tolist(), chosen.tolist(), strict=True)
        ]
