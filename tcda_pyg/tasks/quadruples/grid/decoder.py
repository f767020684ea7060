from torch import Tensor

from tcda_pyg.graphs.labels import Labels
from tcda_pyg.tasks.quadruples.decoder import WindowDecoder
from tcda_pyg.tasks.quadruples.grid.config import GridConfig
from tcda_pyg.tasks.quadruples.grid.processor import GridBatch, scored_cells
from tcda_pyg.tasks.quadruples.grid.scheme import Grid, decode_grids


class GridDecoder(WindowDecoder[GridBatch, list[Tensor]]):
    def __init__(self, config: GridConfig) -> None:
        self.max_candidates = config.max_candidates

    def __call__(self, logits: list[Tensor], batch: GridBatch, threshold: float) -> list[Labels]:
        begins, ends = batch.layout.tokens.pad(batch.word_edges).unbind(-1)
        allowed = scored_cells(batch.layout)
        allowed[0] &= begins[:, :, None] & ends[:, None, :]
        grids: list[list[Grid]] = [[{}, {}, {}] for _ in begins]
        for kind, table in enumerate(logits):
            score, number = table.softmax(1).max(1)
            chosen = (number > 0) & allowed[kind]
            cells = chosen.nonzero().tolist(), number[chosen].tolist(), score[chosen].tolist()
            for (graph, row, column), value, probability in zip(*cells, strict=True):
                grids[graph][kind][row, column] = (value, probability)
        return [decode_grids(own, self.max_candidates) for own in grids]
