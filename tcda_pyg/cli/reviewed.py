"""Brings the corrections of ``tcda review`` to the findings that they were made on."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tcda_pyg.core.console import console
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.corrections import carry_over, corrected_posts
from tcda_pyg.core.errors import warn
from tcda_pyg.formats.beside import labels_path
from tcda_pyg.formats.read import read_conversations


def places_among(known: Sequence[Conversation], others: Iterable[Any]) -> Iterator[int | None]:
    """Yield the place of each other's id among the known. Repeated ids pair off in order."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, item in enumerate(known):
        places[item.id].append(number)
    for item in others:
        yield places[item.id].popleft() if places[item.id] else None


def with_corrections(
    documents: Sequence[Any], sources: Iterable[str | Path]
) -> tuple[list[Any], Path | None]:
    """Apply the labels file beside each source. Also return the first that has grouped names."""
    from tcda_pyg.analysis.grouping_file import grouping_path

    found = list(documents)
    beside = {path.resolve(): path for path in map(labels_path, map(Path, sources))}
    files = [path for path in beside.values() if path.is_file()]
    for file in files:
        known = read_conversations(file)
        total, used = sum(len(corrected_posts(item)) for item in known), 0
        for number, place in enumerate(places_among(known, found)):
            if place is not None and isinstance(found[number], Conversation):
                found[number], lost = carry_over(known[place], found[number])
                used += len(corrected_posts(known[place])) - lost
        console.print(f"Using the corrections to {used} posts in {file}.")
        if used < total:
            warn(
                f"{total - used} posts that are corrected in {file} are missing or different "
                f"here; `tcda report {file}` counts them"
            )
    named = next((file for file in files if grouping_path(file).is_file()), None)
    if named:
        console.print(f"Using the names in {grouping_path(named)}.")
    return found, named
