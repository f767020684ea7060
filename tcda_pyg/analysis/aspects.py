"""Tells which spellings name one aspect, and which theme an aspect belongs to."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import regex
import yaml
from numpy.typing import NDArray

# Returns one vector of length 1 for each phrase.
Embedder = Callable[[Sequence[str]], NDArray[np.floating]]

OTHER = "Other"
MOST_THEMES = 14
# The cosine with a theme's centre that an aspect needs, by whether Chinese is among the words.
_ALIKE = {False: 0.24, True: 0.38}
# Chance brings an aspect nearer to one word than to the centre of many.
_MORE_FOR_ONE_WORD = 0.25
_ATTESTED_SHARE = 0.01
_VAGUE = regex.compile(
    r"(?:overall|other|all|many|some|general|daily|actual|comprehensive|user|experience|use|aspect"
    r"|thing|rest|综 合|其 他|整 体|日 常|体 验|使 用|方 面| )+"
)
_OWN_THEME_SHARE, _OWN_THEME_FINDINGS = 0.02, 5
_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+", regex.V1)
_PLURAL = regex.compile(r"(?<=\w\w)ies$|(?<=ss|x|ch|sh)es$|(?<=\w\w[^sui])s$")
_ARTICLE = regex.compile(r"^(?:the|an?|my|its|their|this) ")
_EMPTY_ENDING = regex.compile(
    r" (?:quality|experience|performance|体 验|效 果|表 现|质 量|素 质|方 面)$"
)


def _key(spelling: str) -> str:
    """Return the words in the singular, with a space between Chinese characters too."""
    words = _WORD.findall(unicodedata.normalize("NFKC", spelling).casefold())
    singular = (_PLURAL.sub(lambda end: "y" * (end[0] == "ies"), word) for word in words)
    return _ARTICLE.sub("", " ".join(singular)) or spelling


@cache
def _catalogue() -> dict[str, list[list[str]]]:
    text = files(__package__).joinpath("themes.yaml").read_text(encoding="utf-8")
    return {
        theme: [line.split(", ") for line in lines] for theme, lines in yaml.safe_load(text).items()
    }


def group_aspects(counts: Mapping[str, int]) -> list[list[str]]:
    """Return the sets of spellings that name one aspect, each with the commonest first."""
    synonyms = {
        _key(word).replace(" ", ""): line[0]
        for lines in _catalogue().values()
        for line in lines
        for word in line
    }
    known = {_key(spelling).replace(" ", "") for spelling in counts} | set(synonyms)
    groups = defaultdict(list)
    for spelling in sorted(counts, key=lambda own: (-counts[own], not own.islower(), len(own))):
        whole = _key(spelling)
        key, head = whole.replace(" ", ""), _EMPTY_ENDING.sub("", whole).replace(" ", "")
        if key not in synonyms and head in known:
            key = head
        groups[synonyms.get(key, key)].append(spelling)
    return list(groups.values())


def choose_themes(
    counts: Mapping[str, int], embed: Embedder | None, settled: Mapping[str, str]
) -> dict[str, str]:
    """Give a theme to each aspect that has no settled one, keeping the themes few.

    An aspect that is much discussed and fits none of the catalogue's becomes a theme of its own.
    """
    if not (waiting := [aspect for aspect in counts if aspect not in settled]):
        return {}
    words = {w: theme for theme, lines in _catalogue().items() for line in lines for w in line}
    # Where the user has renamed a theme, its new aspects follow the old ones.
    moves: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for aspect, theme in match_themes(settled, words, None).items():
        moves[theme][settled[aspect]] += 1
    in_use = set(settled.values()) - {OTHER}
    renamed = {old: new.most_common(1)[0][0] for old, new in moves.items() if old not in in_use}
    words = {word: renamed.get(theme, theme) for word, theme in words.items()}
    words |= {aspect: theme for aspect, theme in settled.items() if theme not in words.values()}

    words = {word: theme for word, theme in words.items() if theme != OTHER}
    themes = match_themes(waiting, words, None)
    # The embedder often errs, so it may not bring in a theme that known words hardly attest.
    attested = _sizes({**settled, **themes}, counts)
    likely = {w: t for w, t in words.items() if attested[t] > _ATTESTED_SHARE * attested.total()}
    unplaced = [own for own in waiting if own not in themes and not _VAGUE.fullmatch(_key(own))]
    themes |= match_themes(unplaced, likely, embed)
    least = max(_OWN_THEME_FINDINGS, _OWN_THEME_SHARE * sum(counts.values()))
    unplaced = [aspect for aspect in unplaced if aspect not in themes]
    founders = {own: own[0].upper() + own[1:] for own in unplaced if counts[own] >= least}
    themes |= match_themes(unplaced, founders, None)

    filled = {theme for aspect, theme in settled.items() if counts.get(aspect)} - {OTHER}
    newcomers = [theme for theme, _ in _sizes(themes, counts).most_common() if theme not in filled]
    kept = filled.union(newcomers[: max(0, MOST_THEMES - len(filled))])
    return {own: themes[own] if themes.get(own) in kept else OTHER for own in waiting}


def _sizes(themes: Mapping[str, str], counts: Mapping[str, int]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for aspect, theme in themes.items():
        sizes[theme] += counts.get(aspect, 0)
    return sizes


def match_themes(
    aspects: Iterable[str], words: Mapping[str, str], embed: Embedder | None
) -> dict[str, str]:
    """Give each aspect the theme of a word that it holds, or else the theme most like it."""
    by_key = {_key(word): theme for word, theme in words.items()}
    found = {aspect: _theme_of_part(_key(aspect).split(), by_key) for aspect in aspects}
    for chinese in (False, True):
        waiting = [own for own in found if not found[own] and _is_chinese(own) == chinese]
        if embed and waiting and words:
            alike = {word: theme for word, theme in words.items() if _is_chinese(word) == chinese}
            same_themes = set(alike.values()) == set(words.values())
            found |= _nearest_themes(waiting, alike if same_themes else words, embed)
    return {aspect: theme for aspect, theme in found.items() if theme}


def _is_chinese(word: str) -> bool:
    return bool(regex.search(r"\p{Han}", word))


def _nearest_themes(
    aspects: list[str], words: Mapping[str, str], embed: Embedder
) -> dict[str, str]:
    chinese = any(map(_is_chinese, [*aspects, *words]))
    usual = [w for lines in _catalogue().values() for line in lines for w in line]
    usual = [word for word in usual if _is_chinese(word) == chinese]
    vectors = embed([phrase.lower() for phrase in (*aspects, *words, *usual)])
    # What all short phrases share would make any two of them look alike.
    vectors = _unit(vectors - vectors[-len(usual) :].mean(axis=0))
    asked, known = vectors[: len(aspects)], vectors[len(aspects) : -len(usual)]
    themes = list(dict.fromkeys(words.values()))
    members = np.array([[theme == own for own in words.values()] for theme in themes])
    needed = _ALIKE[chinese] + _MORE_FOR_ONE_WORD / members.sum(axis=1)
    margins = asked @ _unit(members @ known).T - needed
    pairs = zip(aspects, margins, strict=True)
    return {aspect: themes[row.argmax()] for aspect, row in pairs if row.max() >= 0}


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _theme_of_part(words: list[str], themes: Mapping[str, str]) -> str | None:
    """Go by the longest known part, and then the first: "camera software" is of the camera."""
    words = _EMPTY_ENDING.sub("", whole := " ".join(words)).split()
    parts = (
        " ".join(words[start : start + length])
        for length in range(len(words), 0, -1)
        for start in range(len(words) - length + 1)
    )
    tried = (whole, *parts, *whole.split()[-1:])
    return next((themes[part] for part in tried if part in themes), None)
