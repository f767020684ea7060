from dataclasses import replace

import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg import Conversation, Extractor, InputError, InputWarning, Sentence
from tcda_pyg.core.words import split_words
from tests.strategies import texts
from tests.tiny import SENTENCES, THREADS, thread, tiny_model

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
PRAISE = THREADS[1].utterances[0].text


@pytest.fixture(scope="module")
def extractor(thread_model):
    return Extractor.from_pretrained(thread_model, precision="fp32")


@pytest.fixture(scope="module")
def labeler(sentence_model):
    return Extractor.from_pretrained(sentence_model, precision="fp32")


def scored(conversation):
    return {(q.spans, q.sentiment): q.score for q in conversation.quadruples}


def test_finds_what_it_learned_with_scores_and_speakers(thread_model, device):
    extractor = Extractor.from_pretrained(thread_model, device=device)
    (found,) = extractor.predict(replace(THREADS[0], quadruples=()))
    assert [replace(q, score=None) for q in found.quadruples] == list(THREADS[0].quadruples[:2])
    assert all(q.speaker == "bo" and extractor.threshold <= q.score <= 1 for q in found.quadruples)


def test_partial_tuples_and_the_threshold(extractor):
    assert (
        scored(extractor.predict(THREADS[0], partial=True)[0]).keys() == scored(THREADS[0]).keys()
    )
    counts = [len(extractor.predict(THREADS[0], threshold=x)[0].quadruples) for x in (0, 0.5, 1)]
    assert counts[0] > counts[1] > counts[2]
    with pytest.raises(InputError, match="between 0 and 1"):
        extractor.predict(THREADS, threshold=50)


@pytest.mark.parametrize(
    "inputs", [PRAISE, [PRAISE], [("a", PRAISE)], [{"text": PRAISE}], {"text": PRAISE}]
)
def test_a_string_or_turns_will_do(extractor, inputs):
    (found,) = extractor.predict(inputs)
    assert [span.text for span in found.quadruples[0].spans] == [
        "Lumen Book",
        "main screen",
        "very bright",
    ]


def test_results_do_not_depend_on_the_batch_or_the_other_threads(extractor, sample):
    threads = [*THREADS, *sample[:6]]
    together = extractor.predict(threads, threshold=0.01, partial=True, batch_tokens=10**6)
    for conversation, found in zip(threads, together, strict=True):
        (alone,) = extractor.predict(conversation, threshold=0.01, partial=True, batch_tokens=1)
        assert scored(found) == pytest.approx(scored(alone), abs=2e-4)


@given(st.lists(texts, min_size=1, max_size=3))
def test_a_span_is_its_slice_of_any_text(extractor, turns):
    turns = [*turns[1:], f"{turns[0]} {PRAISE}"]
    (found,) = extractor.predict(turns, threshold=0)
    assert found.quadruples
    for span in (span for item in found.quadruples for span in item.spans):
        text = turns[int(span.utterance) - 1]
        starts, ends = zip(*split_words(text), strict=True)
        assert text[span.start : span.end] == span.text
        assert span.start in starts
        assert span.end in ends


def test_a_table_is_read_as_an_export(extractor):
    (found,) = extractor.predict(pd.DataFrame({"text": [PRAISE]}))
    assert scored(found) == scored(extractor.predict(PRAISE)[0]) != {}


def test_an_unknown_precision_is_refused(thread_model):
    with pytest.raises(InputError, match="not 'fp16'"):
        Extractor.from_pretrained(thread_model, precision="fp16")


def test_every_part_of_a_long_post_and_a_large_tree_is_read(encoder, tmp_path):
    model = tiny_model("demo", encoder, max_span_tokens=1, max_candidates=128)
    model.network.span_score.bias.data = torch.tensor([10.0, -10, -10])
    posts = [(-1, "a", "the screen . " * 200), *((i // 2, "b", "the") for i in range(40))]
    posts += [(i, "c", "the") for i in range(40, 80)]
    conversation = thread("large", posts)
    graphs = model.processor.graphs(conversation, labelled=False)
    (found,) = model.annotate([(conversation, graphs)], 1.0, "fp32")
    assert len(found.spans) == 600 + 80


def test_results_stream_before_the_input_ends(extractor):
    def endless():
        while True:
            yield THREADS[1]

    assert next(extractor.stream(endless())).quadruples


def test_attention_sums_to_one_for_each_reply(extractor):
    weights = extractor.attention(THREADS[0])
    totals = [sum(w for (_, to), w in weights.items() if to == f"u{i}") for i in range(5)]
    assert totals == pytest.approx([0, 1, 1, 1, 1])


def test_a_sentence_model_gives_offsets_into_untokenised_text(labeler):
    (found,) = labeler.predict("I  love the\nstaff.")
    (opinion,) = found.opinions
    assert [(part.start, part.end) for role in opinion.roles for part in role] == [
        (0, 1),
        (8, 17),
        (3, 7),
    ]
    assert labeler.evaluate(SENTENCES)["sf1"]["f1"] == 1


@given(st.lists(texts, min_size=1, max_size=3))
def test_a_fragment_is_its_slice_of_any_text(labeler, lines):
    lines = [*lines, SENTENCES[0].text]
    found = labeler.predict(lines)
    assert [item.text for item in found] == lines
    for item in found:
        for part in (part for opinion in item.opinions for role in opinion.roles for part in role):
            assert item.text[part.start : part.end] == part.text


def test_a_sentence_beyond_the_encoders_limit_is_read_in_parts(labeler):
    text = "I love the staff . " * 60
    with pytest.warns(InputWarning, match="'long' is longer than the encoder's limit"):
        (found,) = labeler.predict(Sentence("long", text))
    assert found.opinions[-1].expression[0].start > 2 * len(text) // 3


def test_the_wrong_kind_of_input_is_named(extractor, tmp_path):
    with pytest.raises(InputError, match="read_conversations"):
        extractor.predict(tmp_path)
    with pytest.raises(InputError, match="reads conversations"):
        extractor.evaluate(SENTENCES)
    with pytest.raises(InputError, match="no utterances"):
        extractor.predict(Conversation("empty", ()))


def test_parts_joined_after_a_stop_equal_the_whole(thread_model):
    posts = [(-1, "a", "Thinking of the Nova 5.")] + [
        (0, "b", "Its battery life is really superb.")
    ] * 30
    large, extractor = (
        thread("large", posts),
        Extractor.from_pretrained(thread_model, precision="fp32"),
    )
    first = next(extractor.stream_parts([large], batch_tokens=1))
    *rest, other = extractor.stream_parts([large, THREADS[1]], skip=1, batch_tokens=1)
    assert [part[3] for part in (first, *rest, other)] == [False, False, True, True]
    tuples, spans = ([x for part in (first, *rest) for x in part[i]] for i in (1, 2))
    [whole] = extractor.stream(large, everything=True, batch_tokens=1)
    assert whole.quadruples
    assert extractor.join_parts(large, tuples, spans, everything=True) == whole
