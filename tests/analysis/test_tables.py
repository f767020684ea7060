from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg import InputError
from tcda_pyg.analysis import Analysis, ModelCard
from tcda_pyg.analysis.columns import categories
from tcda_pyg.analysis.provenance import Provenance, read_provenance, write_provenance
from tests.analysis.market import MARKET
from tests.tiny import SENTENCES, thread

ANALYSIS = Analysis(MARKET)


def test_every_opinion_counts_and_each_speaker_once():
    assert ANALYSIS.counts().round(2).T.to_dict("list") == {
        "Nova 5": [3, 3, 0, 6, 5, 0],
        "Orbit X": [1, 4, 1, 6, 3, -0.5],
        "(no product)": [0, 0, 1, 1, 1, 0],
    }
    assert ANALYSIS.net_sentiment().loc["Nova 5"].dropna().to_dict() == {
        "Battery": -1, "Camera": 1, "(overall)": 1,
    }  # fmt: skip


@pytest.mark.parametrize(("speaker", "count"), [("ana", 1), ("0", 2), (None, 2)])
def test_only_a_real_name_is_one_speaker_in_two_threads(speaker, count):
    found = thread("c", [(-1, speaker, "fine")], [(None, None, "fine", "positive")])
    assert Analysis([found, found]).counts()["speakers"].item() == count


def test_rankings_go_by_speakers_and_give_the_surest_quote():
    assert ANALYSIS.ranking("negative").reset_index().iloc[0].tolist() == [
        "Nova 5", "Battery", 2, 3, "Yes, battery life is dreadful.",
    ]  # fmt: skip
    assert ANALYSIS.ranking("positive").index[-1] == ("Nova 5", "(overall)")


def test_trends_and_splits():
    assert ANALYSIS.trend(period="month")["findings"].tolist() == [3, 1, 5]
    assert ANALYSIS.trend("product").index[0] == (pd.Timestamp("2026-01-05"), "Nova 5")
    assert ANALYSIS.split("rating")["findings"].to_dict() == {"1": 3, "4": 4, "5": 2, "(blank)": 4}
    with pytest.raises(InputError, match="have: date, rating"):
        ANALYSIS.split("stars")


def test_many_numbers_fall_into_bands():
    bands = categories([0] * 60 + list(range(1, 41)) + [None]).value_counts()
    assert bands.to_dict() == {"0": 60, "1 to 19": 19, "20 to 40": 21, "(blank)": 1}


def test_an_opinion_on_two_spellings_of_a_name_counts_once():
    labels = [(name, None, "great", "positive") for name in ("Galaxy S23", "s23")]
    analysis = Analysis([thread("c", [(-1, "a", "Galaxy S23, or s23, is great")], labels)])
    assert (len(analysis.findings), analysis.repeats) == (1, 1)


@pytest.mark.parametrize(
    ("spaced", "opinion", "text"),
    [
        (
            "I ca n't stand it , it 's ( so ) slow !",
            "ca n't stand",
            "I can't stand it, it's (so) slow!",
        ),
        ("红 米 K 40 的 电 池 很 好 ， 真 的", "很 好", "红米K40的电池很好，真的"),
    ],
)
def test_pretokenised_text_reads_as_written(spaced, opinion, text):
    found = thread("c", [(-1, "0", spaced)], [(None, None, opinion, "neutral")])
    (row,) = Analysis([replace(found, pretokenized=True)]).findings.itertuples()
    assert (row.post, row.opinion) == (text, {"很 好": "很好"}.get(opinion, "can't stand"))


WORDS = st.lists(
    st.sampled_from(["wonderfully", "it's", "ok.", "naïve,", "👩🏽‍💻", "a"]), max_size=60
)


@given(WORDS, WORDS)
def test_a_quote_holds_its_opinion_and_whole_words(before, after):
    text = " ".join([*before, "GREAT", *after])
    analysis = Analysis([thread("c", [(-1, "a", text)], [(None, None, "GREAT", "positive")])])
    quote = analysis.findings.loc[0, "quote"].strip("…")
    assert "GREAT" in quote
    assert f" {quote} " in f" {text} "


@pytest.mark.parametrize("results", [[], SENTENCES[2:]])
def test_no_findings_give_empty_tables(results):
    analysis = Analysis(results)
    tables = analysis.counts(), analysis.trend(), analysis.ranking("negative"), analysis.names()
    assert all(table.empty for table in (*tables, analysis.net_sentiment()))


def test_a_card_is_told_in_words_and_saved(tmp_path):
    old = {"data": "diaasq-en", "scores": {"micro": {"precision": 0.495, "recall": 0.36}}}
    new = {
        "validation": "70 threads",
        "scores": old["scores"] | {"lenient": {"precision": 0.7, "recall": 0.6}},
    }
    cards = (
        ModelCard.of("en", old, 0.3, 0.1),
        ModelCard.of("en", new, 0.3),
        ModelCard.of("x", {}, 0),
    )
    assert "right to the word in 50% of its findings" in cards[0].accuracy()
    assert "from 0.3, not 0.1" in cards[0].accuracy()
    assert cards[1].accuracy().endswith("60% of the opinions, when tested on 70 threads.")
    assert "does not say" in cards[2].accuracy()
    (tmp_path / "f.jsonl").touch()
    write_provenance(Provenance(cards, 9), tmp_path / "f.jsonl")
    assert read_provenance(tmp_path / "f.jsonl") == Provenance(cards, 9)
    assert read_provenance(tmp_path / "f.csv") is None
