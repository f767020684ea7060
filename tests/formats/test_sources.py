"""Folders, several files, and the containers that are no plain text."""

import json

import pandas as pd
import pytest
from xopen import xopen

from tcda_pyg import InputError, InputWarning, read_conversations

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
FRAME = pd.DataFrame({"id": [1, 2], "parent": [None, 1], "text": ["Q", "A"]})


def threads(*source, **options):
    found = read_conversations(*source, **options)
    return [
        [(u.text, parent) for u, parent in zip(c.utterances, c.parents, strict=True)] for c in found
    ]


def test_a_slack_thread_goes_on_the_next_day(tmp_path):
    (tmp_path / "phones").mkdir()
    first = {"type": "message", "user": "U1", "ts": "1700000000.000100", "text": "<@U2> Q&amp;A"}
    second = first | {"ts": "1700090000.000100", "thread_ts": first["ts"], "text": "<x.org|A>"}
    joined = first | {"ts": "1700000001.000100", "subtype": "channel_join"}
    (tmp_path / "phones/2023-11-14.json").write_text(json.dumps([first, joined]))
    (tmp_path / "phones/2023-11-15.json").write_text(json.dumps([second]))
    (tmp_path / "users.json").write_text('[{"id": "U1", "profile": {"title": "Chief"}}]')
    with pytest.warns(InputWarning, match=r"users\.json has no posts"):
        assert threads(tmp_path) == [[("@U2 Q&A", -1), ("A", 0)]]


def test_files_that_overlap_merge_and_unrelated_ones_do_not(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv")
    FRAME.assign(likes=3).to_csv(tmp_path / "b.csv")
    FRAME.assign(text=["X", "Y"]).to_csv(tmp_path / "c.csv")
    assert threads(tmp_path) == [[("Q", -1), ("A", 0)], [("X", -1), ("Y", 0)]]


def test_comments_find_their_post_in_another_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "export.xlsx") as book:
        pd.DataFrame({"fetched": ["today"]}).to_excel(book, sheet_name="notes")
        pd.DataFrame({"post_id": [1], "title": ["Q"]}).to_excel(book, sheet_name="posts")
        pd.DataFrame({"post_id": [1, 1], "was": ["A", "B"]}).to_excel(book, sheet_name="comments")
    found = threads(tmp_path / "export.xlsx", columns={"text": "was"})
    assert found == [[("Q", -1), ("A", 0), ("B", 0)]]
    with pytest.raises(InputError, match="no column 'absent'"):
        threads(tmp_path / "export.xlsx", columns={"text": "was", "parent": "absent"})


@pytest.mark.parametrize("name", ["RC_2023.zst", "posts.jsonl.gz"])
def test_compressed_files(tmp_path, name):
    with xopen(tmp_path / name, "w", threads=0) as file:
        file.write(FRAME.to_json(orient="records", lines=True))
    assert threads(tmp_path / name) == [[("Q", -1), ("A", 0)]]
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged or cut short"):
        threads(tmp_path / name)


@pytest.mark.parametrize("name", ["posts.xlsx", "posts.parquet"])
def test_a_damaged_container_is_named(tmp_path, name):
    (tmp_path / name).write_text("id,text\n1,Q\n")
    with pytest.raises(InputError, match=f"cannot read .*{name} as"):
        threads(tmp_path / name)


def test_a_frame_keeps_its_index_and_dates():
    (found,) = read_conversations(FRAME.assign(date=pd.Timestamp("2026-03-02")).set_index("id"))
    assert (found.parents, found["2"].meta["date"][:10]) == ([-1, 0], "2026-03-02")


def test_ids_that_floats_have_rounded_are_refused(tmp_path):
    frame = FRAME.assign(id=[2**60 + 1, 2**60 + 2], parent=[None, 2**60 + 1])
    frame.to_excel(tmp_path / "posts.xlsx")
    for source in (frame, tmp_path / "posts.xlsx"):
        with pytest.raises(InputError, match="rounded number"):
            threads(source)


@pytest.mark.parametrize(
    "start", ["[31.01.26, 10:00:05] ", "1/31/26, 10:00\u202fAM - ", "2026/1/31 上午10:00 - "]
)
def test_whatsapp_in_several_locales(tmp_path, start):
    lines = ["You were added", "ana: Q: why?\nreally", "bo: <Media omitted>", "bo: <3 it ->"]
    (tmp_path / "chat.txt").write_text("\n".join(start + line for line in lines), "utf-8")
    assert threads(tmp_path / "chat.txt") == [[("Q: why?\nreally", -1), ("", 0), ("<3 it ->", 1)]]
