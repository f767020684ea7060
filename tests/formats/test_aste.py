import pytest

from tcda_pyg import InputError, read_conversations

DMASTE = (
    "My dog loves it , the rope is very strong####"
    "[([-1], [2], 'POS'), ([5, 6], [8, 9], 'NEU')]####Pet"
)
ASTE_V2 = "The battery life is poor####[([0, 1, 2], [4], 'NEG')]"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_both_ways_of_listing_words_are_read(tmp_path, line_end):
    (tmp_path / "a.txt").write_bytes(line_end.join([DMASTE, "", ASTE_V2, ""]).encode())
    reviews = read_conversations(tmp_path / "a.txt")
    assert [
        (q.target, q.aspect and q.aspect.text, q.opinion.text, q.sentiment)
        for review in reviews
        for q in review.quadruples
    ] == [
        (None, None, "loves", "positive"),
        (None, "the rope", "very strong", "neutral"),
        (None, "The battery life", "poor", "negative"),
    ]
    assert reviews[0].utterances[0].meta == {"domain": "Pet"}


@pytest.mark.parametrize(
    "labels", ["[([9], [0], 'POS')]", "[([-2], [0], 'POS')]", "[([0], [0], 'OK')]", "[(]"]
)
def test_a_faulty_line_is_named(tmp_path, labels):
    (tmp_path / "a.txt").write_text(f"{ASTE_V2}\nfine####{labels}\n")
    with pytest.raises(InputError, match="line 2"):
        read_conversations(tmp_path / "a.txt")
