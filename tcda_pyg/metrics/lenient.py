"""The lenient score, which asks whether a reader would take a finding to say what a label says."""

from collections.abc import Callable, Iterable, Sequence

from tcda_pyg.core.conversation import Conversation, Quadruple, Span
from tcda_pyg.core.words import split_words
from tcda_pyg.metrics.counts import Counts, Scores


def score_leniently(gold: Sequence[Conversation], found: Iterable[Conversation]) -> Scores:
    """Return ``lenient``, and ``reviews`` too where the labels name no target.

    ``lenient`` counts every tuple with an opinion. It matches a label where the opinions overlap,
    the sentiments agree, and target and aspect each overlap, share a name or are both absent.
    ``reviews`` compares the aspect, or else the target, with the labels that have an aspect.
    """
    lenient, reviews = Counts(), Counts()
    for wanted, given in zip(gold, found, strict=True):
        labels = [item for item in wanted.quadruples if item.opinion]
        findings = [item for item in given.quadruples if item.opinion]
        findings.sort(key=lambda item: -(item.score or 0))
        _count(lenient, labels, findings, _same_subject)
        with_aspect = [item for item in labels if item.aspect]
        _count(reviews, with_aspect, [x for x in findings if x.aspect or x.target], _same_aspect)
    scores = {"lenient": lenient.scores()}
    if not any(item.target for wanted in gold for item in wanted.quadruples):
        scores["reviews"] = reviews.scores()
    return scores


def _count(
    counts: Counts,
    labels: Sequence[Quadruple],
    findings: Sequence[Quadruple],
    agree: Callable[[Quadruple, Quadruple], bool],
) -> None:
    unmatched = list(labels)
    for finding in findings:
        for label in unmatched:
            alike = label.sentiment == finding.sentiment and _overlap(
                label.opinion, finding.opinion
            )
            if alike and agree(label, finding):
                unmatched.remove(label)
                break
    counts.add_matches(len(labels) - len(unmatched), len(labels), len(findings))


def _same_subject(label: Quadruple, finding: Quadruple) -> bool:
    return _same_name(label.target, finding.target) and _same_name(label.aspect, finding.aspect)


def _same_aspect(label: Quadruple, finding: Quadruple) -> bool:
    return _overlap(label.aspect, finding.aspect or finding.target)


def _overlap(first: Span | None, second: Span | None) -> bool:
    if first is None or second is None:
        return False
    same_post = first.utterance == second.utterance
    return same_post and first.start < second.end and second.start < first.end


def _same_name(first: Span | None, second: Span | None) -> bool:
    if first is None or second is None:
        return first is second
    one, other = ({x.text[a:b].casefold() for a, b in split_words(x.text)} for x in (first, second))
    return _overlap(first, second) or one <= other or other <= one
