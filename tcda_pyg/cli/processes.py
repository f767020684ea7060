"""Prediction in several processes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object

_DOCUMENTS_A_ROUND = 32


def across_processes(
    documents: Sequence[Any], annotate: Callable[[Sequence[Any]], Iterator[Any]]
) -> Iterator[Any]:
    """Under torchrun, share the documents out round by round, and keep their order."""
    state = PartialState()
    if state.num_processes == 1:
        yield from annotate(documents)
        return
    step = _DOCUMENTS_A_ROUND * state.num_processes
    for start in range(0, len(documents), step):
        own = range(start, min(start + step, len(documents)))[
            state.process_index :: state.num_processes
        ]
        found = list(zip(own, annotate([documents[index] for index in own]), strict=True))
        yield from (item for _, item in sorted(gather_object(found), key=lambda pair: pair[0]))
