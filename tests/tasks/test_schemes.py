import pytest
import torch

from tcda_pyg import InputWarning, write_results
from tcda_pyg.graphs.labels import Labels, RoleSpan, TokenTuple
from tcda_pyg.tasks.quadruples.grid.scheme import decode_grids, encode_grids
from tcda_pyg.tasks.quadruples.spans.scheme import best_of_overlapping, overlapping


def through_the_grid(*spans):
    labels = Labels([RoleSpan(*item) for item in enumerate(spans)], [TokenTuple(spans, 1)])
    return [item for item in decode_grids(encode_grids(labels)).tuples if all(item.spans)]


def test_a_crowded_grid_links_only_its_likeliest_spans():
    entities = {(0, 1): (1, 0.6), (2, 3): (1, 0.9), (4, 5): (2, 0.9)}
    pairs = {(0, 4): (1, 1.0), (1, 5): (2, 1.0), (2, 4): (1, 1.0), (3, 5): (2, 1.0)}
    assert len(decode_grids([entities, pairs, {}], 2).tuples) == 2
    with pytest.warns(InputWarning, match="max_candidates"):
        [kept] = decode_grids([entities, pairs, {}], 1).tuples
    assert kept.spans == ((2, 3), (4, 5), None)


def test_the_grid_keeps_a_quadruple_unless_two_spans_are_single_tokens():
    spans = (1, 2), (4, 4), (6, 8)
    assert through_the_grid(*spans) == [TokenTuple(spans, 1)]
    assert through_the_grid((1, 2), (4, 4), (6, 6)) == []


def test_only_a_tuple_that_overlaps_in_every_span_is_dropped():
    spans = [(1, 2), (1, 1)], [(4, 4), (5, 5)], [(6, 8), (7, 8)]
    scores = torch.zeros(2, 2, 2)
    scores[0, 0, 0], scores[1, 0, 1], scores[0, 1, 0] = 1, 0.75, 0.5
    kept = best_of_overlapping(scores, [overlapping(own) for own in spans], threshold=0.1)
    assert list(kept) == [((0, 0, 0), 1), ((0, 1, 0), 0.5)]


def test_spans_lose_nothing_of_the_sample(tcda, sample, tmp_path):
    write_results(sample, tmp_path / "all.jsonl")
    scores = tcda("coverage", tmp_path / "all.jsonl", "--scheme", "spans", "--json").json
    assert scores["micro"]["f1"] == scores["target_opinion"]["f1"] == 1


@pytest.mark.parametrize(("language", "grid"), [("en", 0.895), ("zh", 0.983)])
def test_coverage_of_the_test_splits(tcda, benchmarks, language, grid):
    def coverage(scheme):
        file = benchmarks / f"diaasq/jsons_{language}/test.json"
        return tcda("coverage", file, "--scheme", scheme, "--json").json["micro"]["f1"]

    assert coverage("spans") >= 0.998
    assert coverage("grid") == pytest.approx(grid, abs=0.002)
