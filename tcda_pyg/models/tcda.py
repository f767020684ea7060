"""What the grid and the span form of TCDA share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, HeteroData

from tcda_pyg.core.answers import Detail, select
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.errors import warn
from tcda_pyg.graphs.hetero import GraphBuilder
from tcda_pyg.graphs.labels import Labels, merge_windows
from tcda_pyg.graphs.syntax import parser_version
from tcda_pyg.graphs.tokens import Tokenizer
from tcda_pyg.graphs.windows import WindowLimits
from tcda_pyg.metrics.counts import Scores
from tcda_pyg.metrics.diaasq import score_conversations
from tcda_pyg.models.base import Model
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.models.discourse import Discourse, MultiView
from tcda_pyg.models.encoder import Encoder
from tcda_pyg.models.layout import Layout
from tcda_pyg.nn import TCDAGConv


def graph_builder(config: ModelConfig, tokenizer: Tokenizer, max_length: int) -> GraphBuilder:
    return GraphBuilder(
        tokenizer,
        reading=config.reading,
        window=config.window,
        threaded=config.graph != "plain_dag",
        speaker_token=config.speaker_token,
        parser=config.parser,
        limits=WindowLimits(
            max_length,
            config.window_tokens,
            config.window_posts,
            config.window_depth,
            config.window_ancestors,
        ),
    )


class TCDA(Model[Conversation]):
    main_metric = "micro"

    def __init__(self, config: ModelConfig, encoder: Encoder, width: int) -> None:
        if config.reading == "tree" and not encoder.packs:
            warn(f"{config.encoder} cannot read under a tree mask, so it reads thread by thread")
            config = replace(config, reading="threads")
        super().__init__(config, encoder)
        self.builder = graph_builder(config, encoder.tokenizer, encoder.max_length)
        self.discourse = (MultiView if config.graph == "multi_view" else Discourse)(width, config)
        self.dropout = nn.Dropout(config.dropout)

    @property
    def graph_settings(self) -> object:
        parser = self.config.parser
        return vars(self.builder) | {"tokenizer": None}, parser and parser_version(parser)

    def graphs(self, document: Conversation, labelled: bool) -> Iterator[HeteroData]:
        return self.builder(document, labelled)

    def collate(self, graphs: Sequence[HeteroData], labelled: bool = False) -> Batch:
        batch = super().collate(graphs)
        batch.layout = Layout.of(batch)
        return batch

    def assemble(
        self, document: Conversation, found: list[tuple[HeteroData, Labels]]
    ) -> Conversation:
        return merge_windows(document, found)

    def select(self, document: Conversation, threshold: float, detail: Detail) -> Conversation:
        return select(document, threshold, detail)

    def score(self, gold: Sequence[Conversation], predicted: Sequence[Conversation]) -> Scores:
        return score_conversations(gold, predicted)

    @torch.inference_mode()
    def attention(self, conversation: Conversation) -> dict[tuple[str, str], float]:
        """Return the mean attention of the DAG layers on each edge between two posts."""
        layers: list[Tensor] = []

        def record(conv: TCDAGConv, inputs: tuple[Any, ...]) -> None:
            x, edge_index, edge_type, schedule = inputs
            layers.append(conv.forward(x, edge_index, edge_type, schedule, True)[1][1])

        convs = (module for module in self.eval().modules() if isinstance(module, TCDAGConv))
        hooks = [conv.register_forward_pre_hook(record) for conv in convs]
        weights = {}
        try:
            for graph in self.graphs(conversation, labelled=False):
                batch = self.to_device(self.collate([graph]))
                self.decode(batch, threshold=1.0)
                ids = [conversation.utterances[i].id for i in graph["utterance"].source.tolist()]
                edges = *batch.layout.edge_index.tolist(), torch.stack(layers).mean(0).tolist()
                for source, target, weight in zip(*edges, strict=True):
                    if graph["utterance"].owned[target] and ids[source] != ids[target]:
                        weights[ids[source], ids[target]] = weight
                layers.clear()
        finally:
            for hook in hooks:
                hook.remove()
        return weights
