"""The settings that define a model. They are stored with it."""

from dataclasses import dataclass, fields
from typing import Literal, get_origin

from tcda_pyg.core.errors import InputError, check_choice


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """The settings that define a model.

    Attributes:
        scheme: What the model predicts. For conversations: spans or the paper's grid. For
            sentences: a graph (biaffine), or labels in one of the five encodings.
        encoder: A Hugging Face encoder, by name or folder.
        revision: The encoder's revision on the hub.
        frozen_layers: How many bottom layers, with the embeddings, stay as pretrained.
        adapter_rank: Train low-rank adapters of this rank; 0 trains the layers in full.
        dropout: The dropout outside the encoder.
        encoder_dropout: The dropout on the encoder's hidden states.
        attention_dropout: The dropout on the encoder's attention. It slows a CPU down.
        reading: What the encoder reads as one sequence: the whole tree under a mask, each thread,
            or each utterance.
        speaker_token: End each post with its speaker's digit, as the paper does, instead of [SEP].
        word_spaces: Tokenise each word with a space before it. Without, RoBERTa cuts words finer,
            so that fewer of the grid's labels collide.
        parser: The spaCy model for the syntactic and semantic GCNs; without one they are left out.
        graph: What gives the discourse states. multi_view is MVQPN's three masked attentions.
        positions: D-RoPE, or the plain RoPE of earlier systems.
        window: The same-speaker ancestors after which the DAG's walk stops.
        dag_layers: The number of DAG or reply GCN layers.
        dag_attention: The paper's static attention, or GATv2's dynamic one.
        pool_ratio: The share of an utterance's tokens that Top-K pooling keeps.
        width: The width of the span model.
        max_span_tokens: The longest span, in encoder tokens.
        max_candidates: The most spans of one role that are linked in one window.
        extra_candidates: The unlikely spans of each role that are linked besides the likely ones.
        link_layers: The transformer layers over candidate spans.
        span_weight: The power of its spans' probabilities in a tuple's score.
        window_tokens: The most tokens in one window of a conversation.
        window_posts: The most posts in one window.
        window_depth: The most posts on one thread of a window.
        window_ancestors: The nearest ancestors that each post is read with, besides the root.
        planes: The planes of the bracket, 4k and 6k encodings.
        head: Whether a span's first or last token is its head.
        conversion: How opinions become arcs and back.
        label_unit: Predict a label whole, or each plane or bit of it apart.
        decoding: Take each word's best label, or the best labels in which every arc closes.
    """

    scheme: Literal["spans", "grid", "graph", "absolute", "relative", "bracket", "4k", "6k"] = (
        "spans"
    )
    encoder: str = "FacebookAI/roberta-base"
    revision: str | None = None
    frozen_layers: int = 0
    adapter_rank: int = 0
    dropout: float = 0.1
    encoder_dropout: float = 0.1
    attention_dropout: float = 0.0

    reading: Literal["tree", "threads", "utterances"] = "tree"
    speaker_token: bool = False
    word_spaces: bool = True
    parser: str | None = None
    graph: Literal["tc_dag", "plain_dag", "reply_gcn", "multi_view"] = "tc_dag"
    positions: Literal["d_rope", "rope"] = "d_rope"
    window: int = 3
    dag_layers: int = 2
    dag_attention: Literal["static", "dynamic"] = "static"
    pool_ratio: float = 0.5

    width: int = 256
    max_span_tokens: int = 20
    max_candidates: int = 48
    extra_candidates: int = 10
    link_layers: int = 2
    span_weight: float = 0.5

    window_tokens: int = 768
    window_posts: int = 12
    window_depth: int = 6
    window_ancestors: int = 3

    planes: int = 2
    head: Literal["first", "final"] = "first"
    conversion: Literal["paper", "strict", "inside", "overlap"] = "paper"
    label_unit: Literal["joint", "plane", "bit"] = "joint"
    decoding: Literal["greedy", "balanced"] = "greedy"

    def __post_init__(self) -> None:
        for field in fields(self):
            if get_origin(field.type) is Literal:
                check_choice(f"--{field.name}", getattr(self, field.name), field.type)
        self._at_least(0, "frozen_layers", "adapter_rank", "link_layers", "span_weight")
        self._at_least(1, "window", "dag_layers", "max_span_tokens", "max_candidates", "planes")
        self._at_least(1, "extra_candidates", "window_ancestors")
        self._at_least(self.window_ancestors + 2, "window_posts", "window_depth")
        self._at_least(8 * (self.window_ancestors + 2), "window_tokens")
        self._fraction("dropout", "encoder_dropout", "attention_dropout")
        if not 0 < self.pool_ratio <= 1:
            raise InputError(f"--pool_ratio must be above 0 and at most 1, not {self.pool_ratio}")
        if self.width < 8 or self.width % 8:
            raise InputError(f"--width must be a positive multiple of 8, not {self.width}")
        if self.parser and (self.scheme, self.reading) != ("grid", "threads"):
            raise InputError("--parser goes with --scheme grid and --reading threads")

    @property
    def reads_sentences(self) -> bool:
        return self.scheme not in ("spans", "grid")

    def _at_least(self, minimum: float, *names: str) -> None:
        for name in names:
            if not (value := getattr(self, name)) >= minimum:
                raise InputError(f"--{name} must be at least {minimum}, not {value}")

    def _fraction(self, *names: str) -> None:
        for name in names:
            if not 0 <= (value := getattr(self, name)) < 1:
                raise InputError(f"--{name} must be at least 0 and below 1, not {value}")
