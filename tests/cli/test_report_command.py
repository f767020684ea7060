import json
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tcda_pyg
from tcda_pyg import read_conversations, write_results
from tcda_pyg.cli.extraction import Extraction
from tcda_pyg.encoders.phrases import PhraseEmbedder
from tests.analysis.market import MARKET
from tests.tiny import THREADS, thread


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, encoder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tcda_pyg.encoders.phrases.ENGLISH", str(encoder))
    write_results([replace(item, quadruples=()) for item in THREADS], "export.jsonl")
    write_results(MARKET, "saved.jsonl")


def counts(column, file="out.csv"):
    return pd.read_csv(file)[column].value_counts().to_dict()


def test_an_export_is_read_once_and_every_opinion_counts(tcda, thread_model):
    assert tcda("report", "export.jsonl", "--model", thread_model).status == 0
    accuracy = f"Model “{thread_model.name}” was right"
    assert accuracy in Path("report.html").read_text("utf-8")
    Path("aliases.txt").write_text("Mine, orbit x, Lumen Book")
    script = (
        "import sys; sys.modules['torch'] = None; from tcda_pyg.cli import main; sys.exit(sum("
        "main(['report', 'report.findings.jsonl', '--aliases', 'aliases.txt', '--output', name])"
        "for name in ('out.csv', 'out.html', 'out.xlsx')))"
    )
    root = Path(tcda_pyg.__file__).parents[1]
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[0] = {str(root)!r}; {script}"], check=True
    )
    assert counts("product") == {"Nova 5": 2, "Mine": 2}
    assert counts("theme") == {"Battery": 1, "Camera": 1, "Screen": 1, "(overall)": 1}
    assert accuracy in Path("out.html").read_text("utf-8")


def test_the_same_export_is_not_read_twice_but_a_changed_one_is(tcda, thread_model):
    def reused(rating, *options):
        Path("posts.csv").write_text(f"id,text,rating\n1,Thinking of the Nova 5.,{rating}\n")
        outcome = tcda("report", "posts.csv", "--model", thread_model, *options)
        assert outcome.status == 0
        return "Using the findings in" in outcome.err

    assert [reused(1), reused(1, "--output", "report.xlsx"), reused(2)] == [False, True, False]
    assert not reused(2, "--threshold", "0.9")


def test_predict_says_what_it_left_out_and_which_model_it_ran(tcda, thread_model):
    command = ("predict", "export.jsonl", "--model", thread_model, "--output", "found.jsonl")
    assert "left out" not in tcda(*command, "--partial").err
    assert "left out: 1" in tcda(*command).err
    assert sum(len(item.quadruples) for item in read_conversations("found.jsonl")) == 3
    assert "without --partial" in tcda("report", "found.jsonl").err
    source = json.loads(Path("found.source.json").read_text())
    assert (source["version"], source["models"][0]["name"]) == (1, thread_model.name)


def test_an_edited_grouping_is_used_and_left_as_it_is(tcda):
    assert tcda("report", "saved.jsonl").status == 0
    groups = Path("saved.groups.yaml")
    edited = groups.read_text().replace("Nova 5: []", "Flagship: [nova5]  # ours")
    groups.write_text(edited)
    assert tcda("report", "saved.jsonl", "--output", "out.csv").status == 0
    assert counts("product")["Flagship"] == 6
    assert groups.read_text() == edited


def test_a_spreadsheet_with_notes_is_not_lost(tcda):
    Path("out.csv").write_text("my notes")
    assert "kept as out.kept-1.csv" in tcda("report", "saved.jsonl", "--output", "out.csv").err
    assert Path("out.kept-1.csv").read_text() == "my notes"


def test_the_users_own_themes(tcda):
    Path("themes.txt").write_text("Hardware, battery, camera, screen\nLogistics, shipping\n")
    tcda(
        "report",
        "saved.jsonl",
        "--themes",
        "themes.txt",
        "--embedder",
        "none",
        "--output",
        "out.csv",
    )
    assert counts("theme") == {"Hardware": 7, "Other": 3, "(overall)": 2, "Logistics": 1}


def test_an_interrupted_report_says_so_and_goes_on(tcda, thread_model, monkeypatch):
    command = ("report", "export.jsonl", "--model", thread_model)
    annotate = Extraction._annotate

    def interrupted(self, jobs):
        yield from islice(annotate(self, jobs), 1)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Extraction, "_annotate", interrupted)
        assert tcda(*command).status == 130
    assert "only 1 of 3 conversations" in Path("report.html").read_text("utf-8")
    assert "4 findings in 3 conversations" in tcda(*command, "--resume").err
    assert "interrupted" not in Path("report.html").read_text("utf-8")
    assert not list(Path().glob("*partial*"))


def test_mistakes_are_named(tcda):
    Path("more.csv").write_text("id,text\n1,Hello\n")
    labels = [(None, name, "ok", "neutral") for name in ("zipper", "screen")]
    write_results([thread("c", [(-1, "a", "zipper, screen ok")], labels)], "odd.jsonl")
    Path("empty").mkdir()
    assert tcda("report", "saved.jsonl", "--output", "x.pdf").refused(".html, .xlsx, .csv")
    assert tcda("report", "more.csv", "--output", "more.csv").refused("replace the input")
    assert tcda("report", "saved.jsonl", "more.csv").refused("more.csv is an export")
    assert tcda("report", "saved.jsonl", "--threshold", "0.1").refused("holds findings already")
    assert tcda("report", "odd.jsonl", "--embedder", "empty").refused("--embedder none")


def test_a_phrases_vector_does_not_depend_on_its_batch(encoder):
    embed = PhraseEmbedder(str(encoder))
    together = embed(["the very bright main screen", "battery", "battery"])
    np.testing.assert_allclose(together[1:], embed(["battery"]).repeat(2, 0), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("order", "day"), [("day_first", "2024-02-01"), ("month_first", "2024-01-02")]
)
def test_a_flag_settles_an_ambiguous_date(tcda, order, day):
    def dated(item):
        posts = tuple(replace(post, meta={"date": "01/02/2024"}) for post in item.utterances)
        return replace(item, utterances=posts)

    write_results(list(map(dated, MARKET)), "dated.jsonl")
    outcome = tcda("report", "dated.jsonl", "--date_order", order, "--output", "out.csv")
    assert "several ways" not in outcome.err
    assert {date[:10] for date in counts("date")} == {day}
