from .diaasq import score_conversations
from .semeval import score_sentences

__all__ = ["score_conversations", "score_sentences"]
