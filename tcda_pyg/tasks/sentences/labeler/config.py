from dataclasses import dataclass
from typing import Literal, cast

from tcda_pyg.core.settings import setting
from tcda_pyg.ssa.encodings import Encoding, Scheme
from tcda_pyg.tasks.sentences.config import ArcConfig


@dataclass(frozen=True, kw_only=True)
class LabelerConfig(ArcConfig):
    planes: int = setting(2, "The planes of the bracket, 4k and 6k encodings.", least=1, fixed=True)
    label_unit: Literal["joint", "plane", "bit"] = setting(
        "joint", "Predict a label whole, or each plane or bit of it apart.", fixed=True
    )
    decoding: Literal["greedy", "balanced"] = setting(
        "greedy", "Take each word's best label, or the best labels in which every arc closes."
    )

    @property
    def encoding(self) -> Encoding:
        return Encoding(cast(Scheme, self.scheme), self.planes)

    def idle(self) -> set[str]:
        return super().idle() | ({"planes"} if self.scheme in ("absolute", "relative") else set())
