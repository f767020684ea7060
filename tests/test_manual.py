"""Runs the manual's Python and commands, with tiny models and data under the real names."""

import json
import re
import shlex
import shutil
from itertools import chain
from pathlib import Path

import pytest
import yaml

from tcda_pyg import read_conversations, write_results
from tcda_pyg.core import shipped
from tcda_pyg.datasets.catalog import BENCHMARKS
from tcda_pyg.tasks import storage
from tcda_pyg.training import recipe, run
from tests.tiny import SENTENCES, THREADS, TINY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("*/README.md")), *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ASPECT_FILES = {
    ".seg": "The $T$ is clean\nstaff\n1\nThe $T$ is small\nscreen\n-1\n",
    ".xml": "<sentences><sentence><text>clean rooms</text>"
    '<aspectTerm term="rooms" from="6" to="11" polarity="positive"/></sentence></sentences>',
}


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def checkout(tmp_path, monkeypatch, encoder, thread_model, sentence_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TCDA_DATA", str(tmp_path / "datasets"))
    shutil.copy(ROOT / "docs/comments.csv", tmp_path)
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    for name, files in BENCHMARKS.items():
        for file in chain(*files.values()):
            path = Path("datasets", file.path)
            if "dmaste" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("The staff is clean####[([1], [3], 'POS')]\n")
            elif path.suffix in ASPECT_FILES:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(ASPECT_FILES[path.suffix])
            else:
                write_results(THREADS if "diaasq" in name else SENTENCES, path)

    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "shipped")
    shutil.copytree(sentence_model, shipped.FOLDER / "sentences")
    for language in ("en", "zh"):
        shutil.copytree(thread_model, shipped.FOLDER / language)
        # So low that this model finds something to train on in any text.
        record = storage.read_record(thread_model) | {"threshold": 0.0}
        (shipped.FOLDER / language / storage.CONFIG).write_text(json.dumps(record))

    monkeypatch.setattr("tcda_pyg.encoders.phrases.ENGLISH", str(encoder))

    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)

    tiny = TINY | {"encoder": encoder, "revision": None, "parser": None, "epochs": 1}
    tiny["frozen_layers"] = 1  # Adversarial recipes push a frozen layer's output.
    resolve = run.resolve_config
    monkeypatch.setattr(run, "resolve_config", lambda name, given: resolve(name, given | tiny))
    monkeypatch.setattr(
        "tcda_pyg.tasks.quadruples.grid._TOKENIZERS", {"en": encoder, "zh": encoder}
    )


@pytest.mark.filterwarnings("ignore::tcda_pyg.InputWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=name_of)
def test_the_code_runs(page, checkout, tcda):
    namespace = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), namespace)
        elif language == "json":
            Path("example.jsonl").write_text(json.dumps(json.loads(code)))
            assert read_conversations("example.jsonl")[0].quadruples
        elif language == "yaml":
            Path("example.yaml").write_text(code)
            assert (
                yaml.safe_load(code)["epochs"] == recipe.read_recipe("example.yaml", "en")["epochs"]
            )
        for line in code.replace("\\\n", "").splitlines() if language == "bash" else ():
            if match := re.match(r"(?:\S*tcda|torchrun .* -m tcda_pyg) (.*)", line):
                outcome = tcda(*shlex.split(match[1], comments=True))
                assert outcome.status == 0, f"{line}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
