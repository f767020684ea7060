"""Loads a trained model, and runs it on text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from torch_geometric.data import HeteroData

from tcda_pyg.core.answers import Detail
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.documents import as_conversation, as_sentences
from tcda_pyg.core.errors import InputError, check_choice
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.metrics.semeval import score_by_displacement
from tcda_pyg.models.base import BATCH_TOKENS, Model
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.precision import Precision, autocast
from tcda_pyg.models.storage import find_model, load_model, read_record, save_model
from tcda_pyg.models.tcda import TCDA


class Extractor:
    """Finds quadruples in conversations, or opinions in sentences, as its model was trained to.

    Get one from :meth:`from_pretrained`.
    """

    def __init__(self, model: Model[Any], folder: Path, precision: Precision = "auto") -> None:
        model.encoder.merge_adapters()
        self._model, self._folder = model, folder
        self._autocast = partial(autocast, model.device, precision)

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
            name: ``"en"``, ``"zh"``, the folder of a model or a run, or a hub id.
            device: By default CUDA where it is present.
            precision: ``"auto"`` is bf16 where the hardware has it, and ``"fp32"`` elsewhere.
            max_candidates: The most spans of one role that are linked in one window.
        """
        check_choice("precision", precision, Precision)
        folder = find_model(name)
        config = ModelConfig(**read_record(folder)["model"])
        if max_candidates is not None:
            config = replace(config, max_candidates=max_candidates)
        device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if device.type == "cuda" and not torch.cuda.is_available():
            raise InputError("a CUDA device was asked for, but torch finds none")
        return cls(load_model(folder, config).to(device), folder, precision)

    def save_pretrained(self, folder: str | Path, *, compact: bool = False) -> None:
        """Write the model without its run's checkpoint, ready to share.

        Args:
            folder: A new or empty folder.
            compact: Keep only the trained weights, in half precision. Loading then fetches the
                rest of the encoder by its name and revision.
        """
        if Path(folder).exists() and (Path(folder).is_file() or any(Path(folder).iterdir())):
            raise InputError(f"{folder} is not empty; name a new folder")
        # The model in memory has its adapters merged, so this starts again from the stored one.
        save_model(
            load_model(self._folder), Path(folder), read_record(self._folder)["about"], compact
        )

    @property
    def threshold(self) -> float:
        """The score that a quadruple needs by default: the best on the model's validation data."""
        return self._model.threshold

    @property
    def reads_sentences(self) -> bool:
        """Whether this is a structured sentiment model, which returns ``Sentence`` objects."""
        return self._model.config.reads_sentences

    def predict(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        partial: bool = False,
        batch_tokens: int = BATCH_TOKENS,
    ) -> list[Any]:
        """Return each conversation with its ``quadruples``, or each sentence with its ``opinions``.

        Args:
            inputs: Conversations or sentences, one of them, a string, or a list of turns. A turn
                is a string, a ``(speaker, text)`` pair or a dict with those keys, and answers the
                turn before it. A sentence model reads each turn as one sentence.
            threshold: The score that a quadruple needs. Lower finds more, with more mistakes.
            partial: Also return tuples that lack a target or an aspect.
            batch_tokens: About how many tokens are read at once. Results do not depend on it.
        """
        return list(
            self.stream(inputs, threshold=threshold, partial=partial, batch_tokens=batch_tokens)
        )

    def stream(
        self,
        inputs: Any,
        *,
        threshold: float | None = None,
        partial: bool = False,
        everything: bool = False,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Any]:
        """Yield the results of :meth:`predict` one by one, as they are ready.

        With ``everything``, they also hold all else that DiaASQ scores: every pair of spans as a
        partial tuple, and every span in ``spans``.
        """
        detail: Detail = "all" if everything else "partial" if partial else "complete"
        threshold = self.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {threshold}")
        pairs = self._with_graphs(_documents(inputs, self.reads_sentences))
        found = self._model.annotate(pairs, threshold, self._autocast, batch_tokens)
        return (self._model.select(document, threshold, detail) for document in found)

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
        if displacement and not self.reads_sentences:
            raise InputError("--displacement needs labelled sentences and a model for sentences")
        if any(isinstance(document, Sentence) != self.reads_sentences for document in gold):
            kind = "sentences" if self.reads_sentences else "conversations"
            raise InputError(f"this model reads {kind}, and can only be scored on labelled {kind}")
        labelled: Sequence[Any] = gold
        found = list(self.stream(gold, threshold=threshold, everything=True))
        if displacement:
            return score_by_displacement(labelled, found, self._model.config.head)
        return self._model.score(labelled, found)

    def attention(self, conversation: Conversation) -> dict[tuple[str, str], float]:
        """Return the weight that each post gives each of its DAG predecessors, by their two ids."""
        if not isinstance(self._model, TCDA) or self._model.config.graph not in (
            "tc_dag",
            "plain_dag",
        ):
            raise InputError("this model has no DAG layers, and so no attention on edges")
        return self._model.attention(conversation)

    def _with_graphs(self, documents: Iterable[Any]) -> Iterator[tuple[Any, Iterator[HeteroData]]]:
        tokenizer = self._model.encoder.tokenizer
        unknown = total = 0

        def counted(document: Any) -> Iterator[HeteroData]:
            nonlocal unknown, total
            for graph in self._model.graphs(document, labelled=False):
                unknown += int((graph["token"].input_id == tokenizer.unknown_id).sum())
                total += graph["token"].num_nodes
                yield graph

        for document in documents:
            yield document, counted(document)
        tokenizer.warn_of_unknowns(unknown, total)


def _documents(inputs: Any, sentences: bool) -> Iterator[Conversation | Sentence]:
    if hasattr(inputs, "columns"):
        raise InputError("save a table as CSV, and read it with read_conversations() first")
    single = isinstance(inputs, str | Conversation | Sentence | Path | Mapping)
    turns = []
    for item in [inputs] if single else inputs:
        if isinstance(item, Conversation | Sentence):
            yield from as_sentences(item) if sentences else [as_conversation(item)]
        else:
            turns.append(_turn(item))
    if sentences:
        yield from (Sentence(str(number), text) for number, (_, text) in enumerate(turns, 1))
    elif turns:
        yield Conversation.from_turns(turns)


def _turn(item: Any) -> tuple[str | None, str]:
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
