import json
from dataclasses import replace

import pytest

from tcda_pyg import Conversation, Extractor, read_conversations, write_results
from tcda_pyg.formats.journal import Journal
from tests.tiny import THREADS


@pytest.fixture
def source(tmp_path):
    write_results([replace(THREADS[0], id=str(n)) for n in range(5)], tmp_path / "in.jsonl")
    return tmp_path / "in.jsonl"


@pytest.fixture
def predict(tcda, thread_model, source):
    return lambda *arguments: tcda("predict", source, "--model", thread_model, *arguments)


@pytest.fixture
def stop(monkeypatch):
    """Let the next run fail, once, as it is about to keep its third result."""

    def stop(error, method="add"):
        keep, calls = getattr(Journal, method), []

        def failing(*arguments):
            calls.append(arguments)
            if len(calls) == 3:
                raise error
            keep(*arguments)

        monkeypatch.setattr(Journal, method, failing)
        return calls

    return stop


def ids(path):
    return [item.id for item in read_conversations(path)]


@pytest.mark.parametrize("suffix", [".jsonl", ".json"])
def test_an_interrupted_run_keeps_what_it_found(predict, stop, tmp_path, suffix):
    stop(KeyboardInterrupt)
    assert predict("--output", tmp_path / f"out{suffix}").status == 130
    assert ids(tmp_path / f"out{suffix}") == ["0", "1"]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".html"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_earlier_output_stays_whole_and_the_run_goes_on(predict, stop, tmp_path, suffix, error):
    output = tmp_path / "results" / f"out{suffix}"
    predict("--output", output)
    whole = output.read_bytes()
    calls = stop(error)
    assert predict("--output", output).status != 0
    assert output.read_bytes() == whole
    (found,) = output.parent.glob("*.partial.jsonl")
    assert ids(found) == ["0", "1"]

    with found.open("a") as file:
        file.write('{"version": 1, "id": "cut sh')
    output.unlink()
    assert predict("--output", output, "--resume", "--partial").refused("another input")
    assert predict("--output", output, "--resume").status == 0
    assert [document.id for _, document in calls[3:]] == ["2", "3", "4"]
    assert output.read_bytes() == whole
    assert set(output.parent.iterdir()) - {output.with_suffix(".source.json")} == {output}


def test_a_run_goes_on_inside_one_large_conversation(predict, stop, source, thread_model, tmp_path):
    root, *replies = THREADS[0].utterances
    copies = [
        replace(u, id=f"{u.id}.{n}", parent=u.parent if u.parent == root.id else f"{u.parent}.{n}")
        for n in range(15)
        for u in replies
    ]
    large = Conversation("large", (root, *copies))
    write_results([THREADS[0], large, THREADS[1]], source)
    extractor = Extractor.from_pretrained(thread_model)
    windows = len(list(extractor.stream_parts(large, batch_tokens=1)))
    calls = stop(KeyboardInterrupt, "add_part")
    options = "--batch_tokens", 1, "--threshold", 0.01, "--output", tmp_path / "out.jsonl"
    assert predict(*options).status == 130
    assert predict(*options, "--resume").status == 0
    # Only the window that was cut short is read twice, and the last is no part to keep.
    assert len(calls) == windows > 3
    whole = extractor.predict(read_conversations(source), threshold=0.01, batch_tokens=1)
    assert read_conversations(tmp_path / "out.jsonl") == whole
    assert whole[1].quadruples


def test_sentences_are_resumed(tcda, sentence_model, stop, tmp_path):
    (tmp_path / "in.txt").write_text("I love the staff.\n" * 4)
    command = "predict", tmp_path / "in.txt", "--model", sentence_model, "--output"
    tcda(*command, tmp_path / "whole.json")
    stop(KeyboardInterrupt)
    assert tcda(*command, tmp_path / "out.json").status == 130
    tcda(*command, tmp_path / "out.json", "--resume")
    assert (tmp_path / "out.json").read_text() == (tmp_path / "whole.json").read_text()


def test_corrections_are_kept_under_another_name(predict, tmp_path):
    labels = tmp_path / "labels.jsonl"
    predict("--output", labels)
    assert "is kept as" not in predict("--output", labels, "--partial").err
    first, *others = labels.read_text().splitlines()
    corrected = "\n".join([json.dumps(json.loads(first) | {"quadruples": []}), *others])
    labels.write_text(corrected)
    assert "is kept as" in predict("--output", labels).err
    assert [file.read_text() for file in tmp_path.glob("labels.kept*")] == [corrected]


def test_no_input_is_replaced(tcda, tmp_path):
    posts = tmp_path / "utterances.jsonl"
    posts.write_text('{"id": "p", "conversation_id": "p", "reply_to": null, "text": "x"}')
    assert tcda("predict", tmp_path, "--output", posts).refused("would replace the input")
    posts.rename(tmp_path / "day.jsonl")
    assert tcda("predict", tmp_path, "--output", posts).refused("would be read as part of")
