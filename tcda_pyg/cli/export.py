from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser


def add_arguments(parser: Parser) -> None:
    parser.add_argument("model", type=str, help="A run's folder, or any other model.")
    parser.add_argument("--output", required=True, help="A new folder.")
    parser.add_switch("--compact", "Keep only the trained weights, in half precision.")


def run(options: Namespace) -> None:
    from tcda_pyg.extractor import Extractor

    extractor = Extractor.from_pretrained(options.model, device="cpu")
    extractor.save_pretrained(options.output, compact=options.compact)
