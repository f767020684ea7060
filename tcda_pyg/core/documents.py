"""What holds for conversations and sentences alike, and the ways from one to the other."""

from collections.abc import Iterable
from dataclasses import replace

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.core.words import is_chinese


def count_findings(document: Conversation | Sentence) -> int:
    return len(document.opinions if isinstance(document, Sentence) else document.quadruples)


def language_of(documents: Iterable[Conversation | Sentence]) -> str:
    """Return "zh" where most of the text is Chinese, and else "en"."""
    texts = (post.text for document in documents for post in as_conversation(document).utterances)
    return "zh" if is_chinese(texts) else "en"


def as_conversation(document: Conversation | Sentence) -> Conversation:
    if isinstance(document, Conversation):
        return document
    return Conversation.from_turns([document.text], document.id)


def as_sentences(document: Conversation | Sentence) -> list[Sentence]:
    if isinstance(document, Sentence):
        return [document]
    return [
        Sentence(f"{document.id}/{u.id}", u.text, meta={"speaker": u.speaker, **u.meta})
        for u in document.utterances
        if not u.placeholder
    ]


def separate_posts(document: Conversation | Sentence) -> list[Conversation]:
    """Make each post a conversation of its own."""
    if isinstance(document, Sentence):
        return [as_conversation(document)]
    return [
        Conversation(f"{document.id}/{post.id}", (replace(post, parent=None),))
        for post in document.utterances
        if not post.placeholder
    ]
