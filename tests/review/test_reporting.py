"""What a report makes of a review's files, however they are named to it."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import uvicorn

from tcda_pyg import Utterance, read_conversations, write_results
from tcda_pyg.analysis.provenance import Provenance, write_provenance
from tcda_pyg.review.editing import change_thread, thread_view
from tcda_pyg.review.labels import Labels
from tcda_pyg.review.names import Names
from tests.analysis.market import MARKET

FINDINGS = "report.findings.jsonl"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    write_results(MARKET, FINDINGS)
    write_provenance(Provenance(total=len(MARKET)), Path(FINDINGS))
    # With findings of its own, this export needs no model.
    write_results(MARKET, "export/posts.jsonl")


@pytest.fixture
def report(tcda):
    def products(*files):
        outcome = tcda("report", *files, "--embedder", "none", "--output", "out.csv")
        assert outcome.status == 0 and "interrupted" not in outcome.err, outcome.err
        products.said = " ".join(outcome.err.split())
        return pd.read_csv("out.csv")["product"].value_counts().to_dict()

    return products


def reject_first_thread(path):
    labels = Labels(Path(path))
    view = thread_view(labels, 0)
    rejected = [item | {"list": "rejected"} for item in view["findings"]]
    change_thread(labels, 0, view | {"findings": rejected})


def test_edited_groups_go_on_in_a_review_of_the_export(tcda, report):
    report(FINDINGS)
    groups = Path("report.findings.groups.yaml")
    groups.write_text(groups.read_text().replace("Nova 5: []", "Flagship: [Nova 5]"))
    write_results([replace(MARKET[1], id="nova")], "unrelated.findings.jsonl")
    report("unrelated.findings.jsonl")

    assert tcda("review", "export/posts.jsonl").status == 0
    labels = Path("export/posts.labels.jsonl")
    names = Names(Labels(labels), labels.with_suffix(".groups.yaml"))
    merge = {"action": "merge", "kind": "products", "name": "orbit x", "into": "Rival"}
    names.change(merge | {"revision": names.view()["revision"]})
    for files in [labels], ["export/posts.jsonl"], [FINDINGS, labels]:
        assert report(*files) == {"Flagship": 6, "Rival": 6, "(no product)": 1}
    assert "report.findings.groups.yaml no longer counts" in report.said


@pytest.mark.parametrize("source", [FINDINGS, "export/posts.jsonl"])
def test_findings_and_their_labels_count_once(tcda, report, source):
    tcda("review", source)
    reject_first_thread(labels := Path(source).with_suffix(".labels.jsonl"))
    corrected = report(labels)
    assert sum(corrected.values()) == 6
    assert report(FINDINGS, labels) == report(labels, FINDINGS) == corrected

    assert tcda("review", FINDINGS, labels, "--labels", "both.jsonl").status == 0
    assert report("both.jsonl") == corrected


def test_a_conversation_that_has_grown_counts_once_but_a_namesake_counts_too(report):
    once = report(FINDINGS)
    posts = (*MARKET[0].utterances, Utterance("new", "u0", "di", "Hi"))
    write_results([replace(MARKET[0], utterances=posts), MARKET[1]], "later.jsonl")
    shutil.copy("report.findings.source.json", "later.source.json")
    assert report(FINDINGS, "later.jsonl") == once

    write_results([replace(read_conversations(FINDINGS)[1], id="nova")], "namesake.jsonl")
    assert sum(report(FINDINGS, "namesake.jsonl").values()) == 13 + 6


def test_a_folder_is_reported_with_the_corrections_of_its_files(tcda, report):
    tcda("review", "export/posts.jsonl")
    reject_first_thread("export/posts.labels.jsonl")
    assert sum(report("export").values()) == 6
