"""Merges and splits names, in the grouping file that the report reads."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from tcda_pyg.analysis.grouping import Grouping, Kind, group_threads
from tcda_pyg.analysis.grouping_file import read_grouping, write_grouping
from tcda_pyg.analysis.posts import lay_out
from tcda_pyg.core.errors import InputError, check_choice
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.reading import get
from tcda_pyg.review.labels import Conflict, Labels

_ROLES: dict[Kind, str] = {"products": "target", "aspects": "aspect"}


class Names:
    def __init__(self, labels: Labels, path: Path) -> None:
        self._labels, self.path = labels, path
        self._earlier: list[Grouping] = []
        self._written: str | None = None

    def view(self) -> dict[str, Any]:
        """List each kind's groups with their spellings, the most used first."""
        threads = lay_out(self._labels.conversations)
        grouping = group_threads(threads, self._stored(), None)
        view: dict[str, Any] = {"revision": self._revision(), "undoable": self._undoable()}
        for kind, role in _ROLES.items():
            uses = Counter(item.words(role) for thread in threads for item in thread.findings)
            groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
            usual: dict[str, str] = {}
            for words, count in uses.most_common():
                if words:
                    spelling = usual.setdefault(spelling_key(words), words)
                    groups[grouping.name(kind, words)][spelling] += count
            view[kind] = [
                {"name": name, "findings": own.total(), "spellings": own.most_common()}
                for name, own in sorted(groups.items(), key=lambda group: -group[1].total())
            ]
        return view

    def change(self, record: Any) -> None:
        if get(record, "revision", str) != self._revision():
            raise Conflict("The names were changed elsewhere, perhaps in another tab")
        action, earlier = get(record, "action", str), self._earlier if self._undoable() else []
        if action == "undo" and earlier:
            write_grouping(earlier[-1], self.path)
            self._earlier = earlier[:-1]
        elif action in ("merge", "split"):
            stored = self._stored()
            shown = group_threads(lay_out(self._labels.conversations), stored, None)
            write_grouping(_settled(stored, shown, _changed(shown, action, record)), self.path)
            self._earlier = [*earlier, stored]
        else:
            raise InputError(f"cannot {action} now")
        self._written = self._revision()

    def _undoable(self) -> bool:
        return bool(self._earlier) and self._written == self._revision()

    def _stored(self) -> Grouping:
        return read_grouping(self.path) if self.path.exists() else Grouping()

    def _revision(self) -> str:
        return hashlib.sha256(self.path.read_bytes() if self.path.exists() else b"").hexdigest()


def _settled(stored: Grouping, shown: Grouping, changed: Grouping) -> Grouping:
    """Leave out the new aspects that were not touched, whose themes the report finds better."""
    before, kept = shown.groups("aspects"), set(stored.aspects.values())
    kept |= {name for name, own in changed.groups("aspects").items() if own != before.get(name)}
    return replace(
        changed, aspects={s: name for s, name in changed.aspects.items() if name in kept}
    )


def _changed(grouping: Grouping, action: str, record: Any) -> Grouping:
    kind, name = get(record, "kind", str), get(record, "name", str)
    check_choice("kind", kind, Kind)
    if grouping.name(kind, name) not in grouping.groups(kind):
        raise InputError(f"{name!r} is not among the {kind}")
    if action == "split":
        return grouping.split(kind, name)
    if not (into := get(record, "into", str).strip()):
        raise InputError(f"give the name that {name!r} is to count as")
    return grouping.merge(kind, grouping.name(kind, name), into)
