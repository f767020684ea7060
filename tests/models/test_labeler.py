from itertools import product

import pytest
import torch

from tests.tiny import tiny_model


@pytest.mark.parametrize("unit", ["joint", "plane", "bit"])
def test_the_best_labels_are_the_best_of_all_combinations_of_parts(encoder, unit):
    model = tiny_model("labeler", encoder, label_unit=unit)
    words = torch.randn(3, model.encoder.width)
    for word, found in zip(words, model._best_labels(words, 4), strict=True):
        parts = [
            zip(logits.log_softmax(-1).tolist(), model.vocabulary[key], strict=True)
            for key, logits in zip(model.parts, model.labels(word).split(model.sizes), strict=True)
        ]
        every = [
            (sum(score for score, _ in row), model.encoding.join([x for _, x in row], unit))
            for row in product(*parts)
        ]
        best = sorted(every, reverse=True)[:4]
        assert [label for _, label in found] == [label for _, label in best]
        assert [x for x, _ in found] == pytest.approx([x for x, _ in best], abs=1e-5)
