import html
import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from tcda_pyg import InputError
from tcda_pyg.viz import render_thread, write_report
from tcda_pyg.viz.findings import read_aliases
from tests.tiny import SENTENCES, THREADS, thread

MARKUP = '<img src=x onerror="document.title=1"></script>'
OTHER = thread(
    MARKUP,
    [(-1, MARKUP, f"nova5 Battery Life poor {MARKUP}"), (0, "b", "N5 case is ok")],
    [("nova5", "Battery Life", "poor", "negative"), ("N5", MARKUP, "ok", "neutral")],
)
LOW = replace(OTHER, quadruples=tuple(replace(item, score=0.3) for item in OTHER.quadruples))
PROBE = """
const rows = () => all(".group:not([hidden]) .total, details:not([hidden]) > .row").map(
  (row) => all(".name, .count", row).map((cell) => cell.textContent).join(" "));
const threads = () => all(".thread:not([hidden])").length;
const under = (name, value) => {
  form.reset();
  form.elements[name].value = value;
  form.dispatchEvent(new Event("input"));
  return [document.getElementById("shown").textContent, threads()];
};
const seen = {
  rows: rows(), title: document.title, images: all("img").length,
  posts: all(".post p").map((post) => post.textContent),
  evidence: all(".evidence a").map((a) => document.querySelector(a.hash).textContent),
  target: under("product", "2"), sentiment: under("sentiment", "negative"),
  score: under("score", "0.5"),
};
document.body.textContent = `RESULT${JSON.stringify(seen)}RESULT`;
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """What the report holds in a browser, and how it answers its filters."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not installed")
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report([THREADS[0], LOW, THREADS[2]], path, title=MARKUP, aliases={"n5": "Nova 5"})
    content = path.read_text(encoding="utf-8")
    path.write_text(content.replace("</body>", f"<script>{PROBE}</script>"), encoding="utf-8")
    flags = "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking"
    command = [
        browser,
        *flags.split(),
        f"--user-data-dir={path.parent}",
        "--dump-dom",
        path.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("RESULT(.*)RESULT", dom)[1]))


def test_the_summary_groups_spellings_and_counts_sentiments(page):
    assert page["rows"][:2] == ["Nova 5 1 2 1", "battery life 1 1 0"]
    assert page["rows"][-2:] == ["Orbit X 1 0 0", "(no aspect) 1 0 0"]


def test_the_evidence_leads_to_its_post(page):
    assert "Its battery life is really superb." in page["evidence"][0]


def test_the_filters_hide_findings_and_threads(page):
    assert (page["target"], page["sentiment"], page["score"]) == (["1", 1], ["2", 2], ["3", 1])


def test_markup_stays_text(page):
    assert (page["title"], page["images"]) == (MARKUP, 0)
    assert page["posts"] == [u.text for c in (THREADS[0], LOW, THREADS[2]) for u in c.utterances]


def test_the_report_needs_no_other_file(tmp_path):
    write_report(SENTENCES, tmp_path / "report.html")
    content = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Target and holder" in content
    assert not re.search(r'src=|href="[^#]|url\(|@import', content)


def test_a_notebook_shows_a_thread():
    shown = render_thread(OTHER)._repr_html_()
    assert re.search(r'<mark class="negative"[^>]*>poor</mark>', shown)
    assert "<img" not in shown


@pytest.mark.parametrize("text", ["Nova 5, N5, the nova\n", "\ufeffNova 5;N5;the nova;\r\n\r\n"])
def test_an_alias_file(tmp_path, text):
    (tmp_path / "aliases.csv").write_text(text, encoding="utf-8")
    assert read_aliases(tmp_path / "aliases.csv") == dict.fromkeys(
        ["nova5", "n5", "thenova"], "Nova 5"
    )


def test_a_spelling_cannot_stand_for_two_names(tmp_path):
    (tmp_path / "aliases.csv").write_text("Nova 5, it\nOrbit, it\n")
    with pytest.raises(InputError, match="line 2: 'it' already stands for 'Nova 5'"):
        read_aliases(tmp_path / "aliases.csv")
