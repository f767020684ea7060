import csv
import io

import pandas as pd
import pytest

from tcda_pyg import InputError, InputWarning, read_conversations

HEADER = ["id", "parent_id", "author", "text"]
ROWS = [
    ["1", "", "ana", "Nova 5; any good, or not?"],
    ["2", "1", "bo", 'They say "superb".\nI agree 😩'],
    ["3", "2", "ana", "=1+1"],
]
POSTS = [(name, parent or None, speaker, text) for name, parent, speaker, text in ROWS]


def table(rows=ROWS, header=HEADER, **options):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | options).writerows([header, *rows])
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "posts.csv").write_bytes(text.encode(saved_as))
        return read_conversations(tmp_path / "posts.csv", **options)

    return read


def posts(conversations):
    return [(u.id, u.parent, u.speaker, u.text) for c in conversations for u in c.utterances]


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table(delimiter=";"),
        table(delimiter="\t"),
        table(quoting=csv.QUOTE_ALL),
        "\ufeff" + table().replace("\n", "\r\n"),
        "Forum export, May\n\n" + table() + ",,,\n\n",
        "sep=;\n" + table(delimiter=";"),
        table(header=["Comment ID", " In Reply To ", "USER", "Body"]),
        table(header=["Post ID", "Reply To Post ID", "Username", "Post Content"]),
        table(ROWS[::-1]),
        table([["1", "NULL", *ROWS[0][2:]], *ROWS[1:]]),
        pd.read_csv(io.StringIO(table())).to_csv(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert posts(read(text)) == POSTS


def test_other_names_and_encodings_are_given(read):
    text = table(header=["nr", "an", "wer", "was"])
    columns = {"id": "nr", "parent": "an", "speaker": "wer", "text": "was"}
    assert posts(read(text, "utf-16", encoding="utf-16", columns=columns)) == POSTS
    with pytest.raises(InputError, match="--encoding"):
        read(text, "utf-16", columns=columns)
    with pytest.raises(InputError, match="--text_column"):
        read(text)


def test_a_message_about_a_missing_column_lists_those_to_choose_from(read):
    wide = [f"A column of no use, number {n}" for n in range(9)]
    with pytest.raises(InputError, match='"Beitrag"'):
        read(table([["x"] * 11], ["id", *wide, "Beitrag"]))
    with pytest.warns(InputWarning, match=r'among \["an"\], name it with --parent_column'):
        read(table(header=["id", "an", "author", "text"]))


def test_long_ids_and_extra_columns_are_kept(read):
    rows = [["1234567890123456789", "", "a", "x", "5"], ["007", "1234567890123456789", "b", "", ""]]
    (found,) = read(table(rows, [*HEADER, "votes"]))
    assert [u.id for u in found.utterances] == ["1234567890123456789", "007"]
    assert found.utterances[0].meta == {"votes": "5"}


def test_a_chat_without_ids_is_a_chain(read):
    (chat,) = read("name,message\nana,hi\nbo,hi\nana,hi\n")
    assert chat.parents == [-1, 0, 1]


def test_repairs_lose_no_post_and_are_counted_in_one_warning(read):
    rows = [*ROWS, ROWS[2], ["4", "90", "cy", "orphan"], ["5", "91", "dee", "orphan"]]
    with pytest.warns(InputWarning) as caught:
        found = read(table(rows))
    (warning,) = caught
    assert "repeats dropped: 1" in str(warning.message)
    assert "start of a conversation: 2" in str(warning.message)
    assert [len(conversation.utterances) for conversation in found] == [3, 1, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("8,9,a,x\n9,8,b,y", "cycle: 8, 9"),
        ("8,,a,x\n8,,b,y", "'8' stands for different posts, at line 6 and line 7"),
        ("1.23457E+18,,a,x", "line 6: the id 1.23457E.18 was saved as a rounded number"),
        ("8,,a,one, two", "line 6: the row has 5 fields"),
        (",,a,x", "line 6: the post has no id"),
        ("8,,a," + "x" * 1_000_001, "over the limit of 1,000,000"),
    ],
    ids=lambda value: value[:12],
)
def test_a_fault_is_named_and_can_be_skipped(read, line, message):
    with pytest.raises(InputError, match=message):
        read(table() + line)
    with pytest.warns(InputWarning, match=message):
        assert posts(read(table() + line, skip_faulty=True)) == POSTS


