"""What came of a retraining, as it is kept in the folder of the model that it made."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from tcda_pyg.core.atomic import replace_text
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.reading import read_text

VERSION = 1
FILE = "retraining.json"


@dataclass(frozen=True)
class Outcome:
    """The lenient precision, recall and F1 of two models, on the same threads held out.

    Attributes:
        base: The model that training started from.
        labels: The number of findings in the threads held out.
        seen: The keys of the posts that the new model was trained on.
    """

    base: str
    before: dict[str, float]
    after: dict[str, float]
    trained_on: int
    held_out: int
    labels: int
    seen: list[str]

    @property
    def better(self) -> bool:
        return self.after["f1"] > self.before["f1"]

    def write(self, folder: Path) -> None:
        replace_text(folder / FILE, json.dumps({"version": VERSION, **asdict(self)}) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / FILE).is_file():
            return None
        try:
            record = dict(json.loads(read_text(path)))
            if (version := record.pop("version", None)) != VERSION:
                raise InputError(f"format version {version} is unknown here; upgrade tcda-pyg")
            return cls(**record)
        except (ValueError, TypeError) as error:
            raise InputError(f"cannot read {path}: {error}") from None
