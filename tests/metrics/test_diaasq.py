import json
from dataclasses import replace

import pytest

from tcda_pyg import write_results
from tcda_pyg.metrics import score_conversations
from tests.tiny import THREADS


@pytest.mark.parametrize("language", ["en", "zh"])
def test_all_13_scores_match_the_official_scorer(tcda, expected, language):
    folder, name = expected / "diaasq_scorer", f"{language}_valid_predictions.json"
    official = json.loads((folder / "expected.json").read_text())[name]
    scores = tcda("score", expected.parent / official.pop("gold"), folder / name, "--json").json
    assert len(scores) == 13
    assert scores == {key: pytest.approx(own, abs=1e-4) for key, own in official.items()}


def test_a_wrong_sentiment_and_a_missed_partial_tuple():
    near, far, _ = THREADS[0].quadruples
    found = replace(THREADS[0], quadruples=(near, replace(far, sentiment="neutral")))
    scores = score_conversations(THREADS[:1], [found])
    assert {name: own["f1"] for name, own in scores.items()} == pytest.approx(
        {"target": 2 / 3, "aspect": 1, "opinion": 0.8, "micro": 0.5, "iden": 1}
        | {"target_aspect": 1, "target_opinion": 0.8, "aspect_opinion": 1}
        | {"intra": 0, "inter": 0.5, "cross_1": 1, "cross_2": 0, "cross_3plus": 0}
    )


def test_predictions_are_matched_by_id(tcda, tmp_path):
    gold, found = tmp_path / "gold.jsonl", tmp_path / "found.jsonl"
    write_results(THREADS, gold)
    write_results(THREADS[1::-1], found)
    outcome = tcda("score", gold, found, "--json")
    assert outcome.json["micro"]["f1"] == 1
    assert "lacks 1 conversations" in outcome.err
    write_results([replace(THREADS[0], id="other")], found)
    assert tcda("score", gold, found).refused("'other' is not in the gold file")
