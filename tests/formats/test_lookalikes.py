"""Exports that look like one thing and are another: nothing is lost, and nothing is made up."""

import json

import pytest

from tcda_pyg import InputWarning, read_conversations
from tcda_pyg.formats.whatsapp import is_whatsapp

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")


@pytest.fixture
def read(tmp_path):
    def read(export):
        """Return each conversation's texts, with a ``<`` before the text that one answers."""
        is_table = isinstance(export, str)
        path = tmp_path / ("export.csv" if is_table else "export.json")
        path.write_text(export if is_table else json.dumps(export), encoding="utf-8")
        return [
            [
                f"({u.text})"
                if u.placeholder
                else u.text + (f"<{c[u.parent].text}" if u.parent else "")
                for u in c.utterances
            ]
            for c in read_conversations(path)
        ]

    return read


def tweet(number, text, conversation, parent=None):
    links = [{"type": "replied_to", "id": parent}] if parent else []
    fields = {"id": number, "text": text, "author_id": "7", "conversation_id": conversation}
    return fields | {"referenced_tweets": links}


def bilibili(number, text):
    fields = {"rpid": number, "oid": 7, "parent": 0, "member": {"uname": "ana"}}
    return fields | {"content": {"message": text}}


def weibo(number, text, **more):
    return {"id": number, "rootid": 1, "text": text, "user": {"screen_name": "ana"}, **more}


def slack(text, /, **attachment):
    return [{"type": "message", "ts": "1.1", "text": text, "attachments": [attachment]}]


THREAD = [["Q", "A<Q"]]
POST = {"id": 1, "author": "ana", "text": "Q"}
CASES = {
    "titles on replies": (
        "id,parent,title,text\n1,,T,Q\n2,1,Re: T,A\n3,2,Re: Re: T,B\n",
        [["T\nQ", "A<T\nQ", "B<A"]],
    ),
    "one title on all replies": (
        "id,parent,title,text\n1,,T,Q\n2,1,Re: T,A\n3,2,Re: T,B\n4,3,Re: T,C\n",
        [["(T)", "Q<T", "A<Q", "B<A", "C<B"]],
    ),
    "ids that start anew under each title": (
        "id,parent,title,text\n1,,T,Q\n2,1,T,A\n1,,U,R\n2,1,U,B\n",
        [["(T)", "Q<T", "A<Q"], ["(U)", "R<U", "B<R"]],
    ),
    "titles that all differ": ("name,title,comment\na,T,Q\nb,U,R\n", [["T\nQ"], ["U\nR"]]),
    "a message with replies": (
        [{"id": 1, "message": "Q", "comments": {"data": [{"id": 2, "message": "A"}]}}],
        THREAD,
    ),
    "a message with replies and no ids": ({"message": "Q", "replies": [{"message": "A"}]}, THREAD),
    "an envelope": ({"code": 0, "message": "All is well", "comments": [POST]}, [["Q"]]),
    "empty pages": ([{"items": [POST]}, {"items": []}, {"message": "ok", "data": []}], [["Q"]]),
    "two text columns": ("id,parent,text,comment\n1,,Q,\n2,1,,A\n", THREAD),
    "two text fields": ([POST, {"id": 2, "parent": 1, "body": "A"}], THREAD),
    "a count named like a text": ("id,parent,text,comment\n1,,Q,1\n2,1,,0\n", [["Q", "<Q"]]),
    "Reddit's posts joined to their comments": (
        "post_id,title,selftext,comment_id,parent_id,body\ns,T,Q,a,t3_s,A\ns,T,Q,b,t1_a,B\n",
        [["T\nQ", "A<T\nQ", "B<A"]],
    ),
    "a join without ids": (
        "post_title,post_body,comment_body\nT,Q,A\nT,Q,B\nU,,C\n",
        [["T\nQ", "A<T\nQ", "B<T\nQ"], ["(U)", "C<U"]],
    ),
    **{
        key: (POST | {key: [{"id": 2, "author": "bo", "text": "A"}]}, [["Q"]])
        for key in ("crosspost_parent_list", "edits", "quoted")
    },
    "replies without speakers": (POST | {"reply_list": [{"id": 2, "text": "A"}]}, THREAD),
    "reviews of items": ("user,text,item\na,Q,x\na,R,y\n", [["Q"], ["R"]]),
    "reviews of product ids": ("user,text,product_id\na,Q,x\na,Q,y\n", [["Q"], ["Q"]]),
    "a rated chat": ("conversation_id,speaker,text,rating\n1,customer,Q,1\n1,agent,A,1\n", THREAD),
    "scores that are stars": ("user,text,score\nAnon,Q,5\nAnon,Q,1\n", [["Q"], ["Q"]]),
    "scores that are likes": ("user,text,score\nana,Q,5\nana,Q,41\n", [["Q"]]),
    "a Slack bot": (slack("", title="T", text="Q"), [["T\nQ"]]),
    "a link's preview in Slack": (slack("Q", from_url="x.org", text="R"), [["Q"]]),
    "Weibo's replies to replies": (
        {"data": [weibo(1, "Q"), weibo(2, "A"), weibo(3, "B", reply_comment=weibo(2, "A"))]},
        [["Q", "A<Q", "B<A"]],
    ),
    "Bilibili's pinned and hot comments": (
        {
            "replies": [bilibili(1, "Q")],
            "hots": [bilibili(1, "Q"), bilibili(2, "R")],
            "top": {"upper": bilibili(3, "S")},
            "top_replies": [bilibili(3, "S"), bilibili(4, "T")],
        },
        [["Q", "R", "S", "T"]],
    ),
    "twarc2's included tweets": (
        {
            "data": [tweet("2", "A", "1", "1")],
            "includes": {"tweets": [tweet("1", "Q", "1"), tweet("9", "Quoted", "9")]},
        },
        THREAD,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_an_export_gives_its_posts_and_no_others(read, name):
    export, conversations = CASES[name]
    assert read(export) == conversations


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (POST | {"more": [{"user": "bo", "text": "A"}]}, "under 'more' were taken for replies"),
        (POST | {"more": [{"text": "So is mine, sadly"}]}, "under 'more' were not taken"),
        ("id,parent,text,comment\n1,,Q,So is mine\n", "both 'text' and 'comment', only 'text'"),
    ],
)
def test_a_doubtful_reading_is_told(read, export, message):
    with pytest.warns(InputWarning, match=message):
        read(export)


@pytest.mark.parametrize(
    ("start", "lines", "expected"),
    [
        ("2/1/24, 10:00\u202fa.\xa0m. - ", ["Ana: hola"], True),
        ("2024-01-02 10:00 - ", [*["Ana added Bo"] * 5, "Ana: hej", "Bo: hej"], True),
        ("2024-01-02 10:00 - ", ["It is slow", "Screen: great", "It is hot"], False),
    ],
)
def test_whatsapp_is_told_from_a_log(start, lines, expected):
    assert is_whatsapp("\n".join(start + line for line in lines)) is expected
