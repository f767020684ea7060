"""Users' text in matplotlib: as plain text, in a font that has its characters."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import regex
from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from tcda_pyg.errors import InputError, warn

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


def text_width(text: str) -> int:
    """Return about how many Latin letters would fill the same width."""
    return len(text) + len(regex.findall(r"\p{East_Asian_Width=Wide}", text))


def shorten(text: str, width: int) -> str:
    """Return the start of a text, on one line."""
    text = printable(" ".join(text.split()))
    if text_width(text) <= width:
        return text
    text = text[:width]
    while text_width(text) >= width:
        text = text[:-1]
    return f"{text}…"


def save_figure(figure: Figure, path: Path) -> None:
    # An SVG keeps its text as text, so the viewer's fonts draw whatever these lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, dpi=130, bbox_inches="tight")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
    if path.suffix.lower() != ".svg" and any("Glyph" in str(item.message) for item in caught):
        warn(f"the fonts lack some characters of {path}, such as emoji; an .svg keeps them")
