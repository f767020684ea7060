from dataclasses import dataclass

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.settings import setting
from tcda_pyg.tasks.quadruples.config import ThreadConfig


@dataclass(frozen=True, kw_only=True)
class SpansConfig(ThreadConfig):
    width: int = setting(256, "The width of the span model.")
    max_span_tokens: int = setting(20, "The longest span, in encoder tokens.", least=1)
    extra_candidates: int = setting(
        10, "The unlikely spans of each role that are linked besides the likely ones.", least=1
    )
    link_layers: int = setting(2, "The transformer layers over candidate spans.", least=0)
    span_weight: float = setting(
        0.5, "The power of its spans' probabilities in a tuple's score.", least=0
    )
    tree_hints: bool = setting(
        True,
        "Without, the token attention, the positions and the link scorer see no replies or "
        "speakers. This is for ablations of --graph.",
    )
    boundary_smoothing: float = setting(
        0.0,
        "The share of a span's label that goes to the four spans one token longer or shorter.",
        least=0,
        below=0.5,
    )
    overlap_weight: float = setting(
        0.0, "The weight of a loss that any span over an opinion's tokens satisfies.", least=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width < 8 or self.width % 8:
            raise InputError(f"--width must be a positive multiple of 8, not {self.width}")
        if not self.tree_hints and (self.scheme != "spans" or self.discourse.graph == "multi_view"):
            raise InputError("--tree_hints false needs --scheme spans, and no --graph multi_view")
