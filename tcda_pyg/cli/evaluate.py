from collections.abc import Sequence
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_file, add_model, add_score_options, show_scores
from tcda_pyg.errors import InputError
from tcda_pyg.formats.read import read_labelled
from tcda_pyg.metrics.semeval import score_by_displacement
from tcda_pyg.sentence import Sentence


def add_arguments(parser: Parser) -> None:
    add_file(parser)
    add_model(parser)
    add_score_options(parser)


def run(options: Namespace) -> None:
    gold: Sequence[Any] = read_labelled(options.file, options.encoding)

    from tcda_pyg.cli.loading import load_extractor

    extractor = load_extractor(options, gold)
    if not options.displacement:
        show_scores(extractor.evaluate(gold, threshold=options.threshold), options)
    elif extractor.reads_sentences and isinstance(gold[0], Sentence):
        show_scores(score_by_displacement(gold, extractor.predict(gold)), options)
    else:
        raise InputError("--displacement needs labelled sentences and a model for sentences")
