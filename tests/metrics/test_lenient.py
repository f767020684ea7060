import pytest

from tcda_pyg.metrics.lenient import score_leniently
from tests.tiny import thread

POSTS = [(-1, "a", "Galaxy S23 or S22?"), (0, "b", "The s23 battery life is way too short. Sad.")]
LABEL = ("Galaxy S23", "battery life", "way too short", "negative")


def scores(labels, findings):
    return score_leniently([thread("t", POSTS, labels)], [thread("t", POSTS, findings)])


@pytest.mark.parametrize(
    ("finding", "matches"),
    [
        (("s23", "battery", "short", "negative"), True),
        (("Galaxy", "life is", "is way", "negative"), True),
        (("S22", "battery", "short", "negative"), False),
        (("s23", None, "short", "negative"), False),
        ((None, "battery", "short", "negative"), False),
        (("s23", "battery", "Sad", "negative"), False),
        (("s23", "battery", "short", "positive"), False),
    ],
)
def test_what_matches_a_label(finding, matches):
    assert scores([LABEL], [finding]) == {
        "lenient": dict.fromkeys(("precision", "recall", "f1"), matches)
    }


def test_a_label_is_matched_once_and_a_bare_opinion_counts():
    bare, pair = (None, None, "Sad", "negative"), ("s23", "battery", None, None)
    found = scores([LABEL, bare], [LABEL, ("s23", "battery", "short", "negative"), bare, pair])
    assert found["lenient"] == pytest.approx({"precision": 2 / 3, "recall": 1, "f1": 0.8})


def test_reviews_compare_the_aspect_or_else_the_target():
    labels = [(None, "s23", "short", "negative"), (None, None, "Sad", "negative")]
    found = scores(labels, [("s23", None, "too short", "negative"), labels[1]])
    assert (found["reviews"]["f1"], found["lenient"]["f1"]) == (1, 0.5)
