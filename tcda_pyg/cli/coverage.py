from collections.abc import Sequence
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_conversion, add_file, add_score_options, show_scores
from tcda_pyg.core.console import console
from tcda_pyg.core.documents import language_of
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.formats.read import read_labelled
from tcda_pyg.metrics.semeval import score_by_displacement, score_sentences
from tcda_pyg.models.config import ModelConfig
from tcda_pyg.ssa.coverage import round_trip_sentences

# What collides in the grid depends on the tokens. These tokenise as the paper's encoders do.
_GRID_TOKENIZERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}


def add_arguments(parser: Parser) -> None:
    add_file(parser)
    parser.add_argument(
        "--scheme",
        choices=["grid", "spans", "graph", "absolute", "relative", "bracket", "4k", "6k"],
        required=True,
        help="grid or spans for conversations; the others for sentences.",
    )
    parser.add_argument("--planes", type=int, default=2, help="The planes of bracket, 4k and 6k.")
    add_conversion(parser)
    parser.add_argument(
        "--encoder",
        help="Whose tokens to label; by default the paper's for grid, and words for spans.",
    )
    add_score_options(parser)


def run(options: Namespace) -> None:
    config = ModelConfig(scheme=options.scheme, planes=options.planes)
    gold: Sequence[Any] = read_labelled(options.file, options.encoding)
    if config.reads_sentences != isinstance(gold[0], Sentence):
        held = "conversations" if config.reads_sentences else "sentences"
        raise InputError(
            f"{options.file} holds {held}, which --scheme {config.scheme} cannot label"
        )
    if config.reads_sentences:
        found, sizes = round_trip_sentences(
            gold, options.scheme, options.planes, options.head, options.conversion
        )
        score = score_by_displacement if options.displacement else score_sentences
        scores: dict[str, Any] = score(gold, found, options.head)
        if options.json:
            scores["label_space"] = sizes
        show_scores(scores, options)
        if not options.json:
            print(f"\nLabel space: {sizes['labels']} labels, {sizes['relations']} relations")
        return
    if options.displacement:
        raise InputError(f"--displacement scores sentences, and {options.file} holds conversations")

    from tcda_pyg.models.coverage import conversation_coverage

    encoder = options.encoder
    if encoder is None and config.scheme == "grid":
        encoder = _GRID_TOKENIZERS[language_of(gold)]
        console.print(f"Labelling the tokens of {encoder}.")
    show_scores(conversation_coverage(gold, config, encoder), options)
