"""Loads a trained model, and runs it on text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import torch
from torch_geometric.data import HeteroData

from tcda_pyg.core.answers import Detail
from tcda_pyg.core.conversation import Conversation, LabelledSpan, Quadruple
from tcda_pyg.core.errors import InputError, check_choice
from tcda_pyg.core.passage import Passage
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.encoders.devices import choose_device, device_fault
from tcda_pyg.encoders.precision import Precision, check_int8
from tcda_pyg.formats.read import read_conversations
from tcda_pyg.graphs.hyperedges import Hypergraph
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.tasks.base import Task, Turn
from tcda_pyg.tasks.model import BATCH_TOKENS, Model
from tcda_pyg.tasks.registry import model_config, task_of
from tcda_pyg.tasks.settings import warn_of_idle
from tcda_pyg.tasks.storage import check_new_folder, find_model, load_model, read_record, save_model
from tcda_pyg.tasks.stored_model import StoredModel


class Extractor:
    """Finds quadruples in conversations, or opinions in sentences, as its model was trained to.

    Get one from :meth:`from_pretrained`. It pickles with its model's files, so the copy needs no
    folder. The copy runs on the same device where its machine has that, and else on the CPU.
    """

    def __init__(self, model: Model, folder: Path, precision: Precision = "auto") -> None:
        _finish(model, precision)
        self._model, self._stored, self._precision = model, StoredModel(folder), precision

    def __getstate__(self) -> dict[str, Any]:
        model = self._model
        return vars(self) | {"_model": (model.config, model.threshold, model.device)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        config, threshold, device = state["_model"]
        with state["_stored"].opened() as folder:
            model = load_model(folder, config)
        model.threshold = threshold
        model.network.to("cpu" if device_fault(device) else device)
        _finish(model, state["_precision"])
        vars(self).update(state, _model=model)

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        *,
        device: str | torch.device | None = None,
        precision: Precision = "auto",
        max_candidates: int | None = None,
    ) -> Self:
        """Load a model.

        Args:
            name: A shipped model such as ``"en"``, the folder of a model or a run, or a hub id.
            device: By default CUDA or Apple's MPS where one is present.
            precision: ``"auto"`` is bf16 where the hardware has it, and ``"fp32"`` elsewhere.
                ``"int8"`` is faster on x86 processors without bf16.
            max_candidates: The most spans of one role that are linked in one window.
        """
        check_choice("precision", precision, Precision)
        folder = find_model(name)
        config = model_config(read_record(folder)["model"])
        if max_candidates is not None:
            warn_of_idle(config, {"max_candidates": max_candidates})
            config = config.updated(max_candidates=max_candidates)
        device = choose_device(device)
        model = load_model(folder, config)
        model.network.to(device)
        return cls(model, folder, precision)

    def to(self, device: str | torch.device) -> Self:
        """Move the model to a device, and return this extractor."""
        device = choose_device(device)
        if self._precision == "int8":
            check_int8(device)
        self._model.network.to(device)
        return self

    def save_pretrained(self, folder: str | Path, *, compact: bool = False) -> None:
        """Write the model without its run's checkpoint, ready to share.

        Args:
            folder: A new or empty folder.
            compact: Keep only the trained weights, in half precision. Loading then fetches the
                rest of the encoder by its name and revision.
        """
        check_new_folder(Path(folder))
        # The model in memory has its adapters merged, so this starts again from the stored one.
        with self._stored.opened() as stored:
            save_model(load_model(stored), folder, self.about, compact)

    @property
    def about(self) -> dict[str, Any]:
        """The model's card: its training ``data``, and its ``scores`` on ``validation`` data."""
        return self._stored.about

    @property
    def threshold(self) -> float:
        """The score that a quadruple needs by default: the best on the model's validation data."""
        return self._model.threshold

    @property
    def reads_sentences(self) -> bool:
        """Whether this model returns ``Sentence`` objects, of which a ``Passage`` is one."""
        return issubclass(self._model.task.document, Sentence)

    @property
    def reads_in_parts(self) -> bool:
        """Whether :meth:`stream_parts` works for this model's documents."""
        return self._model.task.reads_in_parts

    def adopt(self, document: Conversation | Sentence) -> Sequence[Any]:
        """Return a conversation or a sentence as the documents that this model reads."""
        return self._model.task.adopt(document)

    def predict(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        partial: bool = False,
        aspects: str | Iterable[str] | None = None,
        batch_tokens: int = BATCH_TOKENS,
    ) -> list[Any]:
        """Return each conversation with its ``quadruples``, or each sentence with its ``opinions``.

        Args:
            inputs: Conversations or sentences, one of them, a string, a pandas DataFrame of posts,
                or a list of turns. A turn is a string, a ``(speaker, text)`` pair or a dict with
                those keys, and answers the turn before it. A sentence model reads each turn as one
                sentence.
            threshold: The score that a quadruple needs. Lower finds more, with more mistakes.
            partial: Also return tuples that lack a target or an aspect.
            aspects: For a model of aspects, the names of those to judge. It returns a ``Passage``
                for each post or turn, whose ``aspects`` are their mentions in it.
            batch_tokens: About how many tokens are read at once. Results do not depend on it.
        """
        return list(
            self.stream(
                inputs,
                threshold=threshold,
                partial=partial,
                aspects=aspects,
                batch_tokens=batch_tokens,
            )
        )

    def stream(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        partial: bool = False,
        everything: bool = False,
        aspects: str | Iterable[str] | None = None,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Any]:
        """Yield the results of :meth:`predict` one by one, as they are ready.

        With ``everything``, they also hold all else that DiaASQ scores: every pair of spans as a
        partial tuple, and every span in ``spans``.
        """
        model, threshold = self._model, self._checked(threshold)
        task = model.task if aspects is None else model.task.asking(aspects)
        pairs = self._with_graphs(_documents(inputs, task))
        found = model.annotate(pairs, threshold, self._precision, batch_tokens)
        return (model.task.select(item, threshold, _detail(partial, everything)) for item in found)

    def stream_parts(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        batch_tokens: int = BATCH_TOKENS,
        skip: int = 0,
    ) -> Iterator[tuple[Conversation, Sequence[Quadruple], Sequence[LabelledSpan], bool]]:
        """Yield a conversation, one window's tuples and spans, and whether that window is its last.

        This lets a run stop within a large conversation: ``skip`` passes over the windows of the
        first one that are read already. :meth:`join_parts` makes the result of them.
        """
        if not self.reads_in_parts:
            raise InputError("only a model of conversations reads in parts")
        pairs = self._with_graphs(_documents(inputs, self._model.task))
        unread = (
            (item, islice(graphs, 0 if number else skip, None))
            for number, (item, graphs) in enumerate(pairs)
        )
        parts = self._model.parts(unread, self._checked(threshold), self._precision, batch_tokens)
        return ((item, found.quadruples, found.spans, last) for item, found, last in parts)

    def join_parts(
        self,
        conversation: Conversation,
        quadruples: Sequence[Quadruple],
        spans: Sequence[LabelledSpan],
        *,
        threshold: float | None = None,
        partial: bool = False,
        everything: bool = False,
    ) -> Conversation:
        """Return what :meth:`stream` would, from all that :meth:`stream_parts` yielded."""
        found = self._model.decoder.join(conversation, [(quadruples, spans)])
        return self._model.task.select(
            found, self._checked(threshold), _detail(partial, everything)
        )

    def evaluate(
        self,
        gold: Sequence[Conversation] | Sequence[Sentence],
        *,
        threshold: float | None = None,
        displacement: bool = False,
    ) -> Scores:
        """Return the precision, recall and F1 of every metric on labelled documents.

        With ``displacement``, the scores are those of a sentence model's arcs, by their length.
        """
        task = self._model.task
        gold = list(map(task.adopt_labels, gold))
        if not all(isinstance(item, task.document) and task_of(item) is task for item in gold):
            raise InputError(
                f"this model reads {task.reads}, and can only be scored on labelled {task.reads}"
            )
        options = self._model.config.flat() | {"displacement": displacement}
        # Scoring nothing refuses a faulty option before the model has run.
        task.score([], [], options)
        return task.score(
            gold, list(self.stream(gold, threshold=threshold, everything=True)), options
        )

    def attention(self, conversation: Conversation) -> dict[tuple[str, str], float]:
        """Return the weight that each post gives each of its DAG predecessors, by their two ids."""
        return self._model.task.attention(self._model, conversation)

    def hypergraphs(self, passage: Passage) -> list[Hypergraph]:
        """Return the hyperedges by which each aspect is judged, the learned ones among them."""
        return self._model.task.hypergraphs(self._model, passage)

    def _checked(self, threshold: float | None) -> float:
        threshold = self.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
        return threshold

    def _with_graphs(self, documents: Iterable[Any]) -> Iterator[tuple[Any, Iterator[HeteroData]]]:
        tokenizer = self._model.encoder.tokenizer
        unknown = total = 0

        def counted(document: Any) -> Iterator[HeteroData]:
            nonlocal unknown, total
            for graph in self._model.processor.graphs(document, labelled=False):
                unknown += int((graph["token"].input_id == tokenizer.unknown_id).sum())
                total += graph["token"].num_nodes
                yield graph

        for document in documents:
            yield document, counted(document)
        tokenizer.warn_of_unknowns(unknown, total)


