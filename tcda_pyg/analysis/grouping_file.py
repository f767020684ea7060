"""A grouping as a YAML file that people edit, beside the findings that it groups."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tcda_pyg.analysis.grouping import Grouping, Kind
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.reading import read_text
from tcda_pyg.formats.write import open_output

VERSION = 1
_ADVICE = """\
# Each line is a name to show, and then the other spellings that count as it.
# To merge two names, move one into the other's brackets and delete its line.
# To split a spelling off, take it out of the brackets and give it a line of its own.
# To change an aspect's theme, move its line. Letter case and spaces do not matter.
"""


def grouping_path(findings: Path) -> Path:
    return findings.with_suffix(".groups.yaml")


def write_grouping(grouping: Grouping, path: str | Path) -> None:
    """Save a grouping as YAML. An earlier file stays whole until the new one is complete."""
    themes: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    for name, spellings in _lines(grouping, "aspects").items():
        themes[grouping.theme(name)][name] = spellings
    record = {"version": VERSION, "products": _lines(grouping, "products"), "themes": dict(themes)}
    text = yaml.safe_dump(record, allow_unicode=True, sort_keys=False, default_flow_style=None)
    with open_output(Path(path)) as stream:
        stream.write(_ADVICE + text)


def _lines(grouping: Grouping, kind: Kind) -> dict[str, list[str]]:
    """List one spelling for each that matters, so that moving it moves its letter cases too."""
    lines = {}
    for name, spellings in grouping.groups(kind).items():
        distinct = {spelling_key(own): " ".join(own.split()) for own in reversed(spellings)}
        lines[name] = [own for key, own in reversed(distinct.items()) if key != spelling_key(name)]
    return lines


def read_grouping(path: str | Path) -> Grouping:
    """Read what :func:`write_grouping` saved, with any edits.

    Raises:
        InputError: If the file is malformed, or a spelling stands under two names.
    """
    try:
        # Nodes, unlike values, keep repeated keys, line numbers, and "007" or "no" as text.
        root = yaml.compose(read_text(Path(path)), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    try:
        return _grouping(root)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _grouping(root: Any) -> Grouping:
    products, aspects = _Names(), _Names()
    themes: dict[str, str] = {}
    for key, section in _entries(root):
        if key == "version":
            if section.value != str(VERSION):
                raise _fault(section, "this format version is unknown here; upgrade tcda-pyg")
        elif key == "products":
            for name, spellings in _entries(section):
                products.add(name, spellings)
        elif key == "themes":
            for theme, lines in _entries(section):
                for name, spellings in _entries(lines):
                    aspects.add(name, spellings)
                    if themes.setdefault(name, theme) != theme:
                        raise _fault(spellings, f"{name!r} is also under {themes[name]!r}")
        else:
            raise _fault(section, f"indent {key!r} under 'products', or under a theme")
    return Grouping(products.names, aspects.names, themes)


def _entries(node: Any) -> Iterator[tuple[str, Any]]:
    if node is None or not node.value:
        return
    if not isinstance(node, yaml.MappingNode):
        raise _fault(node, "expected lines such as `name: [spelling, spelling]`")
    for key, value in node.value:
        yield _text(key), value


def _text(node: Any) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _fault(node, "expected a name; put quotes around one that holds a colon or brackets")
    return str(node.value).strip()


def _fault(node: Any, message: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {message}")


class _Names:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self._owners: dict[str, str] = {}

    def add(self, name: str, node: Any) -> None:
        listed = isinstance(node, yaml.SequenceNode)
        spellings = map(_text, node.value) if listed else map(str.strip, _text(node).split(","))
        for spelling in filter(None, (name, *spellings)):
            if (owner := self._owners.setdefault(spelling_key(spelling), name)) != name:
                raise _fault(
                    node, f"{spelling!r} already counts as {owner!r}; keep it in one place"
                )
            self.names[spelling] = name
