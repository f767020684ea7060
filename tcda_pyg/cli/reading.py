"""The flags with which a command reads exports."""

from pathlib import Path

from jsonargparse import Namespace

from tcda_pyg.cli.options import Parser
from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.documents import separate_posts
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.formats.read import read_documents

_COLUMNS = ("id", "parent", "speaker", "text", "conversation")


def add_inputs(parser: Parser) -> None:
    """Add ``FILE...``, as ``options.files``, and every flag that says how to read them."""
    parser.add_argument("files", nargs="+", type=str, help="Files or folders, read as one export.")
    parser.add_argument("--encoding", type=str, default="utf-8", help="The files' text encoding.")
    for role in _COLUMNS:
        parser.add_argument(f"--{role}_column", help=f"The name of the {role} column.")
    parser.add_argument("--about", help="The product under discussion, where posts may not say.")
    parser.add_switch("--separate_posts", "Read each post alone, as for unrelated reviews.")
    parser.add_switch("--skip_faulty", "Warn of a faulty conversation or row, and go on.")


def read_inputs(options: Namespace) -> list[Conversation] | list[Sentence]:
    columns = {role: name for role in _COLUMNS if (name := options.get(f"{role}_column"))}
    documents: list = []
    for file in options.files:
        documents += read_documents(
            file, encoding=options.encoding, columns=columns, skip_faulty=options.skip_faulty
        )
    if options.separate_posts:
        return [post for document in documents for post in separate_posts(document)]
    return documents


def name_inputs(options: Namespace) -> str:
    """Return a short name for the inputs, as for a page's title."""
    first, *others = (Path(file).resolve().name for file in options.files)
    return f"{first} and {len(others)} more" if others else first


def refuse_overwriting(options: Namespace, output: Path) -> None:
    if any(output.resolve() == Path(file).resolve() for file in options.files):
        raise InputError(f"--output {output} would replace the input; name another file")
