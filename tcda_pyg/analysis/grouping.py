"""Which spellings count as one product or aspect, and which aspects as one theme."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from tcda_pyg.analysis.aspects import OTHER, Embedder, choose_themes, group_aspects, match_themes
from tcda_pyg.analysis.posts import Thread, lay_out
from tcda_pyg.analysis.products import group_products
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.core.words import spelling_key

Kind = Literal["products", "aspects"]


@dataclass(frozen=True)
class Grouping:
    """The name that each spelling is counted under, whatever its letter case and spacing.

    Attributes:
        products: The product for each spelling of a target.
        aspects: The aspect for each spelling of one.
        themes: The theme for each aspect, by its name.
    """

    products: Mapping[str, str] = field(default_factory=dict)
    aspects: Mapping[str, str] = field(default_factory=dict)
    themes: Mapping[str, str] = field(default_factory=dict)

    def name(self, kind: Kind, spelling: str) -> str:
        """Return the name of a spelling's group. An unknown spelling is its own."""
        return self._names[kind].get(spelling_key(spelling), spelling)

    def theme(self, spelling: str) -> str:
        return self.themes.get(self.name("aspects", spelling), OTHER)

    def groups(self, kind: Kind) -> dict[str, list[str]]:
        """Return the spellings under each name."""
        groups = defaultdict(list)
        for spelling, name in getattr(self, kind).items():
            groups[name].append(spelling)
        return dict(groups)

    def covers(self, other: "Grouping") -> bool:
        """Tell whether every spelling of another grouping has its place in this one."""
        return all(names.keys() >= other._names[kind].keys() for kind, names in self._names.items())

    def merge(self, kind: Kind, name: str, into: str) -> Self:
        """Return a copy with one group joined to another, or renamed if there is no other."""
        return self._move(kind, dict.fromkeys(self.groups(kind)[name], self.name(kind, into)))

    def split(self, kind: Kind, spelling: str) -> Self:
        """Return a copy in which a spelling is a group of its own."""
        name, key = self.name(kind, spelling), spelling_key(spelling)
        rest = [other for other in self.groups(kind)[name] if spelling_key(other) != key]
        # The others cannot keep the name of the spelling that leaves them.
        renamed = dict.fromkeys(rest, rest[0]) if rest and spelling_key(name) == key else {}
        return self._move(kind, renamed | {spelling: spelling})

    def with_aliases(self, aliases: Mapping[str, str]) -> Self:
        """Return a copy with these spellings under these names.

        The rest of a group follows its listed spellings, unless they were given different names.
        """
        listed = {spelling_key(name): name for name in aliases.values()}
        listed |= {spelling_key(spelling): name for spelling, name in aliases.items()}
        grouping = self
        for kind in self._names:
            moves: dict[str, str] = {}
            for spellings in self.groups(kind).values():
                own = {s: listed[key] for s in spellings if (key := spelling_key(s)) in listed}
                if len(names := set(own.values())) == 1:
                    own = dict.fromkeys(spellings, names.pop())
                moves |= own
            grouping = grouping._move(kind, moves)
        return grouping

    def with_themes(self, words: Mapping[str, str], embed: Embedder | None = None) -> Self:
        """Return a copy with your own themes, given as the theme of each of a few words."""
        words = {theme: theme for theme in words.values()} | dict(words)
        listed = match_themes(self.aspects, words, None)
        groups = self.groups("aspects")
        themes = {
            name: next((listed[own] for own in (name, *spellings) if own in listed), OTHER)
            for name, spellings in groups.items()
        }
        rest = [name for name, theme in themes.items() if theme == OTHER]
        return replace(self, themes=themes | match_themes(rest, words, embed))

    @cached_property
    def _names(self) -> dict[Kind, dict[str, str]]:
        kinds: tuple[Kind, ...] = ("products", "aspects")
        return {kind: _by_key(getattr(self, kind)) for kind in kinds}

    def _move(self, kind: Kind, moves: Mapping[str, str]) -> Self:
        moved = {spelling_key(spelling): name for spelling, name in moves.items()}
        names = {s: moved.get(spelling_key(s), name) for s, name in getattr(self, kind).items()}
        if kind == "products":
            return replace(self, products=names)
        themes = {name: self.themes.get(name) or self.theme(s) for s, name in names.items()}
        return replace(self, aspects=names, themes=themes)


def group_names(
    results: Iterable[Conversation | Sentence],
    *,
    start: Grouping | None = None,
    embed: Embedder | None = None,
) -> Grouping:
    """Group the targets and aspects of findings, and sort the aspects into themes.

    Args:
        results: What ``Extractor.predict`` returned, or labelled documents.
        start: An earlier grouping. Its choices all stand, and only new spellings are placed.
        embed: Turns phrases into vectors of length 1, to find the theme of an aspect that holds
            none of the themes' words. Without it, such an aspect goes under "Other".
    """
    return group_threads(lay_out(results), start or Grouping(), embed)


def group_threads(threads: Iterable[Thread], start: Grouping, embed: Embedder | None) -> Grouping:
    targets: defaultdict[str, list[int]] = defaultdict(list)
    aspects: Counter[str] = Counter()
    for number, thread in enumerate(threads):
        for finding in thread.findings:
            if target := finding.words("target"):
                targets[target].append(number)
            if aspect := finding.words("aspect"):
                aspects[aspect] += 1
    # Spellings known only from before still draw their new variants into their groups.
    uses = dict.fromkeys(start.aspects, 0) | aspects
    mentions = {spelling: [-n] for n, spelling in enumerate(start.products, 1)} | targets
    named = Counter({spelling: len(own) for spelling, own in targets.items()})
    product_names = _extend(start.products, group_products(mentions), named)
    aspect_names = _extend(start.aspects, group_aspects(uses), aspects)
    sizes: Counter[str] = Counter()
    for spelling, name in aspect_names.items():
        sizes[name] += aspects[spelling]
    themes = dict(start.themes) | choose_themes(sizes, embed, start.themes)
    return Grouping(product_names, aspect_names, themes)


def _by_key(names: Mapping[str, str]) -> dict[str, str]:
    keys = {spelling_key(name): name for name in names.values()}
    return keys | {spelling_key(spelling): name for spelling, name in names.items()}


def _extend(
    settled: Mapping[str, str], groups: list[list[str]], counts: Counter[str]
) -> dict[str, str]:
    """Add each new spelling where its group's others are settled, the largest groups first."""
    names, known = dict(settled), _by_key(settled)
    for group in sorted(groups, key=lambda group: -sum(counts[own] for own in group)):
        homes = (known.get(spelling_key(spelling)) for spelling in group)
        home = next(filter(None, homes), " ".join(group[0].split()))
        for spelling in group:
            names.setdefault(spelling, known.setdefault(spelling_key(spelling), home))
    return names
