import os
from pathlib import Path

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_settings, given_settings


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--recipes", type=str, nargs="+", default=["default"], help="Names or files."
    )
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[0, 1, 2], help="The seeds of each."
    )
    parser.add_argument(
        "--output", required=True, help="The folder of the runs and the table. Runs in it resume."
    )
    add_settings(parser, skip={"seed"})


def run(options: Namespace) -> None:
    from tcda_pyg.training.experiment import run_experiment

    table = run_experiment(
        Path(options.output), options.recipes, options.seeds, given_settings(options)
    )
    if os.environ.get("RANK", "0") == "0":
        print(table, end="")
