"""Draws a sentence with the arcs of its opinions."""

from itertools import accumulate

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from rich.cells import cell_len

from tcda_pyg.core.sentence import Sentence
from tcda_pyg.ssa.arcs import HOLDER, TARGET, Conversion, Head, opinions_to_arcs
from tcda_pyg.viz.fonts import printable, shorten, text_style

_LEVEL = 0.3


def draw_sentence(
    sentence: Sentence,
    ax: Axes | None = None,
    *,
    head: Head = "first",
    conversion: Conversion = "paper",
) -> Axes:
    """Draw the words in a row, with each arc above them and its relation on it."""
    words = ["ROOT", *(shorten(word, 30) for word in sentence.words)]
    widths = [max(0.85, 0.09 * cell_len(word) + 0.2) for word in words]
    xs = [right - width / 2 for right, width in zip(accumulate(widths), widths, strict=True)]
    arcs = opinions_to_arcs(sentence, head, conversion)
    # Shorter arcs go lower, and no two that share a stretch of words go at one height.
    levels: dict[tuple[int, int], int] = {}
    for arc in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
        below = [
            n for other, n in levels.items() if min(other) < max(arc) and min(arc) < max(other)
        ]
        levels[arc] = 1 + max(below, default=0)

    height = _LEVEL * max(levels.values(), default=0) + 0.25
    if ax is None:
        ax = Figure(figsize=(sum(widths), height + 0.35)).add_axes((0, 0, 1, 1))
    ax.set(xlim=(0, sum(widths)), ylim=(-0.35, height))
    ax.axis("off")
    style = {"ha": "center", "va": "center", **text_style(words)}
    for word, x in zip(words, xs, strict=True):
        ax.text(x, -0.15, word, fontsize=10, color="black" if x > xs[0] else "grey", **style)
    for (source, target), relation in arcs.items():
        color = "#0072B2" if TARGET in relation else "#007A58" if HOLDER in relation else "#D55E00"
        start, end, top = (
            xs[source] + (0.1 if source < target else -0.1),
            xs[target],
            _LEVEL * levels[source, target],
        )
        path = Path([(start, 0), (start, top), (end, top), (end, 0)])
        ax.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, color=color))
        ax.text(
            (start + end) / 2, top + 0.08, printable(relation), fontsize=7, color=color, **style
        )
    return ax