def _finish(model: Model, precision: Precision) -> None:
    """Make a model fast, at the price of its ability to learn."""
    model.encoder.merge_adapters()
    if precision == "int8":
        model.encoder.requires_grad_(False).use_integers()
    elif precision != "fp32":
        model.encoder.keep_halves()


def _detail(partial: bool, everything: bool) -> Detail:
    return "all" if everything else "partial" if partial else "complete"


def _documents(inputs: Any, task: Task[Any]) -> Iterator[Any]:
    if hasattr(inputs, "columns"):
        inputs = read_conversations(inputs)
    single = isinstance(inputs, str | Conversation | Sentence | Path | Mapping)
    turns = []
    for item in [inputs] if single else inputs:
        if isinstance(item, Conversation | Sentence):
            yield from task.adopt(item)
        else:
            turns.append(_turn(item))
    yield from task.from_turns(turns)


def _turn(item: Any) -> Turn:
    match item:
        case str(text):
            return None, text
        case (speaker, str(text)):
            return None if speaker is None else str(speaker), text
        case Mapping() if isinstance(item.get("text"), str):
            return _turn((item.get("speaker"), item["text"]))
    raise InputError(
        f"cannot read {item!r:.80} as a turn; give a string or a (speaker, text) pair, and read "
        "a file with read_conversations() first"
    )
