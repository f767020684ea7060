"""Brings the corrections of ``tcda review`` to the findings that they were made on."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tcda_pyg.analysis.provenance import read_provenance
from tcda_pyg.core.console import console
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.corrections import carry_over, corrected_posts, texts_of
from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.formats.beside import is_review_work, labels_path
from tcda_pyg.formats.read import files_in, read_conversations


def places_among(known: Sequence[Conversation], others: Iterable[Any]) -> Iterator[int | None]:
    """Yield the place of each other's id among the known. Repeated ids pair off in order."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, item in enumerate(known):
        places[item.id].append(number)
    for item in others:
        yield places[item.id].popleft() if places[item.id] else None


def once_each(documents: Iterable[Any]) -> list[Any]:
    """Join the copies of a conversation, such as its saved findings and its labels.

    The copy with the most posts stands, with the corrections of all.
    """
    kept: list[Any] = []
    places: defaultdict[str, list[int]] = defaultdict(list)
    for item in documents:
        place = next((n for n in places[item.id] if _are_copies(kept[n], item)), None)
        if place is None:
            places[item.id].append(len(kept))
            kept.append(item)
            continue
        # Of two equally long ones the labels stand, as they may hold a retrained model's findings.
        lesser, fuller = sorted(
            (kept[place], item), key=lambda own: (len(own.utterances), bool(own.review))
        )
        kept[place] = carry_over(lesser, fuller)[0] if lesser.review else fuller
    return kept


def _are_copies(first: Any, second: Any) -> bool:
    if not (isinstance(first, Conversation) and isinstance(second, Conversation)):
        return False
    fewer, more = sorted((texts_of(first).items(), texts_of(second).items()), key=len)
    return fewer <= more


def earlier_grouping(source: Path, conversations: Sequence[Conversation]) -> Path | None:
    """Find the grouping of the source, or else that of the latest report on the same posts."""
    from tcda_pyg.analysis.grouping_file import grouping_path

    if source.is_file() and grouping_path(source).is_file():
        return grouping_path(source)
    nearby = {
        file
        for folder in (Path.cwd(), source.resolve().parent)
        for file in folder.glob("*.findings.jsonl")
        if grouping_path(file).is_file()
    }
    for file in sorted(nearby, key=lambda file: -grouping_path(file).stat().st_mtime_ns):
        # A file that was not named must not stop the review.
        with suppress(InputError):
            known = read_conversations(file)
            pairs = zip(conversations, places_among(known, conversations), strict=True)
            if any(n is not None and _are_copies(known[n], item) for item, n in pairs):
                return grouping_path(file)
    return None


def _labels_of(sources: Iterable[str | Path]) -> list[Path]:
    """List the labels files among the sources, beside them, and beside the files of a folder."""
    paths = []
    for source in map(Path, sources):
        if is_review_work(source) and read_provenance(source):
            paths.append(source)
        paths += map(labels_path, (*files_in(source), source))
    return list({path.resolve(): path for path in paths if path.is_file()}.values())


def with_corrections(
    documents: Sequence[Any], sources: Iterable[str | Path]
) -> tuple[list[Any], Path | None]:
    """Apply the labels files of the sources. Also return the first that has grouped names."""
    from tcda_pyg.analysis.grouping_file import grouping_path

    found, files = list(documents), _labels_of(sources)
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
    return found, next((file for file in files if grouping_path(file).is_file()), None)
