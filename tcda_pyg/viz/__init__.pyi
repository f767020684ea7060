from .dag import draw_comparison, draw_conversation
from .report import render_thread, write_report
from .sentence import draw_sentence
from .workbook import write_workbook

__all__ = [
    "draw_comparison",
    "draw_conversation",
    "draw_sentence",
    "render_thread",
    "write_report",
    "write_workbook",
]
