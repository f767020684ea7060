"""Layouts of JSON, in the shape that each exporter's own source or documentation gives."""

import json
import warnings

import pytest

from tcda_pyg import InputError, InputWarning, read_conversations

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")


@pytest.fixture
def read(tmp_path):
    def read(document, **options):
        (tmp_path / "export.json").write_text(json.dumps(document))
        return [
            (u.speaker, u.text, u.parent and c[u.parent].text)
            for c in read_conversations(tmp_path / "export.json", **options)
            for u in c.utterances
        ]

    return read


def bilibili(number, parent, name, text, replies=None):
    fields = {"rpid": number, "oid": 7, "root": parent, "parent": parent, "replies": replies}
    return fields | {"member": {"uname": name}, "content": {"message": text}}


def youtube(name, speaker, text, **more):
    return {"id": name, "snippet": {"textOriginal": text, "authorDisplayName": speaker, **more}}


def telegram(number, name, text, **more):
    fields = {"id": number, "type": "message", "date": "2026-01-01", "from": name, "from_id": name}
    return fields | {"text": text, **more}


REPLY = {"id": "k", "author": "bo", "body": "A"}
YOUTUBE = {
    "items": [
        {
            "id": "1",
            "snippet": {"topLevelComment": youtube("1", "ana", "Q")},
            "replies": {"comments": [youtube("1.2", "bo", "A", parentId="1")]},
        }
    ]
}
LAYOUTS = {
    "BDFR": {"id": "s", "name": "t3_s", "title": "Q", "selftext": "", "author": "ana"}
    | {"comments": [REPLY | {"parent_id": "t3_s", "submission": "s", "replies": []}]},
    "a post beside its comments": {
        "post": {"id": "s", "title": "Q", "selftext": "", "author": "ana"},
        "comments": [REPLY],
    },
    "Arctic Shift": {
        "data": [
            {"id": "s", "title": "Q", "selftext": "[removed]", "author": "ana"},
            REPLY | {"parent_id": "t3_s", "link_id": "t3_s"},
        ]
    },
    "one id on a submission and its comment": [
        {"id": "k", "title": "Q", "selftext": "", "author": "ana"},
        REPLY | {"parent_id": "t3_k"},
    ],
    "Algolia's search": {
        "hits": [
            {"objectID": "1", "_tags": ["story"], "author": "ana", "title": "Q", "story_id": 1},
            {"objectID": "2", "_tags": ["comment"], "author": "bo", "comment_text": "<i>A</i>"}
            | {"story_id": 1, "parent_id": 1, "story_title": "Q"},
        ]
    },
    "Bilibili's API": {
        "code": 0,
        "message": "0",
        "data": {"replies": [bilibili(1, 0, "ana", "Q", [bilibili(2, 1, "bo", "A")])]},
    },
    "Weibo's API": {
        "ok": 1,
        "data": [
            {"id": 1, "text": "Q", "user": {"id": 8, "screen_name": "ana"}}
            | {"comments": [{"id": 2, "text": "A", "user": {"id": 9, "screen_name": "bo"}}]}
        ],
    },
    "Discourse": {
        "id": 9,
        "title": "Q",
        "suggested_topics": [{"id": 3, "title": "Other"}],
        "post_stream": {
            "posts": [
                {"id": 5, "topic_id": 9, "post_number": 1, "username": "ana", "cooked": ""},
                {"id": 6, "topic_id": 9, "post_number": 2, "username": "bo", "cooked": "<p>A</p>"},
            ]
        },
    },
    "YouTube": YOUTUBE,
    "no ids": [{"user": "ana", "text": "Q", "reactions_to_it": [{"user": "bo", "text": "A"}]}],
    "pandas' columns": {
        "id": {"0": 1, "1": 2},
        "parent": {"0": None, "1": 1.0},
        "user": {"0": "ana", "1": "bo"},
        "text": {"0": "Q", "1": "A"},
    },
    "a chat": {"messages": [{"role": "ana", "content": "Q"}, {"role": "bo", "content": "A"}]},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_question_and_its_answer(read, name):
    assert read(LAYOUTS[name]) == [("ana", "Q", None), ("bo", "A", "Q")]


def test_a_flag_reaches_into_nested_fields(read):
    columns = {"text": "snippet.textOriginal"}
    assert read(YOUTUBE, columns=columns) == read(YOUTUBE)
    odd = {"found": [{"was": {"inhalt": "Q"}, "wer": {"n": "ana"}}]}
    assert read(odd, columns={"text": "was.inhalt", "speaker": "wer.n"}) == [("ana", "Q", None)]
    with pytest.raises(InputError, match="--text_column"):
        read(odd)


def test_the_chats_of_one_document_share_no_ids(read):
    chats = [
        {
            "id": chat,
            "messages": [telegram(1, "ana", chat), telegram(2, "bo", "A", reply_to_message_id=1)],
        }
        for chat in "xy"
    ]
    assert [post[2] for post in read({"chats": {"list": chats}})] == [None, "x", None, "y"]


def test_app_store_reviews_keep_their_headlines(read):
    labels = {"id": "1", "title": "Poor", "content": "It crashes.", "im:rating": "1"}
    entry = {key: {"label": value} for key, value in labels.items()}
    entry["author"] = {"name": {"label": "ana"}}
    assert read({"feed": {"entry": [entry]}}) == [("ana", "Poor\nIt crashes.", None)]


def test_labels_in_a_post_are_no_replies(read):
    with warnings.catch_warnings(action="error"):
        assert read([REPLY | {"labels": [{"id": 1, "text": "battery"}]}]) == [("bo", "A", None)]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (
            REPLY | {"replies": {"data": {"children": [{"kind": "more", "data": {"count": 0}}]}}},
            "'continue this thread' links, whose comments the file lacks: 1",
        ),
        ({"data": [REPLY], "includes": {"tweets": [REPLY]}}, "under 'includes' were not taken"),
        (REPLY | {"comments": "- so do I\n- mine does not"}, "'comments' holds text that was not"),
    ],
)
def test_what_is_not_read_is_told(read, document, message):
    with pytest.warns(InputWarning, match=message):
        assert read(document) == [("bo", "A", None)]
