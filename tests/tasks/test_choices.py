from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from tcda_pyg import Extractor
from tcda_pyg.datasets.corpus import Corpus
from tcda_pyg.tasks.quadruples.choices.network import akin
from tcda_pyg.tasks.quadruples.spans.scheme import token_sums
from tcda_pyg.training.mixing import Mixture
from tests.tiny import THREADS, graphs_of, learn_by_heart, thread, tiny_model

RIVALS = thread(
    "rivals",
    [(-1, "a", "Nova has a bright screen than Orbit"), (0, "b", "superb ."), (0, "c", "Lumen")],
    [
        ("Nova", "screen", "bright", "positive"),
        ("Orbit", "screen", "bright", "negative"),
        (None, None, "superb", "positive"),
    ],
)


def test_it_learns_both_sides_of_a_comparison_and_a_bare_opinion(tmp_path, encoder):
    documents = [RIVALS, THREADS[0]]
    learn_by_heart(tmp_path, "demo", encoder, documents, copies=90, scheme="choices")
    extractor = Extractor.from_pretrained(tmp_path)
    for gold, found in zip(documents, extractor.predict(documents, partial=True), strict=True):
        assert {replace(q, score=None) for q in found.quadruples} == set(gold.quadruples)
        assert all(0.8 < q.score <= 1 for q in found.quadruples)
    assert all(q.complete for q in extractor.predict(RIVALS)[0].quadruples)


def test_coverage_equals_the_sum_over_spans():
    table = torch.rand(2, 9, 4) * (torch.arange(9)[:, None] + torch.arange(4) < 9)
    slow = torch.zeros(2, 9)
    for first in range(9):
        for extra in range(4):
            slow[:, first : first + extra + 1] += table[:, first, extra, None]
    assert_close(token_sums(table.flatten(1), 4), slow)


def test_mentions_are_akin_where_they_overlap_or_hold_the_same_tokens(encoder):
    model = tiny_model("threads", encoder, extra_candidates=40, max_span_tokens=2)
    [graph] = graphs_of(model, [thread("t", [(-1, "a", "nova x or the nova x")])], labelled=False)
    batch, ids = model.prepare([graph]), graph["token"].input_id.tolist()
    spans = model.network(batch).scored.candidates
    count = int(spans.valid[0, : spans.sizes[0]].sum())
    places = [range(a, b + 1) for a, b in zip(spans.first[0], spans.last[0], strict=True)][:count]
    words = [sorted(ids[i] for i in place) for place in places]
    pairs = list(zip(places, words, strict=True))
    slow = [[float(bool(set(p) & set(q)) or v == w) for q, w in pairs] for p, v in pairs]
    assert akin(spans, batch)[0][0, :count, :count].tolist() == slow


def gradients(encoder, document, *unlabelled, bias=-6.0):
    model = tiny_model("threads", encoder)
    torch.nn.init.constant_(model.network.span_score.bias, bias)
    graphs = Mixture([(Corpus("c", 1, unlabelled), graphs_of(model, [document]))], 0).epoch(0)
    batch = model.prepare(graphs)
    logits = model.network(batch)
    loss = model.loss(logits._replace(choices=logits.choices.detach()), batch).sum()
    return torch.autograd.grad(loss, [logits.scored.spans, logits.scored.links.pairs[0]])


@pytest.mark.parametrize("unlabelled", [(), ("targets",)])
def test_unlabelled_targets_stay_out_of_the_loss(encoder, unlabelled):
    review = thread(
        "r", [(-1, "a", "Nova has a bright screen")], [(None, "screen", "bright", "positive")]
    )
    spans, target_aspect = gradients(encoder, review, *unlabelled)
    assert [bool(x.any()) for x in (spans[0, 0], target_aspect)] == [not unlabelled] * 2
    assert spans[0, 1].any()


@pytest.mark.parametrize("unlabelled", [(), ("lone_spans",)])
def test_a_likely_span_is_not_held_wrong_where_lone_spans_are_unlabelled(encoder, unlabelled):
    spans, _ = gradients(encoder, THREADS[1], *unlabelled, bias=5.0)
    assert (spans[0] > 0).any(-1).tolist() == [not unlabelled, not unlabelled, True]
