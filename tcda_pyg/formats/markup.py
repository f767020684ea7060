"""Turns HTML and BBCode into the text that a reader saw, with ``>`` before each quoted line."""

import html
import re
from html.parser import HTMLParser

GONE = frozenset({"[deleted]", "[removed]", "[ Removed by Reddit ]"})
# A lone <b> is as likely typed by a person. These are written by programs.
_HTML = re.compile(r"<(?:p|br|div|blockquote)\s*/?>|<(?:p|div|span|a|aside|blockquote) +\w+=", re.I)
_END_TAG = re.compile(r"</(?:b|i|u|s|em|strong)>", re.I)
# Only whole entities: html.unescape alone would also rewrite the "&copy=1" of a link.
_ENTITY = re.compile(r"&#?\w+;")
_BBCODE = re.compile(
    r"\[(/?)(quote|b|i|u|s|url|img|color|size|font|code|list|spoiler|center|user|strike|noparse"
    r"|sub|sup|left|right|indent|olist|ul|ol|li|\*|h[1-6]|hr|table|tr|td|th)"
    r"(?:[= ][^\]\n]{0,300})?\]",
    re.I,
)
_AS_HTML = {"quote": "blockquote", "list": "ul", "olist": "ol", "*": "li", "h5": "h4", "h6": "h4"}
# A "<" that starts no tag as a program would write it, as in "if a<b and c>d".
_TYPED_ANGLE = re.compile(r"<(?!/?[a-z][\w:-]*(?:\s*/?|\s+[\w:-]+\s*=[^<>]*)>|!--.*?-->)", re.I)
_BREAKS = dict.fromkeys(("p", "pre", "ul", "ol", "table", "hr", "h1", "h2", "h3", "h4"), 2)
_BREAKS |= dict.fromkeys(("div", "li", "tr", "blockquote", "aside"), 1)
_INLINE = "a b i u s em strong span code img del ins sub sup small font td th tbody thead svg use"
_EMOJI = re.compile(r":[\w+-]+:|\[.{1,12}\]|\W{1,8}")


def decode(text: str, *, is_html: bool = False) -> str:
    """Return a post's text without its markup. A deleted post's is empty."""
    if is_html:
        text = _from_html(text, keep_unknown=False)
    elif _HTML.search(text) or (_END_TAG.search(text) and _ENTITY.search(text)):
        text = _from_html(_TYPED_ANGLE.sub("&lt;", text), keep_unknown=True)
    else:
        text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    return "" if text.strip() in GONE else _from_bbcode(text) if "[/" in text else text


def _from_html(markup: str, keep_unknown: bool) -> str:
    parser = _Text(keep_unknown)
    # The parser takes "<![" for the start of a section, and raises where it is none.
    parser.feed(markup.replace("<![", "&lt;!["))
    parser.close()
    return "".join(parser.parts)


def _from_bbcode(text: str) -> str:
    closed = {match[2].lower() for match in _BBCODE.finditer(text) if match[1]}

    def as_html(match: re.Match[str]) -> str:
        if (tag := match[2].lower()) not in closed and tag not in ("*", "hr"):
            return match[0]
        tag = _AS_HTML.get(tag, tag)
        return f"<{match[1]}{tag}>" if tag in _BREAKS or tag in ("td", "th") else ""

    return _from_html(_BBCODE.sub(as_html, html.escape(text)), False) if closed else text


class _Text(HTMLParser):
    def __init__(self, keep_unknown: bool) -> None:
        super().__init__()
        self.keep_unknown = keep_unknown
        self.parts: list[str] = []
        # The line breaks that the next text must follow.
        self.breaks = 0
        self.quotes = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.breaks += 1
        elif tag == "img" and _EMOJI.fullmatch(name := dict(attrs).get("alt") or ""):
            self.handle_data(name)
        else:
            self._tag(tag, self.get_starttag_text() or "", 1)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if tag != "br":
            self._tag(tag, f"</{tag}>", -1)

    def _tag(self, tag: str, written: str, step: int) -> None:
        # Discourse puts quotations and the previews of links in an <aside>.
        if tag in ("blockquote", "aside"):
            self.quotes = max(0, self.quotes + step)
        if tag in _BREAKS:
            self.breaks = max(self.breaks, _BREAKS[tag])
        elif self.keep_unknown and tag not in _INLINE.split():
            self.handle_data(written)
        elif tag in ("td", "th") and step < 0:
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        prefix = "> " if self.quotes else ""
        if self.breaks or not self.parts:
            if not data.strip():
                return
            self.parts.append("\n" * self.breaks * bool(self.parts) + prefix)
            self.breaks, data = 0, data.lstrip("\n")
        words = data.rstrip("\n")
        self.parts.append(words.replace("\n", f"\n{prefix}"))
        self.breaks = len(data) - len(words)
