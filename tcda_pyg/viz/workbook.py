"""The report's groups and totals for spreadsheets: an Excel workbook, or CSV files."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from tcda_pyg.analysis.columns import as_text
from tcda_pyg.analysis.posts import printable
from tcda_pyg.analysis.provenance import ModelCard
from tcda_pyg.analysis.tables import Analysis
from tcda_pyg.core.dates import is_date_column
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.records import with_meta, write_rows
from tcda_pyg.formats.write import open_output, replacing_output
from tcda_pyg.viz.findings import caveats, unread

_MOST_ROWS = 1_048_575
# A cell holds 32,767 characters, and an emoji counts as two.
_CELL_CHARACTERS = 16_000
_MOST_SPLIT_VALUES = 100
_DECIMALS = 4
_WIDTHS = {"quote": 70, "post": 70, "note": 120, "product": 24, "opinion": 24, "date": 18}
_NET_COLOURS = {
    "type": "3_color_scale",
    "min_type": "num", "min_value": -1, "min_color": "#f0a67a",
    "mid_type": "num", "mid_value": 0, "mid_color": "#ffffff",
    "max_type": "num", "max_value": 1, "max_color": "#7cc7bd",
}  # fmt: skip


def write_workbook(
    analysis: Analysis,
    path: str | Path,
    *,
    total: int | None = None,
    models: Sequence[ModelCard] = (),
) -> None:
    """Write an ``.xlsx`` file with a sheet for each table. The rest is as in ``write_report``."""
    if len(analysis.counted) > _MOST_ROWS:
        raise InputError(f"a sheet holds at most {_MOST_ROWS:,} findings; write a .csv instead")
    notes = [
        *filter(None, [unread(analysis, total)]),
        *caveats(analysis, models),
        "net is positive less negative findings, as a share of all.",
        "speakers counts each person once. Each post without an author counts as one person.",
    ]
    sheets = {
        "Products": analysis.counts(),
        "Net sentiment": analysis.net_sentiment(),
        "Themes": analysis.counts("product", "theme"),
        "Aspects": analysis.counts("product", "theme", "aspect"),
        "Complaints": analysis.ranking("negative"),
        "Praise": analysis.ranking("positive"),
        "Trend": analysis.trend("product"),
        "Splits": _splits(analysis),
    }
    sheets = {
        # A theme may be called "product", as the first column is.
        name: table.round(_DECIMALS).reset_index(allow_duplicates=True)
        for name, table in sheets.items()
        if len(table)
    }
    sheets |= {"Findings": _continued(_findings(analysis)), "Names": analysis.names()}
    sheets["Notes"] = pd.DataFrame({"note": notes})
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, table in sheets.items():
            _add_sheet(book, name, table)
        if unread(analysis, total):
            book.get_worksheet_by_name("Notes").activate()
    with replacing_output(Path(path)) as file:
        file.write_bytes(content.getvalue())


def totals_path(path: Path) -> Path:
    return path.with_suffix(".totals.csv")


def write_csv_files(analysis: Analysis, path: Path) -> None:
    """Write one row a finding, and beside it the totals of each product, theme and aspect."""
    levels = ["product", "theme", "aspect"]
    parts = [
        analysis.counts(*levels[:n]).reset_index().assign(level=levels[n - 1]) for n in (3, 2, 1)
    ]
    totals = pd.concat(parts[::-1])[["level", *parts[0].columns.drop("level")]].round(_DECIMALS)
    for file, table in ((path, _findings(analysis)), (totals_path(path), totals)):
        with open_output(file) as stream:
            write_rows(table.columns, _rows(table), stream)


def _findings(analysis: Analysis) -> pd.DataFrame:
    taken = dict.fromkeys(analysis.findings.columns)
    names = list(with_meta(dict(taken), dict.fromkeys(analysis.columns)))[len(taken) :]
    others = {
        name: pd.Series([own.finding.post.meta.get(key) for own in analysis.counted], dtype=object)
        for name, key in zip(names, analysis.columns, strict=True)
    }
    return pd.DataFrame(dict(analysis.findings.round({"score": _DECIMALS}).items()) | others)


def _splits(analysis: Analysis) -> pd.DataFrame:
    tables = {name: analysis.split(name) for name in analysis.columns if not is_date_column(name)}
    few = {
        name: table.set_axis(table.index.astype(str))
        for name, table in tables.items()
        if 1 < len(table) <= _MOST_SPLIT_VALUES
    }
    return pd.concat(few, names=["column", "value"]) if few else pd.DataFrame()


def _continued(table: pd.DataFrame) -> pd.DataFrame:
    """Carry text that is too long for a cell on in further columns."""
    for name in table.select_dtypes(exclude=["number", "datetime"]).columns:
        texts = table[name].astype(object).where(table[name].notna(), None).map(_full_text)
        if len(texts) and (longest := texts.str.len().max()) > _CELL_CHARACTERS:
            for part, start in enumerate(range(0, longest, _CELL_CHARACTERS), 1):
                column = name if part == 1 else f"{name} ({part})"
                table[column] = texts.str[start : start + _CELL_CHARACTERS]
    return table


def _full_text(value: Any) -> str:
    return printable(value) if isinstance(value, str) else as_text(value)


def _rows(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    yield from table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)


def _add_sheet(book: Any, name: str, table: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bottom": 1})
    share = book.add_format({"num_format": "+0%;-0%;0%"})
    moment = book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm" * (name == "Findings")})
    for column, label in enumerate(table.columns):
        is_net = column > 0 if name == "Net sentiment" else label == "net" and name != "Findings"
        sheet.set_column(column, column, _WIDTHS.get(label, 14), share if is_net else None)
        sheet.write_string(0, column, as_text(label), heading)
        if is_net:
            sheet.conditional_format(1, column, len(table), column, _NET_COLOURS)
    for number, row in enumerate(_rows(table), 1):
        for column, value in enumerate(row):
            if isinstance(value, datetime):
                sheet.write_datetime(number, column, value.replace(tzinfo=None), moment)
            elif type(value) in (int, float) and abs(value) < 1e15:
                sheet.write_number(number, column, value)
            elif value is not None:
                # Unlike write(), this never takes text for a formula or a link.
                sheet.write_string(number, column, _full_text(value))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
