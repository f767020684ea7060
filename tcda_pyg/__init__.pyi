from .core.conversation import Conversation, LabelledSpan, Quadruple, Span, Utterance
from .core.errors import InputError, InputWarning, TrainingError
from .core.sentence import Fragment, Opinion, Sentence
from .extractor import Extractor
from .formats.read import read_conversations, read_sentences
from .formats.records import to_records
from .formats.write import write_results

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
