"""The ASTE format of review corpora: ``words####[(aspect, opinion, 'POS'), ...]``."""

import re
from ast import literal_eval

from tcda_pyg.core.conversation import Conversation, Quadruple, Sentiment, Span, Utterance
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import split_spaces
from tcda_pyg.formats.reading import Reading

_LINE = re.compile(r"(.*?)####(\[.*\])(?:####(.*))?\s*")
_SENTIMENTS: dict[str, Sentiment] = {"POS": "positive", "NEG": "negative", "NEU": "neutral"}


def is_aste(text: str) -> bool:
    return bool(_LINE.fullmatch(text.lstrip().partition("\n")[0]))


def read_aste(text: str, id_prefix: str, reading: Reading) -> None:
    """Add a conversation of one post for each line. The format has no targets."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            with reading.at(f"line {number}"):
                reading.add(_review(f"{id_prefix}{number}", line))


def _review(name: str, line: str) -> Conversation:
    if not (match := _LINE.fullmatch(line)):
        raise InputError("it lacks the labels after ####")
    text, labels, domain = match.groups()
    words = split_spaces(text)

    def span(indices: list[int]) -> Span | None:
        if indices == [-1]:
            return None
        if min(indices) < 0:
            raise IndexError
        start, end = words[min(indices)][0], words[max(indices)][1]
        return Span("1", start, end, text[start:end])

    try:
        quadruples = tuple(
            Quadruple(None, span(aspect), span(opinion), _SENTIMENTS[felt.upper()])
            for aspect, opinion, felt in literal_eval(labels)
        )
    except (SyntaxError, ValueError, TypeError, LookupError, AttributeError):
        raise InputError(
            f"{labels:.80} must list ([aspect's words], [opinion's words], 'POS', 'NEG' or 'NEU'), "
            f"by their numbers from 0 to {len(words) - 1}"
        ) from None
    post = Utterance("1", None, None, text, {"domain": domain.strip()} if domain else {})
    return Conversation(name, (post,), quadruples, pretokenized=True)
