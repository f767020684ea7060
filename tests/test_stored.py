"""What users stored must open in every later release. Never write these fixtures again."""

import json
import shutil
from pathlib import Path

import pytest

from tcda_pyg import Extractor, read_conversations, write_results
from tcda_pyg.training import train

STORED = Path(__file__).parent / "stored"


def test_native_lines_of_version_1_open_whole(tmp_path):
    write_results(read_conversations(STORED / "native-v1.jsonl"), tmp_path / "again.jsonl")
    stored, again = (
        [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        for path in (STORED / "native-v1.jsonl", tmp_path / "again.jsonl")
    )
    assert again == stored


def test_a_model_of_version_1_predicts_what_it_did():
    stored = read_conversations(STORED / "model-v1/predictions.jsonl")
    found = Extractor.from_pretrained(STORED / "model-v1", precision="fp32").predict(stored)
    before, now = (
        {(q.spans, q.sentiment): q.score for item in results for q in item.quadruples}
        for results in (stored, found)
    )
    assert before
    assert now == pytest.approx(before, abs=1e-4)


def test_an_interrupted_run_of_version_1_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "run-v1", tmp_path / "run"))
    first = Path("scores.jsonl").read_text()
    best = train(".", resume=True)
    assert Path("scores.jsonl").read_text().startswith(first)
    # The loss with which the release that stored the run finishes it.
    assert (best["epoch"], best["loss"]) == (2, pytest.approx(0.4553, rel=0.02))
