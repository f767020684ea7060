"""Drawings and the HTML report."""

from typing import TYPE_CHECKING

from tcda_pyg._lazy import lazy_exports

if TYPE_CHECKING:
    from tcda_pyg.viz.dag import draw_comparison, draw_conversation
    from tcda_pyg.viz.report import render_thread, write_report
    from tcda_pyg.viz.sentence import draw_sentence

__all__ = ["draw_comparison", "draw_conversation", "draw_sentence", "render_thread", "write_report"]
__getattr__ = lazy_exports(
    __name__,
    {
        "dag": ["draw_comparison", "draw_conversation"],
        "report": ["render_thread", "write_report"],
        "sentence": ["draw_sentence"],
    },
)
