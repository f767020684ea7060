"""Scores on DiaASQ's validation text as published, as people type it, and deep inside a thread."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import regex
from jsonargparse import auto_cli

from tcda_pyg import Conversation, Extractor, Span, Utterance
from tcda_pyg.datasets import load_split
from tcda_pyg.metrics import score_conversations

_WIDE = r"[\p{Han}\p{East_Asian_Width=Fullwidth}\p{East_Asian_Width=Wide}“”…]"
_UNTYPED_SPACE = regex.compile(
    rf"(?<={_WIDE}|[(\[$]) | (?={_WIDE}|[.,!?;:)\]%]|n't\b|'(?:s|re|ve|ll|d|m)\b)"
    r"|(?<=\w -) | (?=- \w)"
)
CHAIN = 20


def as_typed(dialogue: Conversation) -> Conversation:
    """Remove the spaces that only a tokeniser would write, and move the labels along."""
    gaps = {u.id: [m.start() for m in _UNTYPED_SPACE.finditer(u.text)] for u in dialogue.utterances}
    posts = {u.id: replace(u, text=_UNTYPED_SPACE.sub("", u.text)) for u in dialogue.utterances}

    def move(span: Span | None) -> Span | None:
        if span is None:
            return None
        start, end = (x - sum(g < x for g in gaps[span.utterance]) for x in (span.start, span.end))
        return Span(span.utterance, start, end, posts[span.utterance].text[start:end])

    quadruples = (
        replace(q, target=move(q.target), aspect=move(q.aspect), opinion=move(q.opinion))
        for q in dialogue.quadruples
    )
    return Conversation(dialogue.id, tuple(posts.values()), tuple(quadruples))


def hung_under(dialogue: Conversation, unrelated: Sequence[str]) -> Conversation:
    ids = [None, *(f"chain {n}" for n in range(len(unrelated)))]
    chain = [
        Utterance(str(name), parent, name, text)
        for (parent, name), text in zip(pairwise(ids), unrelated, strict=True)
    ]
    posts = (replace(u, parent=u.parent or ids[-1]) for u in dialogue.utterances)
    return replace(dialogue, utterances=(*chain, *posts))


def without_the_chain(found: Conversation) -> Conversation:
    """The chain has no labels, so drop the opinions in it. A target taken from it stays wrong."""
    own = (q for q in found.quadruples if q.opinion and "chain" not in q.opinion.utterance)
    return replace(found, quadruples=tuple(own))


def main(model: str = "zh", data: str = "diaasq-zh") -> None:
    """Print the Micro-F1 of each form.

    Args:
        model: The model.
        data: The benchmark. The chains are made of posts from its training split.
    """
    extractor, published = Extractor.from_pretrained(model), load_split(data, "valid")
    typed = [as_typed(item) for item in published]
    others = [u.text for item in load_split(data, "train") for u in as_typed(item).utterances]
    hung = [hung_under(item, others[n :: len(typed)][:CHAIN]) for n, item in enumerate(typed)]

    def show(label: str, gold: Sequence[Conversation], keep: Callable = lambda x: x) -> None:
        scores = score_conversations(gold, map(keep, extractor.predict(gold)))
        print(f"{label:<40}{100 * scores['micro']['f1']:.2f}", flush=True)

    show("as published", published)
    show("as typed", typed)
    show(f"as typed, under {CHAIN} unrelated posts", hung, without_the_chain)


if __name__ == "__main__":
    auto_cli(main)
