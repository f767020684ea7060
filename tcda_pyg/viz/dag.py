"""Draws a conversation's graph over its reply tree, laid out as a forum shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.core.trees import depths, preorder, subtree_intervals
from tcda_pyg.graphs.convert import GraphKind, to_networkx
from tcda_pyg.viz.fonts import shorten, text_style

MAX_POSTS = 60
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_STYLES: dict[str, dict[str, Any]] = {
    "other_speaker": {"color": "#0072B2", "linestyle": "-"},
    "same_speaker": {"color": "#D55E00", "linestyle": (0, (3, 1.5))},
}
_SENTIMENTS = {"positive": ("+", "#007A58"), "negative": ("−", "#B0306E")}
_TITLES = {"tc_dag": "TC-DAG", "plain_dag": "Plain DAG", "replies": "Reply graph"}
# Lengths are in inches, on a figure of the natural size.
_ROW, _LINE, _INDENT, _WIDEST_TREE, _LABEL = 0.42, 0.18, 0.5, 7.0, 3.9


def draw_conversation(
    conversation: Conversation,
    ax: Axes | None = None,
    *,
    kind: GraphKind = "tc_dag",
    window: int = 3,
    quadruples: bool = False,
    attention: Mapping[tuple[str, str], float] | None = None,
    root: str | None = None,
    max_posts: int = MAX_POSTS,
) -> Axes:
    """Draw one row for each post, indented by its depth, and the graph's edges beside them.

    Args:
        conversation: The conversation.
        ax: Where to draw; by default a new figure of the right size.
        kind: ``"tc_dag"``, ``"plain_dag"`` or ``"replies"``.
        window: The DAG's window.
        quadruples: List each quadruple under the post of its opinion.
        attention: Edge weights from ``Extractor.attention``, shown as line widths.
        root: Draw only this utterance, its ancestors and the replies below it.
        max_posts: Draw no more than this many. The title says what was left out.
    """
    shown = cut_to_subtree(conversation, root, max_posts)
    order = preorder(shown.parents)
    posts, depth = [shown.utterances[i] for i in order], depths(shown.parents)
    notes: dict[str, list[tuple[str, str]]] = {post.id: [] for post in posts}
    for item in conversation.quadruples if quadruples else ():
        sign, color = _SENTIMENTS.get(item.sentiment or "", ("○", "#555555"))
        text = " · ".join(shorten(span.text, 22) if span else "–" for span in item.spans)
        notes.get(next(filter(None, reversed(item.spans))).utterance, []).append(
            (f"{sign} {text}", color)
        )

    indent = min(_INDENT, _WIDEST_TREE / max(1, *depth))
    xs = [indent * depth[i] for i in order]
    *ys, height = accumulate((_ROW + _LINE * len(notes[post.id]) for post in posts), initial=0.0)
    left, right = -(0.9 if kind == "plain_dag" else 0.25), max(xs) + _LABEL
    if ax is None:
        ax = Figure(figsize=(right - left, height + 0.6)).add_axes((0, 0, 1, 1))
    ax.set(xlim=(left, right), ylim=(height + 0.25, -0.35))
    ax.axis("off")

    style = text_style([conversation.id, *(f"{post.speaker}{post.text}" for post in posts)])
    place: dict[str, Any] = {"textcoords": "offset points", "va": "center", **style}
    for post, x, y in zip(posts, xs, ys, strict=True):
        speaker = shorten(post.speaker or "(unknown)", 30)
        if post.placeholder:
            speaker = "(title)" if post.text else "(absent post)"
        ax.annotate(speaker, (x, y), (9, 5.5), fontsize=8.5, weight="bold", **place)
        ax.annotate(
            shorten(post.text, 56), (x, y), (9, -5.5), fontsize=8.5, color="#333333", **place
        )
        for line, (text, color) in enumerate(notes[post.id], 1):
            ax.annotate(text, (x, y + _LINE * line), (9, -5.5), fontsize=8, color=color, **place)
    ax.scatter(xs, ys, s=55, color="white", edgecolors="black", linewidths=1.3, zorder=3)

    row = {post.id: number for number, post in enumerate(posts)}
    for source, target, relation in to_networkx(shown, kind, window).edges(data="relation"):
        width = 1.2 if attention is None else 0.3 + 3.5 * attention.get((source, target), 0.0)
        path = _route(row[source], row[target], xs, ys, indent, relation == "same_speaker")
        ax.add_patch(
            FancyArrowPatch(path=path, arrowstyle="-", linewidth=width, **_STYLES[relation])
        )
        ax.plot(
            *np.asarray(path.vertices)[-1],
            marker=5,
            markersize=4.5,
            color=_STYLES[relation]["color"],
        )

    title = f"{_TITLES[kind]} of {shorten(conversation.id, 30)}"
    if len(posts) < len(conversation.utterances):
        title += f": {len(posts)} of its {len(conversation.utterances):,} posts"
    ax.set_title(title, loc="left", fontsize=11, **style)
    handles = [Line2D([], [], label=name.replace("_", " "), **own) for name, own in _STYLES.items()]
    if attention is not None:
        handles.append(Line2D([], [], label="width: attention", color="grey", linewidth=3))
    ax.legend(
        handles=handles, loc="lower left", ncols=3, frameon=False, fontsize=8.5, borderaxespad=0
    )
    return ax


def _route(
    source: int, target: int, xs: Sequence[float], ys: Sequence[float], indent: float, same: bool
) -> Path:
    """Lead an edge down a lane to the left of every post that it passes, and curve it in."""
    step = 1 if target > source else -1
    edge = min(xs[row] for row in range(source + step, target + step, step))
    shift = min(0.045, indent / 5) * (1 if same else -1)
    start, end = (xs[source], ys[source]), (xs[target] - 0.11, ys[target] - step * shift)
    # The turn is confined to the target's own row, which is empty to its left.
    turn = ys[target] - step * _ROW * 0.72
    if xs[source] < edge and step == 1:
        lane = xs[source] + shift
        points = [(lane, start[1]), (lane, turn), (lane, end[1]), end]
        return Path(points, [Path.MOVETO, Path.LINETO, Path.CURVE3, Path.CURVE3])
    # An edge of the plain DAG may leave its thread. Each source then has a lane of its own.
    lane = -0.25 - 0.07 * (source % 9) + shift / 3
    reach = min(_ROW * 0.72, abs(end[1] - start[1]) / 2) * step
    points = [
        start,
        (lane, start[1]),
        (lane, start[1] + reach),
        (lane, end[1] - reach),
        (lane, end[1]),
        end,
    ]
    return Path(
        points, [Path.MOVETO, Path.CURVE3, Path.CURVE3, Path.LINETO, Path.CURVE3, Path.CURVE3]
    )


def cut_to_subtree(conversation: Conversation, root: str | None, max_posts: int) -> Conversation:
    """Keep ``root`` with its nearest ancestors and its subtree, the shallowest posts first."""
    if root is not None and root not in conversation.index:
        raise InputError(f"conversation {conversation.id!r} has no utterance {root!r}")
    if max_posts < 1:
        raise InputError(f"--max_posts must be at least 1, not {max_posts}")
    depth, members = depths(conversation.parents), list(range(len(conversation.utterances)))
    if root is not None:
        intervals, top = subtree_intervals(conversation.parents), conversation.index[root]
        low, high = intervals[top]
        members = [i for i in members if intervals[i][0] <= high and low <= intervals[i][1]]
        members = [i for i in members if depth[i] >= depth[top] - max_posts // 2]
    if len(members) > max_posts:
        warn(
            f"only the top {max_posts} of {len(members):,} posts are drawn; choose a subtree with "
            "--root, or raise --max_posts"
        )
    kept = [
        conversation.utterances[i]
        for i in sorted(sorted(members, key=depth.__getitem__)[:max_posts])
    ]
    ids = {post.id for post in kept}
    return Conversation(
        conversation.id, tuple(p if p.parent in ids else replace(p, parent=None) for p in kept)
    )


def draw_comparison(conversation: Conversation, **options: Any) -> Figure:
    """Set the TC-DAG beside the reply graph and the plain DAG."""
    alone = draw_conversation(conversation, kind="plain_dag", **options).figure
    width, height = (length / alone.dpi for length in alone.bbox.size)
    figure = Figure(figsize=(3 * width, height))
    axes = figure.subplots(
        1, 3, gridspec_kw={"left": 0, "right": 1, "top": 1, "bottom": 0, "wspace": 0}
    )
    attention = options.pop("attention", None)
    draw_conversation(conversation, axes[0], kind="replies", **options)
    draw_conversation(conversation, axes[1], kind="plain_dag", **options)
    draw_conversation(conversation, axes[2], kind="tc_dag", attention=attention, **options)
    return figure
