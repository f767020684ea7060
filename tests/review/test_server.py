import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import uvicorn

from tcda_pyg import Utterance, read_conversations, write_results
from tcda_pyg.analysis import read_grouping
from tcda_pyg.review.app import listen
from tcda_pyg.review.editing import change_thread, thread_view
from tcda_pyg.review.labels import Labels, sole_use
from tcda_pyg.review.names import Names
from tests.review.desk import FINDINGS, SURE, UNSURE, Desk, claims, finished
from tests.tiny import SENTENCES, THREADS

ROOT = Path(__file__).parents[2]


def rejecting_all(view):
    return view | {"findings": [item | {"list": "rejected"} for item in view["findings"]]}


@pytest.fixture
def review(tcda, tmp_path, monkeypatch):
    """Run the command up to where it would wait for a browser."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)
    return lambda *arguments: tcda("review", *arguments)


def test_it_needs_the_token_and_its_own_host(desk):
    token = desk.address.split("/")[-2]
    assert desk.address.startswith("http://127.0.0.1:")
    assert desk.ask(f"/{token}/")[0] == desk.ask("queue", headers={"Host": "localhost:9"})[0] == 200
    for path in ("/", "/main.js", "/api/queue", f"/{token[:-1]}/api/queue", "/%C3%A9/"):
        assert desk.ask(path)[0] == 403
    assert desk.ask("/x/api/threads/0", "PUT", rejecting_all(desk.ask("threads/0")[1]))[0] == 403
    assert desk.ask("queue", headers={"Host": "reviews.example"})[0] == 400
    assert desk.stored() == FINDINGS
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_faulty_change_is_refused_whole(desk):
    view = desk.ask("threads/0")[1]
    [finding] = view["findings"]
    faults = {"list": "x"}, {"sentiment": "x"}, {"opinion": finding["opinion"] | {"end": 999}}
    for fault in faults:
        assert desk.ask("threads/0", "PUT", view | {"findings": [finding | fault]})[0] == 400
    assert desk.ask("threads/0", "PUT", [1])[0] == desk.ask("threads/3")[0] == 400
    assert desk.stored() == FINDINGS


def test_a_failed_save_changes_neither_the_file_nor_the_page(desk, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    view = desk.ask("threads/0")[1]
    monkeypatch.setattr(os, "fsync", full)
    status, answer = desk.ask("threads/0", "PUT", rejecting_all(view))
    assert status == 400 and "No space left" in answer["error"]
    assert desk.stored() == FINDINGS and desk.ask("threads/0")[1] == view


def test_an_edit_by_another_program_is_kept(desk):
    first, second = (desk.ask(f"threads/{number}")[1] for number in (0, 1))
    write_results([FINDINGS[0], finished(THREADS[0])], desk.api.labels.path)
    assert desk.ask("threads/1", "PUT", rejecting_all(second))[0] == 409
    assert desk.ask("threads/0", "PUT", rejecting_all(first))[0] == 200
    assert [item.quadruples for item in desk.stored()] == [(), THREADS[0].quadruples]


def test_names_leave_untouched_aspects_for_the_report_to_sort(desk):
    revision = desk.ask("names")[1]["revision"]
    merge = {"action": "merge", "kind": "aspects", "name": "night camera", "into": "main screen"}
    assert desk.ask("names", "PUT", merge | {"revision": revision})[0] == 200
    assert desk.ask("names", "PUT", merge | {"revision": revision})[0] == 409
    stored = read_grouping(desk.api.labels.path.with_name("posts.labels.groups.yaml"))
    assert stored.aspects == dict.fromkeys(["main screen", "night camera"], "main screen")


def test_a_change_survives_a_kill_and_the_same_command_goes_on(tmp_path):
    write_results([SURE, UNSURE], source := tmp_path / "found.jsonl")
    original = source.read_bytes()

    def start():
        command = [sys.executable, "-m", "tcda_pyg", "review", source]
        process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        return process, Desk(process.stdout.readline().strip())

    process, desk = start()
    with process:
        try:
            assert desk.ask("threads/1", "PUT", rejecting_all(desk.ask("threads/1")[1]))[0] == 200
        finally:
            process.kill()
    process, again = start()
    with process:
        try:
            assert {item["list"] for item in again.ask("threads/1")[1]["findings"]} == {"rejected"}
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0 and source.read_bytes() == original
    assert again.address.split("/")[-2] != desk.address.split("/")[-2]


def test_an_export_is_read_by_the_model_and_may_grow(review, thread_model):
    bare = [replace(item, quadruples=()) for item in THREADS]
    write_results(bare[:1], "posts.jsonl")
    assert review("posts.jsonl", "--model", thread_model).out.startswith("http://127.0.0.1:")
    [first] = read_conversations("posts.labels.jsonl")
    assert claims(first.quadruples) == claims(THREADS[0].quadruples)

    write_results([finished(replace(first, quadruples=()))], "posts.labels.jsonl")
    longer = replace(bare[0], utterances=(*bare[0].utterances, Utterance("new", "u0", "di", "Hi")))
    write_results([bare[1], longer], "posts.jsonl")
    assert review("posts.jsonl", "--model", thread_model).status == 0
    first, second = read_conversations("posts.labels.jsonl")
    assert (first.quadruples, len(first.review.done), len(first.utterances)) == ((), 5, 6)
    assert claims(second.quadruples) == claims(THREADS[1].quadruples)

    write_results([replace(bare[1], id="nova")], "posts.jsonl")
    assert review("posts.jsonl").refused("'nova' has changed", "5 corrected posts")


def test_predict_neither_erases_a_review_nor_inherits_it(review, tcda, thread_model):
    write_results([UNSURE], "found.jsonl")
    assert review("found.jsonl").status == 0
    labels = Path("found.labels.jsonl").read_bytes()
    tcda("predict", "found.labels.jsonl", "--model", thread_model, "--output", "again.jsonl")
    assert read_conversations("again.jsonl")[0].review is None
    tcda("predict", "found.jsonl", "--model", thread_model, "--output", "found.labels.jsonl")
    assert Path("found.labels.kept-1.jsonl").read_bytes() == labels


def test_the_report_counts_corrections_and_merged_names(review, tcda, thread_model):
    def reported(*arguments):
        outcome = tcda("report", *arguments, "--embedder", "none", "--output", "out.csv")
        assert outcome.status == 0, outcome.err
        table = pd.read_csv("out.csv", encoding="utf-8-sig")
        return sorted(zip(table["product"], table["sentiment"], strict=True)), outcome.err

    write_results([replace(item, quadruples=()) for item in THREADS], "posts.jsonl")
    assert len(reported("posts.jsonl", "--model", thread_model)[0]) == 4
    assert review("posts.jsonl", "--model", thread_model).status == 0
    labels = Labels(Path("posts.labels.jsonl"))
    change_thread(labels, 0, rejecting_all(thread_view(labels, 0)))
    names = Names(labels, Path("posts.labels.groups.yaml"))
    merge = {"action": "merge", "kind": "products", "name": "Lumen Book", "into": "Mine"}
    names.change(merge | {"revision": names.view()["revision"]})
    assert reported("posts.labels.jsonl")[0] == [("Mine", "positive")]
    for source in "posts.labels.jsonl", "posts.jsonl":
        assert reported(source, "--model", thread_model)[0] == [("Mine", "positive")]

    write_results([replace(THREADS[1], quadruples=())], "posts.jsonl")
    assert "3 posts that are corrected" in reported("posts.jsonl", "--model", thread_model)[1]


def test_labels_go_on_in_place_and_are_no_part_of_their_folder(review):
    write_results([UNSURE], "export/found.jsonl")
    assert review("export/found.jsonl").status == review("export/found.labels.jsonl").status == 0
    assert [file.name for file in Path("export").glob("*.labels.jsonl")] == ["found.labels.jsonl"]
    assert read_conversations("export") == [UNSURE]


def test_mistakes_are_named(review):
    write_results([UNSURE], "found.jsonl")
    write_results([SURE], "other.jsonl")
    write_results(SENTENCES, "sentences.json")
    write_results([THREADS[2]], "export.jsonl")
    assert review("found.jsonl", "--labels", "a.csv").refused("ends in .jsonl")
    assert review("found.jsonl", "--labels", "other.jsonl").refused("not written by")
    assert review("export.jsonl", "--labels", "export.jsonl").refused("replace the export")
    assert review("found.jsonl", "--recipe", "none").refused("recipe none")
    assert review("found.jsonl", "--port", 70000).refused("65535")
    assert review("sentences.json").refused("takes conversations")
    with listen(0) as taken:
        assert review("found.jsonl", "--port", taken.getsockname()[1]).refused("another --port")
    with sole_use(Path("found.labels.jsonl")):
        assert review("found.jsonl").refused("another `tcda review`")
