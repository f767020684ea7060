from pathlib import Path

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("model", type=str, help="A run's folder, or any other model.")
    parser.add_argument("--output", required=True, help="A new folder.")
    parser.add_switch("--compact", "Keep only the trained weights, in half precision.")
    parser.add_argument(
        "--average",
        nargs="+",
        type=str,
        metavar="MODEL",
        help="Further models that were trained from the same --init. Their weights are averaged.",
    )


def run(options: Namespace) -> None:
    from tcda_pyg.extractor import Extractor
    from tcda_pyg.tasks.averaging import save_average

    if options.average:
        save_average([options.model, *options.average], Path(options.output), options.compact)
    else:
        extractor = Extractor.from_pretrained(options.model, device="cpu")
        extractor.save_pretrained(options.output, compact=options.compact)
