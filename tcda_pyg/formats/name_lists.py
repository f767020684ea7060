"""The files of --aliases and --themes: on each line a name, and the words that count as it."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.reading import read_text

_LIST_WORDS = r"names|aliases|spellings|synonyms|themes|别名|同义词|主题"
_TITLE = re.compile(rf"(?<![a-z])(?:{_LIST_WORDS})(?![a-z])", re.IGNORECASE)
_HEADING = re.compile(
    rf"(?:\w+[ _])?(?:{_LIST_WORDS}|name|alias|spelling|synonym|theme|products?|aspects?"
    r"|(?:key)?words?|名称|产品|方面|关键词)[ _]?\d*",
    re.IGNORECASE,
)
_QUOTED_OR_CHINESE_COMMA = re.compile(r'("[^"]*")|[，、；]')
_MOST_TITLE_LINES = 3


class _Line(NamedTuple):
    number: int
    words: list[str]
    separated: bool


def read_name_lists(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Map each word to the first on its line."""
    names: dict[str, str] = {}
    owners: dict[str, str] = {}
    lines = (_line(*pair) for pair in enumerate(read_text(path, encoding).splitlines(), 1))
    for number, words, separated in _below_title([line for line in lines if line.words], path):
        if not separated and re.search(r"[:=]", words[0]):
            raise InputError(f"{path}, line {number}: separate a name and its spellings by commas")
        for word in words:
            if (owner := owners.setdefault(spelling_key(word), words[0])) != words[0]:
                raise InputError(
                    f"{path}, line {number}: {word!r} already stands for {owner!r}; put the name "
                    "to show first on each line"
                )
            names[word] = owner
    return names


def _line(number: int, text: str) -> _Line:
    separator = max(",;\t", key=text.count)
    # Chinese is typed with one mark after the name and another between its spellings.
    text = _QUOTED_OR_CHINESE_COMMA.sub(lambda match: match[1] or separator, text)
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return _Line(number, [" ".join(cell.split()) for cell in cells if cell.strip()], len(cells) > 1)


def _below_title(lines: list[_Line], path: Path) -> list[_Line]:
    """Leave out a title and a row of headings, and point out a name that may be a title."""
    if lines and lines[0].words[0].startswith("sep="):
        lines = lines[1:]
    for place, line in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        if len(line.words) > 1:
            first, *others = line.words
            # "product, item, unit" and "name, brand name" are lists, and no headings.
            if all(map(_HEADING.fullmatch, line.words)) and not any(
                first.casefold() in other.casefold().split() for other in others
            ):
                return lines[place + 1 :]
            break
    if len(lines) > 1 and len(lines[0].words) == 1:
        [first], rest = lines[0].words, lines[1:]
        if _TITLE.search(first):
            warn(f"{path}, line {lines[0].number}: {first!r} is passed over as a title")
            return rest
        if all(len(line.words) > 1 for line in rest):
            warn(
                f"{path}, line {lines[0].number}: {first!r} is read as a name; if it is a title, "
                "delete it"
            )
    return lines
