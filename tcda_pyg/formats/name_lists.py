"""The files of --aliases and --themes: on each line a name, and the words that count as it."""

import csv
import re
from pathlib import Path

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.reading import read_text


def read_name_lists(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Map each word to the first on its line."""
    names: dict[str, str] = {}
    owners: dict[str, str] = {}
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        separator = max(",;\t，、", key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        words = [" ".join(cell.split()) for cell in cells if cell.strip()]
        if len(words) == 1 and len(cells) == 1 and re.search(r"[:=]", line):
            raise InputError(f"{path}, line {number}: separate a name and its spellings by commas")
        for word in words:
            if (owner := owners.setdefault(spelling_key(word), words[0])) != words[0]:
                raise InputError(
                    f"{path}, line {number}: {word!r} already stands for {owner!r}; put the name "
                    "to show first on each line"
                )
            names[word] = owner
    return names
