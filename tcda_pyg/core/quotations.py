"""The parts of a post that repeat someone else's words."""

import regex

_QUOTED_LINE = regex.compile(
    # After ">" and no space, a number is a comparison (">5 hours") and "!" opens a spoiler.
    r"^[ \t]*+(?:>|&gt;)++(?![!=\d]|\p{Sc}|[:;]-?\S(?:\s|$))"
    # A face, such as ">_<" or "> w <".
    r"(?![^\n<]{0,3}<)[^\n]*"
    # A retweet, and the chain of earlier posts that Weibo appends to a repost.
    r"|\ART @\w+:(?s:.*)|(?<![:/])//[ ]?@[\w-]+[:：][^\n]*",
    regex.MULTILINE,
)
_QUOTE_TAG = regex.compile(
    r"\[(?P<end>/)?quote(?:[= ][^\]\n]{0,200})?\]|<(?P<end>/)?blockquote\b[^<>]*>", regex.IGNORECASE
)


def quoted_ranges(text: str) -> list[tuple[int, int]]:
    """Return the offsets of each quotation, in order and without overlap.

    The readers turn an export's quotations into lines that start with ``>``. Tags are found too,
    since native files keep their text as it was stored.
    """
    ranges = [match.span() for match in _QUOTED_LINE.finditer(text)]
    opened = []
    for tag in _QUOTE_TAG.finditer(text):
        if not tag["end"]:
            opened.append(tag.start())
        elif opened:
            ranges.append((opened.pop(), tag.end()))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
