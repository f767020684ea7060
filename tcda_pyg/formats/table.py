"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.columns import choose_columns, match_columns, read_rows
from tcda_pyg.formats.posts import assemble
from tcda_pyg.formats.reading import MAX_FILE_BYTES, Reading, Record

_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADER = 30


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    recognised: int


def find_header(text: str, named: Mapping[str, str]) -> Header:
    """Return the line and separator that give the most known column names.

    ``csv.Sniffer`` goes by the frequency of characters, and so picks wrong separators on prose.
    """
    csv.field_size_limit(MAX_FILE_BYTES)
    headers = []
    for number, line in enumerate(islice(io.StringIO(text), _LINES_ABOVE_HEADER)):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip() for cell in cells]
            headers.append(Header(number, separator, names, len(match_columns(names, named))))
    best = max(headers, key=lambda header: header.recognised)
    if best.recognised:
        return best
    return max(headers[: len(_SEPARATORS)], key=lambda header: len(header.names))


def read_table(text: str, header: Header, named: Mapping[str, str], reading: Reading) -> None:
    choose_columns(header.names, named, reading)
    lines = io.StringIO(text).readlines()
    try:
        cells = _parse(lines, header, csv.QUOTE_MINIMAL, reading)
    except InputError:
        # Many programs write TSV with no quoting at all, and then a quote is just a character.
        if header.separator != "\t":
            raise
        cells = _parse(lines, header, csv.QUOTE_NONE, reading)

    names = _unique_names(header.names)
    rows: list[Record] = []
    for place, row in cells:
        with reading.at(place):
            if not any(cell.strip() for cell in row):
                continue
            if [cell.strip() for cell in row] == header.names:
                reading.repairs["repeated header rows dropped"] += 1
                continue
            width = max(i + 1 for i, name in enumerate(header.names) if name)
            if any(row[len(names) :]) or len(row) <= names.index(reading.columns["text"]):
                raise InputError(
                    f"the row has {len(row)} fields and the header {width}; put a text that holds "
                    f"{header.separator!r} or a line break in double quotes"
                )
            # An unnamed first column is pandas' row number, which would make repeats differ.
            record = dict(list(zip(names, row, strict=False))[not header.names[0] :])
            rows.append((place, {k: v for k, v in record.items() if v or k in header.names}))
    assemble(read_rows(rows, reading), reading)


def _unique_names(names: list[str]) -> list[str]:
    return [
        name if name and name not in names[:index] else f"{name or 'column'} {index + 1}"
        for index, name in enumerate(names)
    ]


def _parse(
    lines: list[str], header: Header, quoting: int, reading: Reading
) -> list[tuple[str, list[str]]]:
    first = lines[header.line]
    padded = 0 < first.count(f"{header.separator} ") == first.count(header.separator)
    reader = csv.reader(
        lines[header.line + 1 :],
        delimiter=header.separator,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=padded,
        strict=True,
    )
    rows, start = [], header.line + 2
    try:
        for row in reader:
            rows.append((f"line {start}", row))
            start = header.line + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{reading.path}, line {start}: a double quote is not closed where its field ends "
            f'({error}); write a quote inside a text as ""'
        ) from None
    return rows
