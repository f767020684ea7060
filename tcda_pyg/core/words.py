"""Words of raw text, the units that a span is made of."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_NOT = r"[nN]['’][tT]\b"
_CLITIC = r"['’](?i:s|re|ve|ll|d|m)\b"
# Splitting this finely makes the words independent of spacing: "can't" and "ca n't", "10u" and
# "10 u", "手机" and "手 机" all agree. It also takes a literal "[SEP]" or "<s>" apart.
_WORD = regex.compile(
    rf"{_NOT}|{_CLITIC}"
    rf"|(?:(?!{_NOT})[\p{{L}}--[{_UNSPACED}]]\p{{M}}*+)++"
    r"|(?:\p{Nd}\p{M}*+)++"
    r"|(?=\S)\X",
    regex.V1,
)
# As the sentence corpora are tokenised: "wi-fi" and "3.5" stay whole, "l'" and "n't" come off.
_TOKEN = regex.compile(
    rf"{_NOT}|{_CLITIC}|\b\p{{L}}(?!{_CLITIC})['’](?=\w)"
    rf"|(?:(?!{_NOT})[\w--[{_UNSPACED}]]|(?<=\w)[-·](?=\w)|(?<=\d)[.,:](?=\d))++"
    r"|\.{2,}|(?=\S)\X",
    regex.V1,
)
_INSIDE_WORD = regex.compile(
    rf"(?<=[\w'’--[{_UNSPACED}]])[\w'’--[{_UNSPACED}]]|(?<=\u200d)|[\p{{M}}\p{{EMod}}\u200d]",
    regex.V1,
)


def split_words(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each run of letters, run of digits, clitic and other character."""
    return [match.span() for match in _WORD.finditer(text)]


def split_tokens(text: str) -> list[tuple[int, int]]:
    """Return the offsets of a raw sentence's tokens."""
    return [match.span() for match in _TOKEN.finditer(text)]


def split_single_spaces(text: str) -> list[tuple[int, int]]:
    """Return the offsets of ``text.split(" ")``."""
    edges = [-1, *(match.start() for match in regex.finditer(" ", text)), len(text)]
    return [(before + 1, after) for before, after in pairwise(edges)]


def split_spaces(text: str) -> list[tuple[int, int]]:
    """Return the offsets of the words of a text that is already split by white space."""
    return [match.span() for match in regex.finditer(r"\S+", text)]


def word_window(text: str, start: int, end: int, reach: int) -> tuple[int, int]:
    """Widen a span by up to ``reach`` characters each way, without cutting a word in two."""
    low, high = max(0, start - reach), min(len(text), end + reach)
    while low < start and _INSIDE_WORD.match(text, low):
        low += 1
    while high > end and _INSIDE_WORD.match(text, high):
        high -= 1
    return start - len(text[low:start].lstrip()), end + len(text[end:high].rstrip())


def spelling_key(name: str) -> str:
    """Return what the spellings of a name share, whatever their letter case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Return a column's name without letter case, spaces and punctuation."""
    return regex.sub(r"[\W_]", "", name.casefold())


def is_chinese(texts: Iterable[str]) -> bool:
    """Tell whether the texts hold more Chinese characters than other words."""
    text = " ".join(texts)
    return len(regex.findall(r"\p{Han}", text)) > len(regex.findall(r"\p{Latin}+", text))
