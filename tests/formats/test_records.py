import csv
from dataclasses import replace

import pandas as pd
import pytest

from tcda_pyg import to_records, write_results
from tests.tiny import SENTENCES, THREADS, thread


def test_records_make_a_data_frame():
    frame = pd.DataFrame(to_records(THREADS))
    assert frame.groupby("target").size().to_dict() == {"Lumen Book": 1, "Nova 5": 2, "Orbit X": 1}
    assert frame.loc[1, ["speaker", "utterance", "target_utterance"]].tolist() == ["bo", "u3", "u0"]
    assert to_records(SENTENCES)[0]["holder_offsets"] == "[0:2]"


@pytest.mark.parametrize(
    "text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "＝1+1", " ＠cmd", "1234567890123456789"]
)
def test_a_formula_or_a_long_number_stays_text_in_the_csv(tmp_path, text):
    found = thread("c", [(-1, text, text)], [(text, None, text, "neutral")])
    post = replace(found.utterances[0], meta={"score": "-3", "=link": text})
    write_results([replace(found, utterances=(post,))], tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_text(encoding="utf-8")
    (row,) = csv.DictReader(content.removeprefix("\ufeff").splitlines())
    assert content.startswith("\ufeff")
    assert {row[key] for key in ("speaker", "target", "context", "'=link")} == {f"'{text}"}
    assert row["meta_score"] == "-3"


def test_the_context_ends_between_words():
    text = "extraordinarily " * 20 + "is good " + "unquestionably " * 20
    (record,) = to_records([thread("c", [(-1, "a", text)], [(None, None, "good", "positive")])])
    assert record["context"][0] == record["context"][-1] == "…"
    assert set(record["context"].strip("…").split()) == set(text.split())
