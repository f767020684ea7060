"""Users' text in matplotlib: as plain text, in a font that has its characters."""

from collections.abc import Iterable
from typing import Any

import regex
from matplotlib import font_manager
from rich.cells import cell_len

from tcda_pyg.core.errors import warn

_CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Hiragino Sans GB",
    "Microsoft YaHei", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Noto Sans CJK JP",
    "Droid Sans Fallback", "Arial Unicode MS",
)  # fmt: skip


def text_style(texts: Iterable[str]) -> dict[str, Any]:
    """Return the keywords for drawing these texts."""
    families = ["DejaVu Sans"]
    if any(regex.search(r"\p{Han}", text) for text in texts):
        installed = {font.name for font in font_manager.fontManager.ttflist}
        families += [name for name in _CJK_FONTS if name in installed][:1]
        if len(families) == 1:
            warn(
                "no font with Chinese characters was found; install Noto Sans CJK (fonts-noto-cjk "
                "on Debian and Ubuntu), and delete the font list in matplotlib's cache folder"
            )
    return {"family": families, "parse_math": False, "usetex": False}


def printable(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return regex.sub(r"[^\t\n\r\P{Cc}]|[\p{Cs}\ufffe\uffff]", "\ufffd", text)


def shorten(text: str, width: int) -> str:
    """Return the start of a text, on one line."""
    text = printable(" ".join(text.split()))
    if cell_len(text) <= width:
        return text
    text = text[:width]
    while cell_len(text) >= width:
        text = text[:-1]
    return f"{text}…"
