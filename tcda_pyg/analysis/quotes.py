"""The words to quote for a finding, and how well they would stand for others like it."""

from typing import NamedTuple

import regex

from tcda_pyg.analysis.posts import Finding
from tcda_pyg.core.words import word_window

_REACH = 100
_SENTENCE_END = regex.compile(r"[.!?]+[\"”’)]*(?:\s+|$)|[。！？]+[”）]?|\n+")
_READABLE_LENGTH = range(25, 160)
_COMPARISON = regex.compile(r"\b(?:than|as|to)$|不如|比不", regex.IGNORECASE)


class Quote(NamedTuple):
    """The characters ``low:high`` of a post, and whether their sentence goes on at either end."""

    low: int
    high: int
    cut_before: bool
    cut_after: bool

    def of(self, text: str) -> str:
        return "…" * self.cut_before + text[self.low : self.high] + "…" * self.cut_after


def find_quote(finding: Finding) -> Quote:
    """Return the sentence with the opinion, or its whole words near the opinion if it is long."""
    post, start, end = finding.anchor
    for own, first, last in (*finding.opinion, *finding.aspect):
        if own is post and start - _REACH <= first and last <= end + _REACH:
            start, end = min(start, first), max(end, last)
    text = post.text
    low, high = word_window(text, start, end, _REACH)
    ends = (match.end() for match in _SENTENCE_END.finditer(text, low, start + 2))
    before = [edge for edge in ends if edge <= start]
    after = _SENTENCE_END.search(text, max(start, end - 1), high + 1)
    low, high = before[-1] if before else low, min(after.end(), high) if after else high
    high = max(end, low + len(text[low:high].rstrip()))
    return Quote(
        low, high, not before and bool(text[:low].strip()), not after and bool(text[high:].strip())
    )


def merit(finding: Finding, quote: Quote) -> float:
    """Favour a sure finding whose quote is easy to read and names what it is about.

    A comparison makes a poor sample: "not as good as" praises the other product.
    """
    named = sum(
        any(post is finding.post and quote.low <= start < quote.high for post, start, _ in marks)
        for marks in (finding.target, finding.aspect)
    )
    readable = quote.high - quote.low in _READABLE_LENGTH
    compares = bool(_COMPARISON.search(finding.words("opinion") or ""))
    sureness = 1 if finding.score is None else finding.score
    return sureness + 0.1 * (named + readable - 3 * compares)
