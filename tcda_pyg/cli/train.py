import os
from itertools import count, takewhile
from pathlib import Path

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_settings, given_settings, show_scores
from tcda_pyg.core.console import console
from tcda_pyg.core.errors import InputError
from tcda_pyg.training.recipe import recipe_names


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--recipe",
        help=f"A YAML file, or one of: {', '.join(recipe_names())}. The flags below override it.",
    )
    parser.add_argument("--output", help="The run's folder; by default a new one in runs/.")
    parser.add_switch("--resume", "Go on with the run in --output, or with the latest in runs/.")
    parser.add_switch("--overwrite", "Replace the run in --output.")
    parser.add_switch("--json", "Print the validation scores as JSON.")
    add_settings(parser)


def run(options: Namespace) -> None:
    from tcda_pyg.training.run import train
    from tcda_pyg.training.run_folder import RunFolder

    settings = given_settings(options)
    if not options.output and int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise InputError("several processes must agree on a folder; name it with --output")
    output = Path(
        options.output or _numbered_folder(options.recipe, settings.get("data"), options.resume)
    )
    try:
        best = train(
            output, options.recipe, resume=options.resume, overwrite=options.overwrite, **settings
        )
    except KeyboardInterrupt:
        if RunFolder(output).started:
            console.print(f"To go on: tcda train --output {output} --resume")
        raise
    if os.environ.get("RANK", "0") != "0":
        return
    if not (best["scores"] or options.json):
        console.print(f"The model is in {output}.")
        return
    console.print(f"The best model, of epoch {best['epoch']}, is in {output}. On validation data:")
    show_scores(best["scores"], options)
    if not options.json:
        _demonstrate(output)


def _numbered_folder(recipe: str | None, data: str | None, resume: bool) -> Path:
    name = "-".join(Path(part).stem for part in (recipe, data) if part) or "demo"
    taken = list(takewhile(Path.exists, (Path("runs", f"{name}-{n}") for n in count(1))))
    return taken[-1] if resume and taken else Path("runs", f"{name}-{len(taken) + 1}")


def _demonstrate(output: Path) -> None:
    """After a run on the sample, show what it finds in a thread from the sample's test split."""
    from tcda_pyg.core.trees import depths
    from tcda_pyg.datasets.splits import load_split
    from tcda_pyg.extractor import Extractor
    from tcda_pyg.training.run_folder import RunFolder
    from tcda_pyg.viz.terminal import print_findings

    if RunFolder(output).read_settings().run.data.name != "sample":
        return
    thread = load_split("sample", "test")[0]
    print("\nA thread that the model has not seen:\n")
    for post, depth in zip(thread.utterances, depths(thread.parents), strict=True):
        print(f"{'  ' * (depth + 1)}{post.speaker}: {post.text}")
    print()
    [found] = Extractor.from_pretrained(output).predict(thread)
    if found.quadruples:
        print_findings([found])
    else:
        print("The model finds nothing in it yet; train it for more --epochs.")
