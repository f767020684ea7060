"""Loads the model that a command's options name."""

from collections.abc import Sequence

from accelerate import PartialState
from jsonargparse import Namespace

from tcda_pyg.core.console import console
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.documents import language_of
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.extractor import Extractor
from tcda_pyg.models.precision import runs_on_cpu


def load_extractor(options: Namespace, documents: Sequence[Conversation | Sentence]) -> Extractor:
    state = PartialState(cpu=runs_on_cpu(options.device))
    name = options.model or language_of(documents)
    extractor = Extractor.from_pretrained(
        name,
        device=state.device,
        precision=options.precision,
        max_candidates=options.max_candidates,
    )
    if not options.model and state.is_main_process:
        console.print(f"Using the shipped model {name!r}, which was trained on phone discussions.")
    return extractor
