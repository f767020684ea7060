from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_file, add_score_options, show_scores
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.formats.predictions import read_answers
from tcda_pyg.formats.read import read_labelled, read_sentences
from tcda_pyg.metrics.diaasq import score_answers
from tcda_pyg.metrics.semeval import score_by_displacement, score_sentences


def add_arguments(parser: Parser) -> None:
    add_file(parser, "gold")
    parser.add_argument("predictions", type=str, help="A DiaASQ, SemEval or native file.")
    add_score_options(parser)
    parser.add_argument(
        "--head",
        choices=["first", "final"],
        default="first",
        help="The heads of the arc scores.",
    )


def run(options: Namespace) -> None:
    gold: Sequence[Any] = read_labelled(options.gold, options.encoding)
    if isinstance(gold[0], Sentence):
        score = score_by_displacement if options.displacement else score_sentences
        scores = score(
            gold, read_sentences(options.predictions, encoding=options.encoding), options.head
        )
    elif options.displacement:
        raise InputError(f"--displacement scores sentences, and {options.gold} holds conversations")
    else:
        answers = read_answers(Path(options.predictions), gold, options.encoding)
        scores = score_answers(zip(gold, answers, strict=True))
    show_scores(scores, options)
