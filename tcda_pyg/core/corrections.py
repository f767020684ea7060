"""What a person has corrected in a conversation. A finding that they vouch for has no score."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import replace

from tcda_pyg.core.conversation import Conversation, Quadruple, Review, Span, Utterance
from tcda_pyg.core.trees import preorder
from tcda_pyg.core.words import split_words


def corrected_posts(conversation: Conversation) -> set[str]:
    """Return the posts that are done, or in which a finding was accepted, changed or rejected."""
    if not (review := conversation.review):
        return set()
    vouched = (item for item in conversation.quadruples if item.score is None)
    return {item.anchor.utterance for item in (*vouched, *review.rejected)} | review.done


def texts_of(conversation: Conversation) -> dict[str, str]:
    return {post.id: post.text for post in conversation.utterances}


def made_in(findings: Iterable[Quadruple], posts: Collection[str]) -> tuple[Quadruple, ...]:
    return tuple(item for item in findings if item.anchor.utterance in posts)


def overwrite_posts(
    conversation: Conversation, posts: Set[str], quadruples: Sequence[Quadruple], review: Review
) -> Conversation:
    """Return a conversation whose findings and review, in these posts alone, are the given ones."""
    own, rest = conversation.review or Review(), conversation.index.keys() - posts

    def joined(old: Iterable[Quadruple], new: Iterable[Quadruple]) -> tuple[Quadruple, ...]:
        both = made_in(old, rest) + made_in(new, posts)
        return tuple(sorted(both, key=lambda item: conversation.index[item.anchor.utterance]))

    return replace(
        conversation,
        quadruples=joined(conversation.quadruples, quadruples),
        # A listed span would go on teaching the model a finding that was just rejected.
        spans=tuple(item for item in conversation.spans if item.span.utterance in rest),
        review=Review(
            (own.done - posts) | (review.done & posts),
            joined(own.rejected, review.rejected),
            joined(own.suggested, review.suggested),
        ),
    )


def carry_over(corrected: Conversation, fresh: Conversation) -> tuple[Conversation, int]:
    """Lay corrections over new findings, and count the corrected posts that no longer fit.

    The conversation may have gained or lost posts since it was corrected.
    """
    review, wanted = corrected.review or Review(), corrected_posts(corrected)
    same = {post for post, _ in texts_of(corrected).items() & texts_of(fresh).items()}
    posts = wanted & same
    for item in (*corrected.quadruples, *review.rejected, *review.suggested):
        if any(span and span.utterance not in same for span in item.spans):
            posts.discard(item.anchor.utterance)
    return overwrite_posts(fresh, posts, corrected.quadruples, review), len(wanted - posts)


def excerpt(conversation: Conversation, posts: Collection[str]) -> Conversation:
    """Return these posts and the findings made in them, each post under its nearest kept ancestor.

    A target or an aspect in a post left out moves to the same words in one kept, or else is absent.
    """
    kept: dict[str, Utterance] = {}
    nearest: dict[str | None, str | None] = {None: None}
    for index in preorder(conversation.parents):
        post = conversation.utterances[index]
        nearest[post.id] = post.id if post.id in posts else nearest[post.parent]
        if post.id in posts:
            kept[post.id] = replace(post, parent=nearest[post.parent])

    def moved(span: Span | None) -> Span | None:
        if span is None or span.utterance in kept:
            return span
        return next(filter(None, (_mention(span.text, post) for post in kept.values())), None)

    return Conversation(
        conversation.id,
        tuple(kept[post.id] for post in conversation.utterances if post.id in kept),
        tuple(
            replace(item, target=moved(item.target), aspect=moved(item.aspect))
            for item in made_in(conversation.quadruples, kept)
        ),
        tuple(item for item in conversation.spans if item.span.utterance in kept),
        conversation.pretokenized,
    )


def _mention(words: str, post: Utterance) -> Span | None:
    for match in re.finditer(re.escape(words), post.text, re.IGNORECASE):
        if set(match.span()) <= {edge for word in split_words(post.text) for edge in word}:
            return Span(post.id, *match.span(), match[0])
    return None
