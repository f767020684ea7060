"""Dependency arcs between tokens, from spaCy."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.words import is_chinese
from tcda_pyg.graphs.tokens import Token


def check_parser(name: str) -> None:
    if find_spec("spacy") is None or find_spec(name) is None:
        raise InputError(
            f"this recipe needs spaCy and its model {name}. Install them, from the project's "
            f'folder, with: pip install ".[syntax]" && python -m spacy download {name}'
        )


def parser_version(name: str) -> tuple[str, str]:
    check_parser(name)
    return version("spacy"), version(name)


@cache
def _load_parser(name: str) -> Any:
    check_parser(name)
    import spacy

    return spacy.load(name, exclude=["ner", "lemmatizer", "attribute_ruler", "tagger"])


def dependency_arcs(
    parser: str, text: str, tokens: Sequence[Token]
) -> tuple[list[tuple[int, int]], list[int]]:
    """Return arcs between the tokens, and the token at the root of each sentence.

    The tokens of one parsed word form a chain, and its first stands for it in the parse.
    """
    if not tokens:
        return [], []
    # Chinese is parsed without spaces, as it is written, whether or not the file has them.
    space = "" if is_chinese([text]) else " "
    joined, starts = "", []
    for place, token in enumerate(tokens):
        if token.first or not place:
            joined += space if place else ""
            starts.append(len(joined))
            joined += text[token.start : token.end]
        else:
            starts.append(starts[-1])
    words = list(_load_parser(parser)(joined))
    word_starts = [word.idx for word in words]
    members: list[list[int]] = [[] for _ in words]
    for place, start in enumerate(starts):
        members[bisect_right(word_starts, start) - 1].append(place)
    heads = [
        own[0] if own else bisect_right(starts, word.idx) - 1
        for word, own in zip(words, members, strict=True)
    ]
    arcs = [arc for own in members for arc in pairwise(own)]
    arcs += [(heads[word.head.i], heads[word.i]) for word in words if word.head.i != word.i]
    return arcs, [heads[word.i] for word in words if word.head.i == word.i]
