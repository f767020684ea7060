"""Any directed graph over a sequence as one label a token."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from tcda_pyg.ssa import planes as plane_codes
from tcda_pyg.ssa.arcs import Arcs, join_relations, split_relations
from tcda_pyg.ssa.planes import BRACKETS, Pair, Parts

Scheme = Literal["absolute", "relative", "bracket", "4k", "6k"]
Unit = Literal["joint", "plane", "bit"]
FILLER, LOOP = "NULL", "LOOP:"

_CODECS = {
    "bracket": (plane_codes.encode_brackets, plane_codes.decode_brackets, 4),
    "4k": (plane_codes.encode_four_bits, plane_codes.decode_four_bits, 4),
    "6k": (plane_codes.encode_six_bits, plane_codes.decode_six_bits, 6),
}


@dataclass(frozen=True)
class Encoding:
    """One of the encodings of Ezquerro et al. (EMNLP 2024).

    Labels describe unlabelled arcs; a model predicts the relation of each decoded arc apart. Tokens
    count from 1, and node 0 is a root that no arc enters. Every sequence of labels decodes.

    Args:
        scheme: ``"absolute"``, ``"relative"``, ``"bracket"``, ``"4k"`` or ``"6k"``.
        planes: The planes of the last three. Arcs that fit in none of them are lost.
    """

    scheme: Scheme
    planes: int = 2

    def __post_init__(self) -> None:
        if self.scheme not in get_args(Scheme):
            raise ValueError(f"scheme must be one of {get_args(Scheme)}, not {self.scheme!r}")
        if self.planes < 1:
            raise ValueError(f"planes must be at least 1, not {self.planes}")

    def encode(self, arcs: Mapping[Pair, str], length: int) -> tuple[list[str], Arcs]:
        """Return a label for each token, and the relations to predict on the decoded arcs.

        Those differ from ``arcs`` where a self-loop travels as a marked arc from the token before,
        and by the ``NULL`` filler arcs of the 4k encoding.
        """
        for head, dependent in arcs:
            if not (0 <= head <= length and 1 <= dependent <= length):
                raise ValueError(f"the arc {head} -> {dependent} does not fit tokens 1 to {length}")
        if self.scheme not in _CODECS:
            heads: list[list[str]] = [[] for _ in range(length)]
            for head, dependent in sorted(arcs):
                heads[dependent - 1].append(str(head - self._origin(dependent)))
            return ["$".join(own) for own in heads], dict(arcs)

        relations = join_relations(
            (head - 1, head, LOOP + label) if head == dependent else (head, dependent, label)
            for head, dependent, label in split_relations(arcs)
        )
        if self.scheme == "bracket":
            planes = plane_codes.bracket_planes(relations)
        else:
            planes = plane_codes.bit_planes(relations, one_head=self.scheme == "4k")
        planes = (planes + [[]] * self.planes)[: self.planes]
        if self.scheme == "4k":
            fillers = (arc for plane in planes for arc in plane_codes.with_fillers(plane, length))
            relations = dict.fromkeys(fillers, FILLER) | relations
        by_plane = [_CODECS[self.scheme][0](plane, length) for plane in planes]
        return [self._write(parts) for parts in zip(*by_plane, strict=True)], relations

    def decode(self, labels: Sequence[str]) -> list[Pair]:
        """Return the ``(head, dependent)`` pairs that the labels describe."""
        if self.scheme not in _CODECS:
            pairs = {
                (int(head) + self._origin(token), token)
                for token, label in enumerate(labels, 1)
                for head in filter(None, label.split("$"))
            }
            return sorted(pair for pair in pairs if 0 <= pair[0] <= len(labels))
        planes = zip(*map(self._read, labels), strict=True)
        return sorted({pair for plane in planes for pair in _CODECS[self.scheme][1](plane)})

    @staticmethod
    def restore(relations: Mapping[Pair, str]) -> Arcs:
        """Drop the fillers from decoded arcs and their relations, and put the self-loops back."""
        return join_relations(
            (dependent if label.startswith(LOOP) else head, dependent, label.removeprefix(LOOP))
            for head, dependent, label in split_relations(relations)
            if label != FILLER
        )

    def round_trip(self, arcs: Mapping[Pair, str], length: int) -> Arcs:
        """Return what survives encoding and decoding."""
        labels, relations = self.encode(arcs, length)
        return self.restore({pair: relations[pair] for pair in self.decode(labels)})

    def split(self, label: str, unit: Unit) -> list[str]:
        """Cut a label into the parts that a model predicts apart: none, its planes or its bits."""
        if unit == "joint" or self.scheme not in _CODECS:
            return [label]
        planes = self._read(label)
        if unit == "plane":
            return ["".join(parts) for parts in planes]
        return [part for parts in planes for part in parts]

    def join(self, parts: Sequence[str], unit: Unit) -> str:
        """Undo :meth:`split`."""
        if unit == "joint" or self.scheme != "bracket":
            return "".join(parts)
        step = len(parts) // self.planes
        planes = ("".join(parts[start : start + step]) for start in range(0, len(parts), step))
        return self._write([[mark * own.count(mark) for mark in BRACKETS] for own in planes])

    def _origin(self, token: int) -> int:
        return token if self.scheme == "relative" else 0

    def _write(self, planes: Sequence[Parts]) -> str:
        if self.scheme != "bracket":
            return "".join(bit for parts in planes for bit in parts)
        return "".join(
            (mark + "*" * plane) * len(parts[kind])
            for kind, mark in enumerate(BRACKETS)
            for plane, parts in enumerate(planes)
        )

    def _read(self, label: str) -> list[Parts]:
        if self.scheme == "bracket":
            symbols = re.findall(r"[\\></]\**", label)
            return [
                [mark * symbols.count(mark + "*" * plane) for mark in BRACKETS]
                for plane in range(self.planes)
            ]
        bits = _CODECS[self.scheme][2]
        if len(label) != bits * self.planes:
            raise ValueError(f"expected {bits * self.planes} bits, not {label!r}")
        return [list(label[start : start + bits]) for start in range(0, len(label), bits)]
