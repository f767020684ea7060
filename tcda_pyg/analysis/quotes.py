"""The words to quote for a finding, and how well they would stand for others like it."""

import regex

from tcda_pyg.analysis.posts import Finding
from tcda_pyg.core.words import word_window

_REACH = 100
_SENTENCE_END = regex.compile(r"[.!?]+[\"”’)]*\s+|[。！？]+[”）]?|\n+")
_READABLE_LENGTH = range(25, 160)


def quote_edges(finding: Finding) -> tuple[int, int]:
    """Return the sentence with the opinion, or its whole words near the opinion if it is long."""
    post, start, end = finding.anchor
    for own, first, last in (*finding.opinion, *finding.aspect):
        if own is post and start - _REACH <= first and last <= end + _REACH:
            start, end = min(start, first), max(end, last)
    low, high = word_window(post.text, start, end, _REACH)
    for match in _SENTENCE_END.finditer(post.text, low, start):
        low = match.end()
    if following := _SENTENCE_END.search(post.text, max(start, end - 1), high):
        high = following.end()
    return low, max(end, low + len(post.text[low:high].rstrip()))


def quote_text(text: str, low: int, high: int) -> str:
    return "…" * (low > 0) + text[low:high] + "…" * (high < len(text.rstrip()))


def merit(finding: Finding, low: int, high: int) -> float:
    """Favour a sure finding whose quote is easy to read and names what it is about."""
    named = sum(
        any(post is finding.post and low <= start < high for post, start, _ in marks)
        for marks in (finding.target, finding.aspect)
    )
    sureness = 1 if finding.score is None else finding.score
    return sureness + 0.1 * named + 0.1 * (high - low in _READABLE_LENGTH)
