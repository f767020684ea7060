import json

import pytest

from tcda_pyg import InputError
from tcda_pyg.metrics import score_sentences
from tcda_pyg.metrics.semeval import score_by_displacement
from tests.tiny import SENTENCES, sentence


def test_matches_the_official_scorer(tcda, expected):
    folder = expected / "semeval_scorer"
    for name, official in json.loads((folder / "expected.json").read_text()).items():
        scores = tcda("score", expected.parent / official["gold"], folder / name, "--json").json
        assert scores["sf1"] == pytest.approx(official["sf1"], abs=1e-5)
        assert scores["nsf1"]["f1"] == pytest.approx(official["nsf1"]["f1"], abs=1e-5)


def test_partial_overlap_and_wrong_polarity():
    gold = SENTENCES[0]
    labels = ("We", "rooms", "small", "Neutral"), (None, "rooms", "clean", "Positive")
    scores = score_sentences([gold], [sentence(gold.id, gold.text, *labels)])
    assert scores["sf1"]["precision"] == 0.5
    assert scores["sf1"]["recall"] == pytest.approx(5 / 12)
    assert scores["nsf1"]["recall"] == pytest.approx(11 / 12)
    assert (scores["holder"]["f1"], scores["target"]["f1"]) == (1, 1)
    assert scores["expression"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f1": 0.8})
    assert scores["targeted"]["f1"] == 0.5
    assert (scores["uf1"]["precision"], scores["lf1"]["precision"]) == (3 / 5, 2 / 5)


def test_scores_by_displacement():
    gold = SENTENCES[1]
    found = sentence(gold.id, gold.text, (None, "the staff", "love", "Positive"))
    scores = score_by_displacement([gold], [found])
    assert {name: own["f1"] for name, own in scores.items()} == {"-1": 0, "1": 1, "root": 1}


def test_both_sides_need_the_same_ids():
    with pytest.raises(InputError, match="'none' is only in the gold file"):
        score_sentences(SENTENCES, SENTENCES[:2])
