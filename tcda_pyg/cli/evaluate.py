from collections.abc import Sequence
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_file, add_model, add_score_options, show_scores
from tcda_pyg.formats.read import read_labelled


def add_arguments(parser: Parser) -> None:
    add_file(parser)
    add_model(parser)
    add_score_options(parser)


def run(options: Namespace) -> None:
    gold: Sequence[Any] = read_labelled(options.file, options.encoding)

    from tcda_pyg.cli.loading import load_extractor

    extractor = load_extractor(options, gold)
    scores = extractor.evaluate(
        gold, threshold=options.threshold, displacement=options.displacement
    )
    show_scores(scores, options)
