import json
import shutil

import pandas as pd
import pytest

from tcda_pyg import InputError, read_conversations

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")


def posts(conversations):
    found = (u for c in conversations for u in c.utterances if not u.placeholder)
    return sorted([u.id, u.parent, u.speaker, u.text] for u in found)


def as_windows(path):
    text = path.read_text(encoding="utf-8-sig")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")


def as_spreadsheet(path):
    if path.suffix == ".csv" and path.stem != "spreadsheet":
        rows = pd.read_csv(path, dtype=str, keep_default_na=False, header=None)
        rows.to_csv(path, sep=";", index=False, header=False, encoding="utf-8-sig")


def as_pandas(path):
    if path.suffix == ".csv" and path.stem != "spreadsheet":
        pd.read_csv(path, dtype=str).to_csv(path)
    elif path.suffix == ".jsonl":
        rows = pd.read_json(path, lines=True, dtype=False)
        rows.to_json(path, orient="records", lines=True)


@pytest.mark.parametrize("resave", [lambda path: None, as_windows, as_spreadsheet, as_pandas])
def test_the_example_exports_read_as_expected(tcda, exports, tmp_path, resave):
    folder = shutil.copytree(exports, tmp_path / "inputs", copy_function=shutil.copyfile)
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        resave(path)
    for name, own in json.loads((exports / "expected.json").read_text()).items():
        if "posts" not in own:
            assert tcda("check", folder / name).refused(name)
            continue
        summary = tcda("check", folder / name, "--json").json
        assert [summary[key] == own[key] for key in ("conversations", "utterances")] == [True] * 2
        assert posts(read_conversations(folder / name)) == sorted(own["posts"]), name


@pytest.fixture
def read(tmp_path):
    def read(*records):
        (tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, records)))
        return read_conversations(tmp_path / "export.jsonl")

    return read


def comment(name, parent, body, author="a"):
    return {"id": name, "parent_id": parent, "link_id": "t3_s", "author": author, "body": body}


def test_a_reddit_dump_without_its_submission_or_most_parents(read):
    found = read(
        comment("c", "t1_b", "Q&amp;A at ?a=1&copy=2"),
        comment("b", "t3_s", "[deleted]", "[deleted]"),
        comment("d", "t1_gone", "orphan"),
    )
    assert len(found) == 1
    assert found[0]["s"].placeholder
    assert posts(found) == [
        ["b", "s", None, ""],
        ["c", "b", "a", "Q&A at ?a=1&copy=2"],
        ["d", "s", "a", "orphan"],
    ]


def test_a_reddit_listing_of_600_nested_replies(tmp_path):
    opening = '{"kind": "Listing", "data": {"children": [{"kind": "t1", "data": '
    levels = [json.dumps(comment(f"c{i}", f"t1_c{i - 1}", "x"))[:-1] for i in range(600)]
    text = "".join(f'{opening}{level}, "replies": ' for level in levels) + '""' + "}}]}}" * 600
    (tmp_path / "deep.json").write_text(text)
    assert len(posts(read_conversations(tmp_path / "deep.json"))) == 600


def test_endless_nesting_is_refused(tmp_path):
    (tmp_path / "deep.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match="nested too deeply"):
        read_conversations(tmp_path / "deep.json")


def test_hacker_news_markup_is_decoded(read):
    story = {"id": 1, "type": "story", "by": "a", "title": "Nova", "kids": [2]}
    reply = {
        "id": 2,
        "type": "comment",
        "by": "b",
        "parent": 1,
        "text": "<i>it</i>&#x27;s<p>1 &lt; 2",
    }
    assert posts(read(reply, story)) == [["1", None, "a", "Nova"], ["2", "1", "b", "it's\n\n1 < 2"]]


def test_an_empty_author_is_unknown(read):
    comment = {"id": "c", "parent_id": "t3_p", "author": "", "body": "Fine."}
    assert posts(read(comment)) == [["c", "p", None, "Fine."]]


def test_flat_posts_with_several_roots_stay_one_conversation(read):
    rows = [
        {"id": i, "reply_to": None, "thread": "t", "user": {"name": "a"}, "text": "x"}
        for i in (1, 2)
    ]
    (found,) = read(*rows)
    assert (found.id, found.parents, found.speakers) == ("t", [-1, -1], ["a", "a"])


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "cut.jsonl").write_text('{"id": 1, "text": "a"}\n{"id": 2, "te')
    with pytest.raises(InputError, match="line 2: not valid JSON"):
        read_conversations(tmp_path / "cut.jsonl")
