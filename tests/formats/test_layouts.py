"""The example exports of other programs, as they come and as they are saved again."""

import gzip
import json
import shutil

import pandas as pd
import pytest

from tcda_pyg import read_conversations

pytestmark = pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")


@pytest.fixture
def folder(exports, tmp_path):
    source = exports.with_name("exports")
    if not source.is_dir():
        pytest.skip("needs the example exports of other programs")
    return shutil.copytree(source, tmp_path / "exports", copy_function=shutil.copyfile)


def is_title(post):
    return post.placeholder and post.text


def posts(conversations):
    """Return the posts as expected.json lists them, where a title is no parent."""
    return sorted(
        [u.id, None if u.parent and is_title(c[u.parent]) else u.parent, u.speaker, u.text]
        for c in conversations
        for u in c.utterances
        if not is_title(u)
    )


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, header=None)


def as_it_is(path):
    return path


def by_windows(path):
    path.write_text(path.read_text("utf-8-sig"), "utf-8-sig", newline="\r\n")
    return path


def by_a_spreadsheet(path):
    if path.suffix == ".csv":
        cells(path).to_csv(path, sep=";", index=False, header=False, encoding="utf-8-sig")
    return path


def compressed(path):
    packed = path.with_name(f"{path.name}.gz")
    packed.write_bytes(gzip.compress(path.read_bytes()))
    return packed


def as_workbook(path):
    if path.suffix != ".csv":
        return path
    pd.read_csv(path).to_excel(path.with_suffix(".xlsx"), index=False, startrow=2)
    return path.with_suffix(".xlsx")


def as_frame(path):
    return pd.read_csv(path) if path.suffix == ".csv" else path


def as_parquet(path):
    if path.suffix != ".csv":
        return path
    pd.read_csv(path).to_parquet(path.with_suffix(".parquet"))
    return path.with_suffix(".parquet")


@pytest.mark.parametrize(
    "save", [as_it_is, by_windows, by_a_spreadsheet, compressed, as_workbook, as_frame, as_parquet]
)
def test_every_export_reads_as_expected(folder, save):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    found = {name: posts(read_conversations(save(folder / name))) for name in expected}
    assert found == {name: sorted(own) for name, own in expected.items()}


def test_a_title_column_stands_in_for_the_first_post(folder):
    (video,) = read_conversations(folder / "no-first-post.csv")
    assert video.utterances[0].text == "Nova 5 after three months"
    assert video.parents == [-1, 0, 0, 0, 2]


def test_reviews_lie_apart_under_their_products(folder):
    found = read_conversations(folder / "app-store-reviews.csv")
    assert [(c.utterances[0].text, c.parents) for c in found] == [
        (product, [-1, 0]) for product in ("Nova", "Orbit", "Orbit")
    ]


@pytest.mark.parametrize("step", [1, -1])
def test_posts_and_comments_come_in_two_files(folder, step):
    assert posts(read_conversations(sorted(folder.glob("two-files-*"))[::step])) == [
        ["k1", "s1", "bo", "Its battery is terrible."],
        ["s1", None, "ana", "Nova 5 after a month\nAsk me anything."],
    ]
