"""The formats that carry labels: native, DiaASQ and SemEval."""

import json
from dataclasses import replace

import pytest
from hypothesis import given

from tcda_pyg import (
    Conversation,
    InputError,
    InputWarning,
    LabelledSpan,
    Span,
    read_conversations,
    read_sentences,
    write_results,
)
from tcda_pyg.datasets import load_split
from tcda_pyg.formats.diaasq import diaasq_record
from tcda_pyg.formats.native import native_record
from tcda_pyg.formats.semeval import semeval_record
from tcda_pyg.ssa import opinions_to_arcs
from tests.strategies import texts
from tests.tiny import SENTENCES, THREADS, sentence


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        (tmp_path / "file.json").write_text(json.dumps(records))
        return tmp_path / "file.json"

    return save


@given(text=texts)
def test_native_lines_keep_any_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    written = [*THREADS, Conversation.from_turns([text, (text, "\ud83d")])]
    write_results(written, path)
    assert read_conversations(path) == written
    assert len(path.read_text(encoding="utf-8").splitlines()) == 4


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
@pytest.mark.parametrize("data", ["diaasq-en", "diaasq-zh"])
def test_diaasq_converts_without_loss(benchmarks, tmp_path, data, suffix):
    dialogues = load_split(data, "valid")
    write_results(dialogues, tmp_path / f"copy{suffix}")
    for old, new in zip(dialogues, read_conversations(tmp_path / f"copy{suffix}"), strict=True):
        assert (new.quadruples, new.parents) == (old.quadruples, old.parents)
        assert new.speaker_numbers == old.speaker_numbers
        assert set(new.labelled_spans()) == set(old.labelled_spans())


def test_raw_text_is_split_into_words_for_diaasq():
    record = diaasq_record(THREADS[0])
    assert record["sentences"][0] == "Thinking of the Nova 5 ."
    assert record["triplets"][0][:7] == [3, 5, 7, 9, 10, 12, "pos"]
    assert record["triplets"][2][2:4] == [-1, -1]


def with_label(**label):
    return native_record(THREADS[0]) | {"quadruples": [{"sentiment": "POS"} | label]}


def test_a_span_may_be_given_by_its_text(saved):
    label = with_label(target="Nova 5", opinion={"utterance": "u3", "text": "is"})
    (found,) = read_conversations(saved(label))[0].quadruples
    assert found.spans == (Span("u0", 16, 22, "Nova 5"), None, Span("u3", 17, 19, "is"))
    assert (found.sentiment, found.speaker) == ("positive", "bo")


DIALOGUE = diaasq_record(THREADS[0])
FAULTS = {
    "occurs 2 times": with_label(opinion="is"),
    "does not occur": with_label(opinion="absent"),
    "lies outside its 23": with_label(target={"utterance": "u0", "start": 20, "end": 99}),
    "is 'Thin', not 'x'": with_label(target={"utterance": "u0", "start": 0, "end": 4, "text": "x"}),
    "'u9' does not exist": with_label(target={"utterance": "u9", "text": "x"}),
    "sentiment .meh.": with_label(opinion="superb", sentiment="meh"),
    "finite number": with_label(opinion="superb", score=float("nan")),
    "version 2": with_label() | {"version": 2},
    "replies to '9'": DIALOGUE | {"replies": [-1, 0, 9, 2, 0]},
    "cycle": DIALOGUE | {"replies": [-1, 2, 1, 2, 0]},
    "equally long": DIALOGUE | {"speakers": [0]},
    "runs past the end": DIALOGUE | {"targets": [[4, 8, "x"]]},
    "6 word offsets and a polarity": DIALOGUE | {"triplets": [[1, 2]]},
    "Target must look like": semeval_record(SENTENCES[0]) | {"opinions": [{"Target": ["x"]}]},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_names_its_file_and_place(saved, message):
    with pytest.raises(InputError, match=rf"file\.json, item 1.*{message}"):
        read_conversations(saved(FAULTS[message]))


def test_a_misspelt_key_is_reported(saved):
    with pytest.warns(InputWarning, match="unknown key 'aspects' ignored: 1"):
        read_conversations(saved(with_label(opinion="superb", aspects="battery")))


def test_predictions_on_raw_text_count_their_own_words(tcda, tmp_path):
    whole = THREADS[0]
    inside_a_word = LabelledSpan("aspect", Span("u0", 0, 5, "Think"))
    write_results([replace(whole, spans=(inside_a_word,))], tmp_path / "gold.jsonl")
    write_results([whole], tmp_path / "found.json")
    scores = tcda("score", tmp_path / "gold.jsonl", tmp_path / "found.json", "--json").json
    assert scores["micro"]["f1"] == 1


def test_check_lists_every_fault(tcda, saved):
    path = saved(FAULTS["does not occur"], FAULTS["occurs 2 times"], native_record(THREADS[1]))
    outcome = tcda("check", path, "--json")
    assert outcome.refused("2 faults", "item 1, conversation 'nova', quadruple 1", "item 2")
    assert json.loads(outcome.out)["conversations"] == 1


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_sentences_come_back(tmp_path, suffix):
    written = [*SENTENCES, replace(SENTENCES[1], id="raw", pretokenized=False)]
    write_results(written, tmp_path / f"copy{suffix}")
    assert read_sentences(tmp_path / f"copy{suffix}") == written


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ([["ove"], ["3:6"]], "does not start where a token does"),
        ([["lov"], ["2:5"]], "does not end where a token does"),
        ([["hate"], ["2:6"]], "disagrees with the text"),
    ],
)
def test_an_odd_span_is_reported_with_its_sentence(saved, span, message):
    record = semeval_record(SENTENCES[1])
    record["opinions"][0]["Polar_expression"] = span
    with pytest.warns(InputWarning, match=f"sentence 'staff'.*{message}"):
        read_sentences(saved(record))


def test_a_repeated_id_is_reported(saved):
    with pytest.warns(InputWarning, match="'staff': its id repeats"):
        read_sentences(saved(*[semeval_record(SENTENCES[1])] * 2))


def test_an_unprintable_token_shifts_no_label():
    odd = sentence("s", "\u200b \x92  fine", (None, None, "fine", "Positive"))
    assert opinions_to_arcs(odd) == {(0, 4): "exp-Positive"}
