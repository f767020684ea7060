"""The scores of DiaASQ and of SemEval-2022."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.metrics.diaasq import score_conversations
    from tcda_pyg.metrics.semeval import score_sentences

__all__ = ["score_conversations", "score_sentences"]
__getattr__ = lazy_exports(
    __name__, {"diaasq": ["score_conversations"], "semeval": ["score_sentences"]}
)
