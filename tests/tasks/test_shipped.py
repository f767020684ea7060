import pytest

from tcda_pyg import Extractor
from tcda_pyg.datasets import load_split
from tcda_pyg.tasks.storage import find_model, read_record

pytestmark = pytest.mark.parametrize("language", ["en", "zh"])


def test_a_shipped_model_is_small_and_pins_its_encoder(language):
    folder = find_model(language)
    record = read_record(folder)
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 20_000_000
    assert record["model"]["revision"]
    assert record["about"]["data"] == f"diaasq-{language}"


@pytest.mark.usefixtures("benchmarks")
def test_a_shipped_model_still_finds_quadruples(language):
    dialogues = load_split(f"diaasq-{language}", "valid")[:8]
    assert Extractor.from_pretrained(language).evaluate(dialogues)["micro"]["f1"] > 0.3
