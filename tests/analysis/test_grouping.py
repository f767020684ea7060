import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg import InputError
from tcda_pyg.analysis import group_names, read_grouping, write_grouping
from tcda_pyg.analysis.aspects import MOST_THEMES
from tests.tiny import thread


def said(targets=(), aspects=()):
    """Return one conversation with a finding on each name."""
    labels = [(name, None, "ok", "neutral") for name in targets]
    labels += [(None, name, "ok", "neutral") for name in aspects]
    return thread("c", [(-1, "ana", " | ".join([*targets, *aspects, "ok"]))], labels)


def products(*conversations):
    groups = group_names(said(names) for names in conversations).groups("products")
    return sorted(map(sorted, groups.values()))


@pytest.mark.parametrize(
    "names",
    [
        ["S23", "Galaxy S23", "samsung galaxy s23", "Samsung S23", "三星S23"],
        ["iPhone", "iPhones", "the iphone", "Apple iPhone", "iPhone's"],
        ["小米11", "米11", "Xiaomi Mi 11", "mi11"],
        ["S23+", "s23 plus", "s23plus"],
        ["AirPods Pro", "airpod pros", "airpodspro"],
        ["WH-1000XM5", "Sony wh1000xm5", "ＷＨ－１０００ＸＭ５"],
    ],
)
def test_spellings_of_one_product_merge(names):
    assert products(*([name] for name in names)) == [sorted(names)]


@pytest.mark.parametrize(
    "names",
    [
        ["S22", "S23", "S23 Ultra", "S23+", "S23 FE", "23", "Samsung"],
        ["Mi 10", "Mi 10s", "iPhone X", "iPhone XS", "iPhone"],
        ["Redmi 9", "Redmi Note 9", "Pixel 2", "Pixel Watch 2"],
        ["12 Pro", "iPhone 12 Pro", "Xiaomi 12 Pro", "Pro"],
        ["X3", "BMW X3", "Find X3"],
        ["GPT 3.5", "GPT 35", "3DS", "New 3DS", "Huawei", "Xiaomi and Huawei"],
    ],
)
def test_different_products_never_merge(names):
    assert len(products(names)) == len(products(*([name] for name in names))) == len(names)


def test_a_bare_number_joins_a_name_only_in_its_company():
    assert len(products(["iPhone 12"], ["12"])) == 2
    assert products(["iPhone 12", "12"], ["Mi 12"]) == [["12", "iPhone 12"], ["Mi 12"]]


def test_the_fullest_common_spelling_is_shown():
    names = ["S23"] * 8 + ["Galaxy S23"] * 3 + ["galaxy s23", "Samsung Galaxy S23"]
    found = [said(names), said(["my lovely Galaxy S23"])]
    assert group_names(found).name("products", "s23") == "Galaxy S23"


def test_aspects_merge_across_plurals_synonyms_and_languages():
    names = ["battery", "Batteries", "battery life", "电池", "续航", "camera", "cameras", "lens"]
    grouping = group_names([said(aspects=[*names, "camera quality", "zipper", "zippers"])])
    assert {name: len(own) for name, own in grouping.groups("aspects").items()} == {
        "battery": 5, "camera": 3, "lens": 1, "zipper": 2,
    }  # fmt: skip
    assert [grouping.theme(name) for name in ("续航", "lens", "zipper")] == [
        "Battery", "Camera", "Other",
    ]  # fmt: skip


def embed(phrases):
    """Know only that a cell is like a battery and its charger."""
    meanings = ["cell" if re.search("batter|charg|power", own) else own for own in phrases]
    return np.eye(len(phrases))[[meanings.index(own) for own in meanings]]


def test_an_embedder_places_what_holds_no_known_word():
    found = [said(aspects=["cell", "zipper", "night camera", "屏幕色彩", "charger"])]
    assert group_names(found, embed=embed).themes == {
        "cell": "Battery", "zipper": "Other", "night camera": "Camera", "屏幕色彩": "Screen",
        "charger": "Battery",
    }  # fmt: skip
    assert group_names(found).theme("cell") == "Other"


def test_a_much_discussed_aspect_founds_a_theme_and_themes_stay_few():
    common = [f"thing{letter}" for letter in "abcdefghijklmnopqr"]
    grouping = group_names([said(aspects=["zipper"] * 9 + ["side zipper"] + common * 5)])
    assert grouping.theme("side zipper") == "Zipper"
    assert len(set(grouping.themes.values()) - {"Other"}) == MOST_THEMES


def test_own_themes_replace_the_catalogue():
    grouping = group_names([said(aspects=["battery life", "cell", "zipper"])])
    own = grouping.with_themes({"battery": "Power"}, embed)
    assert own.themes == {"battery life": "Power", "cell": "Power", "zipper": "Other"}


FOUND = [said(["S23", "Galaxy S23", "N5", "007"], ["battery", "battery life", "screen"])]


def test_merging_splitting_and_aliases():
    grouping = group_names(FOUND)
    assert grouping.merge("products", "N5", "s23").name("products", "n5") == "Galaxy S23"
    assert grouping.merge("aspects", "screen", "panel").theme("screen") == "Screen"
    for spelling in ("battery", "battery life"):
        apart = grouping.split("aspects", spelling)
        assert apart.name("aspects", "battery") != apart.name("aspects", "battery life")
        assert apart.theme("battery life") == "Battery"
    assert grouping.with_aliases({"s23": "Mine"}).groups("products")["Mine"] == [
        "Galaxy S23", "S23",
    ]  # fmt: skip
    apart = grouping.with_aliases({"s23": "S23", "galaxys23": "Galaxy S23"})
    assert len(apart.groups("products")) == 4


def test_edits_stand_and_new_spellings_follow_them(tmp_path):
    path = tmp_path / "groups.yaml"
    write_grouping(group_names(FOUND), path)
    edited = path.read_text().replace("Galaxy S23: [S23]", "Galaxy S23:\n  S23: N5, no")
    path.write_text("\ufeff" + edited.replace("  N5: []\n", "").replace("Battery:", "Power:"))
    later = [*FOUND, said(["Samsung Galaxy S23"], ["charger", "batteries"])]
    grouping = group_names(later, start=read_grouping(path))
    assert {name: sorted(own) for name, own in grouping.groups("products").items()} == {
        "Galaxy S23": ["Galaxy S23", "Samsung Galaxy S23"],
        "S23": ["N5", "S23", "no"],
        "007": ["007"],
    }
    assert grouping.theme("charger") == grouping.theme("batteries") == "Power"


@given(st.lists(st.text(min_size=1, max_size=6).filter(str.strip), min_size=1, max_size=5))
def test_any_name_survives_saving(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "any.groups.yaml"
    grouping = group_names([said(names, names)])
    write_grouping(grouping, path)
    read = read_grouping(path)
    for name in names:
        assert read.name("products", name) == grouping.name("products", name)
        assert read.theme(name) == grouping.theme(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 2", "line 1: this format version"),
        ("products:\n  A: [x]\n  B: [X]", "line 3: 'X' already counts as 'A'"),
        ("products:\nA: [x]", "line 2: indent 'A'"),
        ("themes:\n  Power: [battery]", "line 2: expected lines such as"),
        ("themes:\n  P: {a: []}\n  Q: {a: []}", "line 3: 'a' is also under 'P'"),
        ("products:\n  A: [x", "not valid YAML"),
    ],
)
def test_a_slip_in_the_file_is_named(tmp_path, text, message):
    (tmp_path / "g.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_grouping(tmp_path / "g.yaml")
