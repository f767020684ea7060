"""What is said of the findings beside their counts, and a thread's text cut at its spans."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tcda_pyg.analysis.posts import Finding, Post, Thread
from tcda_pyg.analysis.provenance import ModelCard
from tcda_pyg.analysis.tables import Analysis
from tcda_pyg.core.conversation import SENTIMENTS


def unread(analysis: Analysis, total: int | None) -> str | None:
    """Say how much was read, if that was not everything."""
    if total is None or len(analysis.threads) >= total:
        return None
    return (
        f"The run was interrupted: only {len(analysis.threads):,} of {total:,} conversations "
        "were read, and the counts cover those alone."
    )


def caveats(analysis: Analysis, models: Sequence[ModelCard]) -> list[str]:
    """Say how far the findings can be trusted, and how they were counted."""
    notes = [model.accuracy() for model in models]
    scored = sum(own.finding.score is not None for own in analysis.counted)
    if scored and not models:
        notes.append("The model behind these findings is not recorded, nor how often it is right.")
    if (labels := len(analysis.counted) - scored) and (scored or not models):
        notes.append(
            f"Findings without a score, such as corrections, count as certain: {labels:,}."
        )
    if analysis.repeats:
        notes.append(
            f"Repeats of an opinion under another spelling are left out: {analysis.repeats:,}."
        )
    return notes


class MarkedPost(NamedTuple):
    post: Post
    stretches: list[tuple[str, list[str]]]
    findings: list[Finding]


def marked_posts(thread: Thread) -> list[MarkedPost]:
    marks: defaultdict[Post, list[tuple[int, int, str]]] = defaultdict(list)
    findings = defaultdict(list)
    for own in thread.findings:
        findings[own.post].append(own)
        styles = {"target": own.target, "aspect": own.aspect, own.sentiment: own.opinion}
        for style, spans in styles.items():
            for post, start, end in spans:
                marks[post].append((start, end, style))
    return [MarkedPost(p, list(_stretches(p.text, marks[p])), findings[p]) for p in thread.posts]


def _stretches(text: str, marks: list[tuple[int, int, str]]) -> Iterator[tuple[str, list[str]]]:
    """Cut the text wherever a span starts or ends, and give each part's styles."""
    edges = sorted({0, len(text), *(edge for mark in marks for edge in mark[:2])})
    for start, end in pairwise(edges):
        styles = {style for first, last, style in marks if first <= start < last}
        if len(styles.intersection(SENTIMENTS)) > 1:
            styles = styles.difference(SENTIMENTS) | {"mixed"}
        yield text[start:end], sorted(styles)
