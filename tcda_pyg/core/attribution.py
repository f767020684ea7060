"""Which findings a post can be said to make."""

from collections.abc import Callable
from functools import cache

from tcda_pyg.core.conversation import Conversation, Quadruple, Span
from tcda_pyg.core.quotations import quoted_ranges
from tcda_pyg.core.trees import preorder, subtree_intervals


def attributable(conversation: Conversation) -> Callable[[Quadruple], bool]:
    """Return the test that a finding's opinion is its speaker's own, and its subject within reach.

    A target or aspect lies on the opinion's thread, or in another post of the same speaker.
    Top-level posts that share no real first post have nothing to do with each other.
    """
    posts, parents = conversation.utterances, conversation.parents
    intervals = subtree_intervals(parents)
    first_post = list(range(len(posts)))
    for node in preorder(parents):
        if parents[node] >= 0 and not posts[first_post[parents[node]]].placeholder:
            first_post[node] = first_post[parents[node]]
    quotations = cache(lambda post: quoted_ranges(posts[post].text))

    def reaches(post: int, span: Span) -> bool:
        other = conversation.index[span.utterance]
        (begin, end), (other_begin, other_end) = intervals[post], intervals[other]
        speaker = posts[post].speaker
        own_post = speaker is not None and speaker == posts[other].speaker
        same_thread = begin <= other_end and other_begin <= end
        return same_thread or (own_post and first_post[post] == first_post[other])

    def test(item: Quadruple) -> bool:
        if item.opinion is None:
            return True
        post, start = conversation.index[item.opinion.utterance], item.opinion.start
        quoted = any(low <= start < high for low, high in quotations(post))
        return not quoted and all(reaches(post, span) for span in item.spans[:2] if span)

    return test
