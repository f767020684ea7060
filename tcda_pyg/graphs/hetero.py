"""``Conversation`` to ``HeteroData``."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Literal

import torch
from torch_geometric.data import HeteroData

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.errors import warn
from tcda_pyg.core.trees import depths, number_speakers, subtree_intervals, thread_offsets, threads
from tcda_pyg.core.words import split_words
from tcda_pyg.graphs.dag import edge_tensor, plain_dag, reply_edges, tc_dag
from tcda_pyg.graphs.labels import LabelPlacer
from tcda_pyg.graphs.schema import DAG_EDGES, IN_SEQUENCE, IN_UTTERANCE, REPLIES_TO, SYNTAX
from tcda_pyg.graphs.syntax import dependency_arcs
from tcda_pyg.graphs.tokens import Token, Tokenizer
from tcda_pyg.graphs.windows import Window, WindowLimits, split_into_windows
from tcda_pyg.nn.schedule import topological_levels

DEFAULT_LIMITS = WindowLimits(thread_tokens=512, tokens=768, posts=12, thread_posts=6, ancestors=3)


@dataclass(frozen=True)
class GraphBuilder:
    """Turns a conversation into one ``HeteroData`` for each of its windows.

    Args:
        tokenizer: The encoder's tokenizer.
        reading: What the encoder reads as one sequence.
        window: The TC-DAG's window.
        threaded: Whether the DAG keeps to threads. If not, it is the plain DAG.
        speaker_token: Whether a post ends in its speaker's digit, instead of ``[SEP]``.
        parser: The spaCy model for syntax edges, if any.
        limits: The most that one window holds.
    """

    tokenizer: Tokenizer
    reading: Literal["tree", "threads", "utterances"] = "tree"
    window: int = 3
    threaded: bool = True
    speaker_token: bool = False
    parser: str | None = None
    limits: WindowLimits = DEFAULT_LIMITS

    def __call__(self, conversation: Conversation, labelled: bool = True) -> Iterator[HeteroData]:
        tokens = [self.tokenizer(u.text, split_words(u.text)) for u in conversation.utterances]
        placer = LabelPlacer(conversation) if labelled else None
        for window in split_into_windows(conversation, tokens, self.limits):
            graph = self._graph(conversation, window)
            if placer:
                placer.place(window).store(graph)
            yield graph
        if placer and placer.unplaced:
            warn(
                f"conversation {conversation.id!r}: {len(placer.unplaced)} labelled tuples lie too "
                "far apart for one window, so only their spans are learned"
            )
        if placer and placer.unplaced_spans:
            warn(
                f"conversation {conversation.id!r}: {len(placer.unplaced_spans)} labelled spans "
                "cross the place where a long post is divided, and cannot be learned"
            )

    def _graph(self, conversation: Conversation, window: Window) -> HeteroData:
        sources = [segment.utterance for segment in window.segments]
        posts = [conversation.utterances[source] for source in sources]
        # The parts of one post have one speaker, even an unknown one.
        speakers = number_speakers([(u.id,) if u.speaker is None else u.speaker for u in posts])
        lengths = [segment.length for segment in window.segments]
        graph = HeteroData()

        tokens, pauses = [], []
        for post, segment, speaker in zip(posts, window.segments, speakers, strict=True):
            digit = self.tokenizer.pieces(str(speaker % 10))[-1]
            end = Token(digit if self.speaker_token else self.tokenizer.end_id)
            tokens += [Token(self.tokenizer.start_id), *segment.tokens, end]
            pauses.append([False, *(_is_pause(post.text, token) for token in segment.tokens), True])
        table = torch.tensor(tokens)
        graph["token"].num_nodes = len(tokens)
        graph["token"].input_id = table[:, 0].contiguous()
        graph["token"].offsets = table[:, 1:3].contiguous()
        graph["token"].word_edges = table[:, 3:].bool()
        graph["token"].position = _along_thread(window.parents, [[True] * n for n in lengths])
        graph["token"].clause = _along_thread(window.parents, pauses)

        graph["utterance"].num_nodes = len(posts)
        graph["utterance"].source = torch.tensor(sources)
        graph["utterance"].owned = torch.arange(len(posts)) >= window.context
        graph["utterance"].speaker = torch.tensor(speakers)
        graph["utterance"].depth = torch.tensor(depths(window.parents))
        graph["utterance"].subtree = torch.tensor(subtree_intervals(window.parents))
        graph[REPLIES_TO].edge_index = reply_edges(window.parents)
        membership = torch.repeat_interleave(torch.tensor(lengths))
        graph[IN_UTTERANCE].edge_index = torch.stack([torch.arange(len(tokens)), membership])

        edge_index, edge_type = (
            tc_dag(window.parents, speakers, self.window)
            if self.threaded
            else plain_dag(speakers, self.window)
        )
        for relation, key in enumerate(DAG_EDGES):
            graph[key].edge_index = edge_index[:, edge_type == relation]
        graph["utterance"].level = topological_levels(edge_index, len(posts))

        starts = list(accumulate(lengths, initial=0))
        self._add_sequences(graph, window.parents, starts)
        if self.parser:
            texts = [post.text for post in posts]
            graph[SYNTAX].edge_index = edge_tensor(_syntax(self.parser, texts, window, starts))
        return graph

    def _add_sequences(self, graph: HeteroData, parents: list[int], starts: list[int]) -> None:
        everything = list(range(len(parents)))
        if self.reading == "threads":
            sequences = threads(parents)
        else:
            sequences = [everything] if self.reading == "tree" else [[i] for i in everything]
        members = [
            torch.cat([torch.arange(starts[i], starts[i + 1]) for i in sequence])
            for sequence in sequences
        ]
        token = torch.cat(members)
        graph["sequence"].num_nodes = len(members)
        graph["sequence"].length = torch.tensor([len(own) for own in members])
        sequence = torch.repeat_interleave(graph["sequence"].length)
        store = graph[IN_SEQUENCE]
        store.edge_index = torch.stack([token, sequence])
        store.subtree = graph["utterance"].subtree[graph[IN_UTTERANCE].edge_index[1, token]]
        store.position = (
            graph["token"].position
            if self.reading == "tree"
            else torch.cat([torch.arange(len(own)) for own in members])
        )


def to_hetero_data(
    conversation: Conversation, tokenizer: Any = None, window: int = 3
) -> list[HeteroData]:
    """Return the conversation's labelled graphs: one, or one for each window of a large tree.

    Args:
        conversation: The conversation.
        tokenizer: A Hugging Face tokenizer. Without one each word is a token, and every id is 0.
        window: The TC-DAG's window.
    """
    return list(GraphBuilder(Tokenizer(tokenizer), window=window)(conversation))


def _is_pause(text: str, token: Token) -> bool:
    return token.first and unicodedata.category(text[token.start]) == "Po"


def _along_thread(parents: Sequence[int], marks: Sequence[Sequence[bool]]) -> torch.Tensor:
    """Count, for each token, the marked tokens before it on its thread."""
    offsets = thread_offsets(parents, [sum(own) for own in marks])
    counts = (accumulate(own[:-1], initial=n) for own, n in zip(marks, offsets, strict=True))
    return torch.tensor([count for own in counts for count in own])


def _syntax(
    parser: str, texts: list[str], window: Window, starts: list[int]
) -> list[tuple[int, int]]:
    """Return each undirected edge once. The model adds the reverses and the self-loops."""
    edges = []
    last_roots: list[list[int]] = []
    for index, (segment, parent) in enumerate(zip(window.segments, window.parents, strict=True)):
        arcs, roots = dependency_arcs(parser, texts[index], segment.tokens)
        first = starts[index] + 1
        chain = (last_roots[parent] if parent >= 0 else []) + [first + root for root in roots]
        last_roots.append(chain[-1:])
        edges += [(first + head, first + dependent) for head, dependent in arcs]
        edges += [*pairwise(chain), (starts[index], starts[index + 1] - 1)]
    return edges
