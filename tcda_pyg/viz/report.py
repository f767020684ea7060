"""The HTML report, which is one file that needs no network."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from tcda_pyg.core.conversation import SENTIMENTS, Conversation
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.write import open_output
from tcda_pyg.viz.findings import group_by, lay_out


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("tcda_pyg.viz"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def write_report(
    results: Iterable[Conversation | Sentence],
    path: str | Path,
    *,
    title: str = "Findings",
    aliases: Mapping[str, str] | None = None,
) -> None:
    """Write a summary by target and aspect that leads to the evidence, and then every thread.

    Args:
        results: What ``Extractor.predict`` returned, or labelled documents.
        path: The file to write.
        title: The page's title.
        aliases: The name to show for other spellings of a target or an aspect. Spellings that
            differ only in case or spacing are grouped without it.
    """
    names = {spelling_key(name): name for name in (aliases or {}).values()}
    names |= {spelling_key(spelling): name for spelling, name in (aliases or {}).items()}
    with open_output(Path(path)) as stream:
        results = list(results)
        threads = lay_out(results)
        findings = [item for thread in threads for post in thread.posts for item in post.findings]
        summary = [
            (target, group_by(target.findings, "aspect", names))
            for target in group_by(findings, "target", names)
        ]
        page = _templates().get_template("report.html.jinja")
        stream.writelines(
            page.generate(
                title=title,
                threads=threads,
                findings=findings,
                summary=summary,
                sentiments=SENTIMENTS,
                second="holder" if results and isinstance(results[0], Sentence) else "aspect",
            )
        )


class _Html(str):
    def _repr_html_(self) -> str:
        return str(self)


def render_thread(document: Conversation | Sentence) -> str:
    """Return a thread with its spans marked, as HTML that a notebook displays."""
    template = _templates().get_template("notebook.html.jinja")
    return _Html(template.render(thread=lay_out([document])[0]))
