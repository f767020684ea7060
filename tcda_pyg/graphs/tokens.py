"""Text as an encoder's pieces, each of which remembers the characters of its word."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import regex

from tcda_pyg.core.errors import InputError, warn

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_CLOSING = frozenset([*".,!?;:)%", "'s", "n't", "'re", "'ve", "'ll", "'d", "'m"])
_CHINESE = regex.compile(r"[\p{Han}，。！？、；：,.!?;:]")
_HIGH_UNKNOWN_RATE = 0.1
# A word's offsets, and the ids of its pieces.
_Word = tuple[int, int, list[int]]


class Token(NamedTuple):
    """A piece. ``start:end`` is its whole word, which it may be the first or last piece of."""

    id: int
    start: int = -1
    end: int = -1
    first: bool = False
    last: bool = False


class Tokenizer:
    """Splits words into pieces one by one, so that the spacing between them has no effect.

    Without a Hugging Face tokenizer each word is one piece, which is enough to measure coverage.
    Without ``word_spaces``, a byte-level tokenizer such as RoBERTa's cuts words into more pieces.
    With ``chinese_words``, Chinese characters that share a piece become one word.
    """

    def __init__(
        self, pretrained: Any = None, word_spaces: bool = True, chinese_words: bool = False
    ) -> None:
        self.pretrained, self.word_spaces = pretrained, word_spaces
        self.chinese_words = chinese_words and pretrained is not None
        if self.chinese_words and not pretrained.is_fast:
            raise InputError(
                f"the tokenizer of {pretrained.name_or_path} does not tell where its pieces lie; "
                "leave out --chinese_words"
            )
        self.start_id, self.end_id, self.unknown_id = 0, 0, -1
        if pretrained is not None:
            self.start_id, self.end_id = pretrained.cls_token_id, pretrained.sep_token_id
            if self.start_id is None or self.end_id is None:
                raise InputError(
                    f"{pretrained.name_or_path} has no [CLS] and [SEP] tokens; "
                    "name an encoder such as BERT or RoBERTa"
                )
            self.unknown_id = (
                self.end_id if pretrained.unk_token is None else pretrained.unk_token_id
            )
        self.pieces = lru_cache(maxsize=200_000)(self._pieces)

    def __call__(self, text: str, words: Sequence[tuple[int, int]]) -> list[Token]:
        tokens = []
        for start, end, ids in (self._joined if self.chinese_words else self._apart)(text, words):
            last = len(ids) - 1
            for place, id in enumerate(ids):
                tokens.append(Token(id, start, end, place == 0, place == last))
        return tokens

    def _apart(self, text: str, words: Sequence[tuple[int, int]]) -> Iterator[_Word]:
        return ((start, end, self.pieces(text[start:end])) for start, end in words)

    def _joined(self, text: str, words: Sequence[tuple[int, int]]) -> Iterator[_Word]:
        for chinese, run in groupby(words, lambda word: bool(_CHINESE.fullmatch(text, *word))):
            yield from (self._run_words if chinese else self._apart)(text, list(run))

    def _run_words(self, text: str, characters: Sequence[tuple[int, int]]) -> list[_Word]:
        encoding = self._backend_encode("".join(text[start] for start, _ in characters))
        words: list[_Word] = []
        pieces = zip(encoding.ids, encoding.tokens, encoding.offsets, strict=True)
        for id, spelling, (first, stop) in pieces:
            # SentencePiece puts a space before the run, which Chinese text does not have.
            if spelling == "▁":
                continue
            start, end = characters[first][0], characters[stop - 1][1]
            # A byte-level tokenizer may cut within a character.
            if words and start < words[-1][1]:
                words[-1] = words[-1][0], end, [*words[-1][2], id]
            else:
                words.append((start, end, [id]))
        return words

    def _pieces(self, word: str) -> list[int]:
        if self.pretrained is None:
            return [0]
        word = unicodedata.normalize("NFKC", word).translate(_STRAIGHT_QUOTES)
        # A lone surrogate, left where an export cut an emoji in half, would crash the tokenizer.
        word = word.encode(errors="replace").decode()
        ids = self._encode(word)
        if self.unknown_id in ids:
            # bert-base-chinese is marked as cased, but knows no capital letters.
            ids = self._encode(word.lower())
        return ids or [self.unknown_id]

    def _encode(self, word: str) -> list[int]:
        spaced = f" {word}" if self.word_spaces and word.lower() not in _CLOSING else word
        if not self.pretrained.is_fast:
            return self.pretrained.encode(
                spaced, add_special_tokens=False, split_special_tokens=True, verbose=False
            )
        return self._backend_encode(spaced).ids

    def _backend_encode(self, text: str) -> Any:
        # The wrapper takes longer than a word does. It sets these at each call too.
        backend = self.pretrained.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True
        return backend.encode(text, add_special_tokens=False)

    def warn_of_unknowns(self, unknown: int, total: int) -> None:
        if unknown > max(10, _HIGH_UNKNOWN_RATE * total):
            warn(
                f"{unknown / total:.0%} of the text is unknown to the encoder "
                f"{self.pretrained.name_or_path}; is it made for this language?"
            )
