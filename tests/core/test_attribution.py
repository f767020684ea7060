from dataclasses import replace

import pytest

from tcda_pyg.core.attribution import attributable
from tests.tiny import thread

POSTS = [(-1, "op", "Title"), (0, "ana", "Nova"), (1, "bo", "below"), (0, "ana", "again")]
POSTS += [(0, "cy", "beside"), (2, "dee", "> quoted\nown")]


@pytest.mark.parametrize(
    ("target", "opinion", "under_a_title", "under_a_placeholder"),
    [
        ("Nova", "below", True, True),
        ("below", "Nova", True, True),
        ("Nova", "again", True, False),
        ("Nova", "beside", False, False),
        ("Nova", "quoted", False, False),
        ("quoted", "own", True, True),
        (None, "beside", True, True),
    ],
)
def test_what_a_post_can_say(target, opinion, under_a_title, under_a_placeholder):
    titled = thread("t", POSTS, [(target, None, opinion, "positive")])
    root, *replies = titled.utterances
    bare = replace(titled, utterances=(replace(root, text="", placeholder=True), *replies))
    assert attributable(titled)(titled.quadruples[0]) == under_a_title
    assert attributable(bare)(bare.quadruples[0]) == under_a_placeholder


def test_two_placeholders_in_a_row_make_no_first_post():
    posts = [(-1, None, "About"), (0, None, "Title"), (1, "ana", "Nova"), (1, "ana", "again")]
    real = thread("t", posts, [("Nova", None, "again", "positive")])
    marked = [replace(post, placeholder=post.speaker is None) for post in real.utterances]
    assert not attributable(replace(real, utterances=marked))(real.quadruples[0])
