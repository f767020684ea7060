"""What a conversion and an encoding keep of the gold opinions."""

from collections.abc import Iterable
from typing import Literal

from tcda_pyg.core.sentence import Sentence
from tcda_pyg.ssa.arcs import Conversion, Head, arcs_to_opinions, opinions_to_arcs
from tcda_pyg.ssa.encodings import Encoding, Scheme


def round_trip_sentences(
    sentences: Iterable[Sentence],
    scheme: Scheme | Literal["graph"],
    planes: int = 2,
    head: Head = "first",
    conversion: Conversion = "paper",
) -> tuple[list[Sentence], dict[str, int]]:
    """Return the sentences as a perfect model would, and the numbers of labels and relations."""
    encoding = None if scheme == "graph" else Encoding(scheme, planes)
    found = []
    labels: set[str] = set()
    relations: set[str] = set()
    for sentence in sentences:
        arcs = carried = opinions_to_arcs(sentence, head, conversion)
        if encoding:
            own, carried = encoding.encode(arcs, len(sentence.tokens))
            labels.update(own)
            arcs = encoding.restore({pair: carried[pair] for pair in encoding.decode(own)})
        relations.update(carried.values())
        found.append(arcs_to_opinions(sentence, arcs, conversion))
    return found, {"labels": len(labels), "relations": len(relations)}
