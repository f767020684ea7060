from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser, add_file, add_model, named_columns
from tcda_pyg.core.console import console, progress_bar
from tcda_pyg.core.documents import as_sentences, count_findings, separate_posts
from tcda_pyg.core.errors import InputError
from tcda_pyg.formats.read import read_documents
from tcda_pyg.formats.write import write_results
from tcda_pyg.viz.findings import read_aliases
from tcda_pyg.viz.terminal import print_findings

_SUFFIXES = (".jsonl", ".csv", ".html", ".json")


def add_arguments(parser: Parser) -> None:
    add_file(parser, columns=True)
    add_model(parser)
    parser.add_argument(
        "--output", help=f"A file ending in {', '.join(_SUFFIXES)}; by default a table."
    )
    parser.add_switch("--partial", "Add tuples that lack a target or an aspect.")
    parser.add_switch("--separate_posts", "Read each post alone, as for unrelated reviews.")
    parser.add_switch("--skip_faulty", "Warn of a faulty conversation or row, and go on.")
    parser.add_argument(
        "--aliases", help="For the report: lines of a name and its other spellings."
    )
    parser.add_argument(
        "--batch_tokens", type=int, default=1024, help="The tokens to read at once."
    )


def run(options: Namespace) -> None:
    source, output = Path(options.file), Path(options.output or "")
    suffix = output.suffix.lower()
    if options.output and suffix not in _SUFFIXES:
        raise InputError(f"--output {output} must end in one of {', '.join(_SUFFIXES)}")
    if options.output and output.resolve() == source.resolve():
        raise InputError(f"--output {output} would replace the input; name another file")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise InputError(f"--threshold must lie between 0 and 1, not {options.threshold}")
    aliases = read_aliases(Path(options.aliases), options.encoding) if options.aliases else {}
    documents: Sequence[Any] = read_documents(
        source,
        encoding=options.encoding,
        columns=named_columns(options),
        skip_faulty=options.skip_faulty,
    )
    if options.separate_posts:
        documents = [post for document in documents for post in separate_posts(document)]

    from accelerate import PartialState

    from tcda_pyg.cli.loading import load_extractor
    from tcda_pyg.cli.processes import across_processes
    from tcda_pyg.viz.report import write_report

    extractor = load_extractor(options, documents)
    if extractor.reads_sentences:
        documents = [sentence for document in documents for sentence in as_sentences(document)]
    annotate = partial(
        extractor.stream,
        threshold=options.threshold,
        partial=options.partial,
        everything=suffix == ".json",
        batch_tokens=options.batch_tokens,
    )
    found = across_processes(documents, annotate)
    if not PartialState().is_main_process:
        for _ in found:
            pass
        return

    results = _Interruptible(found, len(documents))
    if not options.output:
        print_findings(list(results))
    elif suffix == ".html":
        write_report(results, output, title=f"Findings in {source.name}", aliases=aliases)
    else:
        write_results(results, output)
    place = f", written to {output}" if options.output else ""
    console.print(
        f"{results.findings} findings in {results.done} of {len(documents)} documents read{place}"
    )
    if results.done < len(documents):
        raise KeyboardInterrupt


class _Interruptible:
    """Shows progress, and ends early at Ctrl-C so that every format keeps what was found."""

    def __init__(self, results: Iterable[Any], total: int) -> None:
        self.results, self.total = results, total
        self.done = self.findings = 0

    def __iter__(self) -> Iterator[Any]:
        with progress_bar() as bar:
            try:
                for item in bar.track(self.results, self.total, description="Reading"):
                    self.done += 1
                    self.findings += count_findings(item)
                    yield item
            except KeyboardInterrupt:
                return
