from tcda_pyg import Conversation, Quadruple, Span, Utterance
from tcda_pyg.core.answers import without_repeats

TEXT = "Nova 5, nova5 or Orbit: the screen is bright, so bright"


def span(text, after=0):
    start = TEXT.index(text, after)
    return Span("u", start, start + len(text), text)


def kept_scores(*tuples):
    quadruples = tuple(
        Quadruple(span(target), span("screen"), opinion, opinion and "positive", score)
        for target, opinion, score in tuples
    )
    found = Conversation("c", (Utterance("u", None, "ana", TEXT),), quadruples)
    return [item.score for item in without_repeats(found).quadruples]


def test_an_opinion_counts_once_however_often_its_target_is_named():
    bright = span("bright")
    tuples = ("Nova 5", bright, 0.4), ("Orbit", bright, 0.3), ("nova5", bright, 0.8)
    assert kept_scores(*tuples) == [0.3, 0.8]


def test_an_opinion_said_twice_counts_twice():
    again = span("bright", TEXT.index("so"))
    assert kept_scores(("Nova 5", span("bright"), 0.4), ("Nova 5", again, 0.8)) == [0.4, 0.8]


def test_pairs_without_an_opinion_all_stay():
    assert kept_scores(("Nova 5", None, 0.4), ("nova5", None, 0.8)) == [0.4, 0.8]
