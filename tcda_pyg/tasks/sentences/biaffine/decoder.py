from bisect import bisect_right

from tcda_pyg.ssa.arcs import Arcs
from tcda_pyg.tasks.sentences.biaffine.network import BiaffineLogits
from tcda_pyg.tasks.sentences.biaffine.processor import BiaffineBatch
from tcda_pyg.tasks.sentences.decoder import ArcDecoder


class BiaffineDecoder(ArcDecoder[BiaffineBatch, BiaffineLogits]):
    def __call__(
        self, logits: BiaffineLogits, batch: BiaffineBatch, threshold: float
    ) -> list[Arcs]:
        roots = batch.words.starts
        found: list[Arcs] = [{} for _ in roots[1:]]
        edges = *logits.edge_index.tolist(), logits.relations.argmax(-1).tolist()
        for head, dependent, relation in zip(*edges, strict=True):
            graph = bisect_right(roots, head) - 1
            found[graph][head - roots[graph], dependent - roots[graph]] = self.relations[relation]
        return found
