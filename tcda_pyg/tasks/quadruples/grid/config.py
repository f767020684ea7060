from dataclasses import dataclass

from tcda_pyg.core.errors import InputError
from tcda_pyg.core.settings import setting
from tcda_pyg.tasks.quadruples.config import ThreadConfig


@dataclass(frozen=True, kw_only=True)
class GridConfig(ThreadConfig):
    parser: str | None = setting(
        None, "The spaCy model for the syntactic and semantic GCNs; without one they are left out."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parser and self.reading != "threads":
            raise InputError("--parser goes with --scheme grid and --reading threads")
