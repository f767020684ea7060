"""Who thinks what of which part of which product, in threaded conversations."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.conversation import Conversation, LabelledSpan, Quadruple, Span, Utterance
    from tcda_pyg.errors import InputError, InputWarning, TrainingError
    from tcda_pyg.extractor import Extractor
    from tcda_pyg.formats.read import read_conversations, read_sentences
    from tcda_pyg.formats.records import to_records
    from tcda_pyg.formats.write import write_results
    from tcda_pyg.sentence import Fragment, Opinion, Sentence

__all__ = [
    "Conversation",
    "Extractor",
    "Fragment",
    "InputError",
    "InputWarning",
    "LabelledSpan",
    "Opinion",
    "Quadruple",
    "Sentence",
    "Span",
    "TrainingError",
    "Utterance",
    "read_conversations",
    "read_sentences",
    "to_records",
    "write_results",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "conversation": ["Conversation", "LabelledSpan", "Quadruple", "Span", "Utterance"],
        "errors": ["InputError", "InputWarning", "TrainingError"],
        "extractor": ["Extractor"],
        "formats.read": ["read_conversations", "read_sentences"],
        "formats.records": ["to_records"],
        "formats.write": ["write_results"],
        "sentence": ["Fragment", "Opinion", "Sentence"],
    },
)