def test_an_open_quote_does_not_swallow_the_rest(read):
    with pytest.raises(InputError, match="line 2: a double quote is not closed"):
        read('id,text\n1,"open\n2,lost\n')


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="over the limit"):
        read_conversations(tmp_path / "huge.csv")


def test_a_stray_quote_in_an_unquoted_tsv_joins_no_rows(read):
    found = read('id\tparent\ttext\n1\t\t"Flagship\n2\t1\tonly 6"\n')
    assert [post[3] for post in posts(found)] == ['"Flagship', 'only 6"']
    assert len(posts(read('id\ttext\tparent\n1\t"Flagship\t\n2\tonly 6"\t1\n'))) == 2
    with pytest.warns(InputWarning, match="line 2 holds what look like further rows"):
        read('id,parent,text\n1,,"Flagship\n2,1,only 6"\n')


@pytest.mark.parametrize(
    ("header", "speakers", "chained", "flag"),
    [
        ("author,text", "abab", True, "--separate_posts"),
        ("author,text", "abcd", False, "--chat"),
        ("author,comment", "abab", False, "--chat"),
        ("name,review", "abab", False, "--chat"),
        ("name,message", "abcdefghijkl", False, "--chat"),
    ],
)
def test_only_a_plain_chat_is_a_chain(read, header, speakers, chained, flag):
    text = "\n".join([header, *(f"{name},post {n}" for n, name in enumerate(speakers))])
    with pytest.warns(InputWarning, match=flag):
        assert len(read(text)) == (1 if chained else len(speakers))
    assert len(read(text, chat=not chained)) == (len(speakers) if chained else 1)


def test_unknown_id_and_parent_headers_are_pointed_out(read):
    with pytest.warns(InputWarning, match=r'\["nr", "an"\].*--parent_column.*--id_column'):
        read(table(header=["nr", "an", "author", "text"]))


@pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
def test_a_title_is_shared_and_a_headline_is_a_posts_own(read):
    def texts(*args, **options):
        return [[u.text for u in c.utterances] for c in read(*args, **options)]

    assert texts("title,text\nNova 5,a\nNova 5,b\n") == [["Nova 5", "a", "b"]]
    assert texts("film,text\nNova 5,a\n", columns={"title": "film"}) == [["Nova 5", "a"]]
    reviews = "title,text,rating\nGreat,a,5\nPoor,b,1\n"
    assert texts(reviews, about="Nova 5") == [["Nova 5", "Great\na"], ["Nova 5", "Poor\nb"]]
    with pytest.raises(InputError, match="--text_column"):
        read("title,Beitrag\nNova 5,The battery of this one is poor.\n")


@pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
def test_a_post_id_that_repeats_is_the_conversation(read):
    assert [c.id for c in read("post_id,body\np,a\np,b\nq,c\n")] == ["p", "q"]


@pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
def test_replies_are_told_by_their_depth_or_by_a_youtube_id(read):
    def parents(depths):
        return [c.parents for c in read("depth,text\n" + "".join(f"{d},x\n" for d in depths))]

    assert parents("01210") == [[-1, 0, 1, 0], [-1]]
    assert parents("0011") == [[-1]] * 4
    name = "Ug" + "x" * 24
    assert read(f"comment_id,text\n{name},a\n{name}.9z,b\n")[0].parents == [-1, 0]


@pytest.mark.parametrize(
    ("text", "kept", "repair"),
    [
        ("id,parent,author,text,likes\n1,,a,x,1\n1,,a,x,2\n", "x", "repeats dropped: 1"),
        ("author,comment,likes\na,x,1\na,x,2\n", "x", "repeats dropped: 1"),
        ("id,parent,author,text\n1,,a,x\n1,,[deleted],[deleted]\n", "x", "repeats dropped: 1"),
        ("id,parent,author,text,date\n1,,a,x,May\n1,,a,y,May\n", "y", "edited posts dropped: 1"),
    ],
)
def test_a_row_fetched_twice_is_one_post(read, text, kept, repair):
    with pytest.warns(InputWarning, match=repair):
        assert posts(read(text)) == [("1", None, "a", kept)]
