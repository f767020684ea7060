from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tcda_pyg.core.answers import Detail, select
from tcda_pyg.core.conversation import Conversation, Span
from tcda_pyg.core.documents import as_conversation
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.predictions import read_answers
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.metrics.diaasq import score_answers, score_conversations
from tcda_pyg.metrics.lenient import score_leniently
from tcda_pyg.tasks.base import Task, Turn

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from tcda_pyg.tasks.model import Model


class QuadrupleTask(Task[Conversation]):
    document = Conversation
    reads, finds = "conversations", "sentiment quadruples"
    recipe = "default"
    reads_in_parts = True

    def adopt(self, document: Any) -> list[Conversation]:
        return [as_conversation(document)]

    def from_turns(self, turns: Sequence[Turn]) -> list[Conversation]:
        return [Conversation.from_turns(turns)] if turns else []

    def select(self, document: Conversation, threshold: float, detail: Detail) -> Conversation:
        return select(document, threshold, detail)

    def score(
        self,
        gold: Sequence[Conversation],
        found: Sequence[Conversation],
        options: Mapping[str, Any],
    ) -> Scores:
        refuse_displacement(options)
        return score_conversations(gold, found) | score_leniently(gold, found)

    def score_file(
        self, gold: Sequence[Conversation], path: Path, options: Mapping[str, Any]
    ) -> Scores:
        refuse_displacement(options)
        return score_answers(zip(gold, read_answers(path, gold, options["encoding"]), strict=True))

    def labels(self, document: Conversation) -> tuple[object, ...]:
        def place(span: Span | None) -> object:
            return span and (document.index[span.utterance], span.start, span.end)

        return (
            [post.text for post in document.utterances],
            document.parents,
            document.speaker_numbers,
            [(*map(place, item.spans), item.sentiment) for item in document.quadruples],
            [(item.role, place(item.span), item.sentiment) for item in document.spans],
        )

    def attention(self, model: Model, document: Conversation) -> dict[tuple[str, str], float]:
        from tcda_pyg.tasks.quadruples.attention import edge_attention

        if model.config.flat()["graph"] not in ("tc_dag", "plain_dag"):
            return super().attention(model, document)
        return edge_attention(model, document)

    def draw(self, document: Conversation, options: Mapping[str, Any]) -> Figure:
        from tcda_pyg.viz.dag import draw_comparison, draw_conversation

        names = "window", "quadruples", "root", "max_posts", "attention"
        style = {name: options[name] for name in names}
        if options["compare"]:
            return draw_comparison(document, **style)
        figure: Any = draw_conversation(document, kind=options["graph"], **style).figure
        return figure

    def to_networkx(self, document: Conversation, options: Mapping[str, Any]) -> nx.DiGraph:
        import networkx as nx

        from tcda_pyg.graphs import to_networkx
        from tcda_pyg.viz.dag import cut_to_subtree

        shown = cut_to_subtree(document, options["root"], 2 * len(document.utterances))
        graph = to_networkx(
            shown, options["graph"], options["window"], look_back=options["look_back"]
        )
        nx.set_edge_attributes(graph, options["attention"] or {}, "attention")
        return graph


def refuse_displacement(options: Mapping[str, Any]) -> None:
    if options.get("displacement"):
        raise InputError("--displacement scores sentences, and these are conversations")


QUADRUPLES = QuadrupleTask()
