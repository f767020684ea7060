from itertools import product

import pytest
import torch

from tests.tiny import tiny_model


@pytest.mark.parametrize("unit", ["joint", "plane", "bit"])
def test_the_best_labels_are_the_best_of_all_combinations_of_parts(encoder, unit):
    model = tiny_model("labeler", encoder, label_unit=unit)
    decoder = model.decoder
    tables = [torch.randn(3, len(values)) for values in decoder.parts]
    for word, found in enumerate(decoder.best_labels(tables, 4)):
        parts = [
            zip(logits[word].log_softmax(-1).tolist(), values, strict=True)
            for values, logits in zip(decoder.parts, tables, strict=True)
        ]
        every = [
            (sum(score for score, _ in row), decoder.encoding.join([x for _, x in row], unit))
            for row in product(*parts)
        ]
        best = sorted(every, reverse=True)[:4]
        assert [label for _, label in found] == [label for _, label in best]
        assert [x for x, _ in found] == pytest.approx([x for x, _ in best], abs=1e-5)
