import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_model
from tcda_pyg.cli.reading import add_inputs, name_inputs, read_inputs, refuse_overwriting
from tcda_pyg.core.console import console
from tcda_pyg.core.documents import as_conversation
from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.formats.journal import Journal
from tcda_pyg.formats.write import unfinished_path, write_results
from tcda_pyg.viz.findings import read_aliases
from tcda_pyg.viz.terminal import print_findings

_SUFFIXES = (".jsonl", ".csv", ".html", ".json")


def add_arguments(parser: Parser) -> None:
    add_inputs(parser)
    add_model(parser)
    parser.add_argument(
        "--output", help=f"A file ending in {', '.join(_SUFFIXES)}; by default a table."
    )
    parser.add_switch("--resume", "Go on where the same command was interrupted.")
    parser.add_switch("--partial", "Add tuples that lack a target or an aspect.")
    parser.add_argument(
        "--aliases", help="For the report: lines of a name and its other spellings."
    )
    parser.add_argument(
        "--batch_tokens", type=int, default=1024, help="The tokens to read at once."
    )


def run(options: Namespace) -> None:
    output = _checked_output(options)
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise InputError(f"--threshold must lie between 0 and 1, not {options.threshold}")
    aliases = read_aliases(Path(options.aliases), options.encoding) if options.aliases else {}
    documents = read_inputs(options)
    journal = Journal(output, _job(options, documents)) if output else None
    if journal and journal.exists() != options.resume:
        warn(
            f"no unfinished run lies beside {output}, so this starts from the beginning"
            if options.resume
            else f"this replaces the unfinished run in {journal.found}; to go on with it instead, "
            "press Ctrl-C now and add --resume"
        )

    from tcda_pyg.cli.extraction import Extraction

    extraction = Extraction(
        options,
        documents,
        partial=options.partial,
        everything=bool(output and output.suffix.lower() == ".json"),
        journal=journal,
    )
    results = list(extraction)
    if not extraction.is_main_process:
        return
    summary = f"{extraction.findings} findings in {extraction.done} of {extraction.total} documents"
    if not (output and journal):
        print_findings(results)
        console.print(f"{summary} read")
    elif extraction.interrupted:
        place = unfinished_path(output) if output.exists() else output
        if place != journal.found:
            _write(results, place, extraction.total, aliases, options)
        console.print(f"{summary} read, written to {place}; --resume goes on")
    else:
        _write(results, output, extraction.total, aliases, options)
        if options.resume:
            unfinished_path(output).unlink(missing_ok=True)
        journal.remove()
        console.print(f"{summary} read, written to {output}")
    if extraction.interrupted:
        raise KeyboardInterrupt


def _checked_output(options: Namespace) -> Path | None:
    if not options.output:
        if options.resume:
            raise InputError("--resume needs the --output of the run that was interrupted")
        return None
    output = Path(options.output)
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"--output {output} must end in one of {', '.join(_SUFFIXES)}")
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    for path in (output, unfinished_path(output), unfinished_path(output, ".jsonl")):
        refuse_overwriting(options, path)
    return output


def _job(options: Namespace, documents: Sequence[Any]) -> str:
    """Return a checksum of all that decides the findings."""
    settings = [options[name] for name in ("model", "threshold", "partial", "max_candidates")]
    weights = sorted(Path(options.model).glob("model*.safetensors")) if options.model else []
    digest = hashlib.sha256(ascii([settings, [file.stat().st_mtime for file in weights]]).encode())
    for document in map(as_conversation, documents):
        posts = [(u.id, u.parent, u.speaker, u.text) for u in document.utterances]
        digest.update(ascii([document.id, posts]).encode())
    return digest.hexdigest()


def _write(
    results: list[Any], path: Path, total: int, aliases: dict[str, str], options: Namespace
) -> None:
    from tcda_pyg.cli.corrections import keeping_corrections
    from tcda_pyg.viz.report import write_report

    if path.suffix.lower() == ".html":
        write_report(results, path, title=f"Findings in {name_inputs(options)}", aliases=aliases)
    else:
        with keeping_corrections(path):
            write_results(results, path)
