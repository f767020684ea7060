from dataclasses import replace
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from tcda_pyg.analysis import Analysis, group_names
from tcda_pyg.viz import write_workbook
from tcda_pyg.viz.workbook import write_csv_files
from tests.analysis.market import MARKET
from tests.tiny import thread

ANALYSIS = Analysis(MARKET)


def test_the_workbook_has_the_totals_with_real_dates_and_whole_posts(tmp_path):
    write_workbook(ANALYSIS, tmp_path / "r.xlsx", total=5)
    sheets = pd.read_excel(tmp_path / "r.xlsx", sheet_name=None, engine="openpyxl")
    pd.testing.assert_frame_equal(
        sheets["Themes"], ANALYSIS.counts("product", "theme").reset_index(), check_dtype=False
    )
    row = sheets["Findings"].set_index("opinion").loc["poor"]
    assert row["date"] == datetime(2026, 1, 6)
    assert (row["quote"], row["post"]) == ("Its battery is poor.", MARKET[0]["u1"].text)
    assert sheets["Splits"]["findings"].tolist() == [3, 4, 2, 4]
    assert "only 2 of 5" in sheets["Notes"].loc[0, "note"]


def test_the_csv_files_have_the_groups_and_the_totals(tmp_path):
    write_csv_files(ANALYSIS, tmp_path / "r.csv")
    rows, totals = pd.read_csv(tmp_path / "r.csv"), pd.read_csv(tmp_path / "r.totals.csv")
    products = totals[totals["level"] == "product"].set_index("product")["findings"]
    assert products.to_dict() == rows["product"].value_counts().to_dict()
    assert products.to_dict() == {"Nova 5": 6, "Orbit X": 6, "(no product)": 1}
    assert totals.groupby("level")["findings"].sum().tolist() == [13] * 3
    assert pd.to_datetime(rows["date"]).min() == datetime(2026, 1, 5)


@pytest.mark.parametrize("text", ["=1+1", "{=A1}", "＝A1", "http://a.example", "<r>x</r>"])
def test_text_stays_text_and_nothing_is_cut(tmp_path, text):
    long = f"{text} " + "word " * 9000 + "\ud83d"
    found = thread("c", [(-1, text, long)], [(text, text, text, "neutral")])
    post = replace(found.utterances[0], meta={"product": text, "id": 2**60, "tags": [1, 2]})
    analysis = Analysis([replace(found, utterances=[post])])
    write_workbook(analysis, tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    row = dict(zip(*book["Findings"].values, strict=True))
    assert (row["product"], row["meta_product"], row["id"]) == (text, text, str(2**60))
    assert row["post"] + row["post (2)"] + row["post (3)"] == long[:-1] + "\ufffd"
    write_csv_files(analysis, tmp_path / "r.csv")
    assert pd.read_csv(tmp_path / "r.csv").loc[0, "product"] == "'" * (text[0] in "=＝") + text


def test_no_findings_give_a_workbook_with_headings(tmp_path):
    write_workbook(Analysis([]), tmp_path / "r.xlsx")
    write_csv_files(Analysis([]), tmp_path / "r.csv")
    assert openpyxl.load_workbook(tmp_path / "r.xlsx")["Findings"]["A1"].value == "product"
    assert pd.read_csv(tmp_path / "r.csv").empty


def test_a_theme_can_be_called_as_a_column_is(tmp_path):
    grouping = group_names(MARKET).with_themes({"camera": "product"})
    write_workbook(Analysis(MARKET, grouping), tmp_path / "r.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "r.xlsx")["Net sentiment"].values
    nets = {row[0]: row[header.index("product", 1)] for row in rows}
    assert nets == {"Nova 5": 1, "Orbit X": -1, "(no product)": None}


def test_the_exports_own_numbers_are_not_rounded(tmp_path):
    posts = [replace(post, meta={"share": 0.0000123}) for post in MARKET[0].utterances]
    analysis = Analysis([replace(MARKET[0], utterances=posts)])
    write_workbook(analysis, tmp_path / "r.xlsx")
    write_csv_files(analysis, tmp_path / "r.csv")
    sheet = pd.read_excel(tmp_path / "r.xlsx", sheet_name="Findings", engine="openpyxl")
    assert {*sheet["share"], *pd.read_csv(tmp_path / "r.csv")["share"]} == {0.0000123}
