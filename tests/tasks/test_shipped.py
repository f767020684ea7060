import pytest

from tcda_pyg import Extractor
from tcda_pyg.datasets import load_split
from tcda_pyg.tasks.storage import find_model, read_record
from tcda_pyg.training.recipe import read_recipe

pytestmark = pytest.mark.parametrize("language", ["en", "zh"])


def test_a_shipped_model_is_small_and_pins_its_encoder(language):
    folder = find_model(language)
    record = read_record(folder)
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 20_000_000
    assert record["model"]["revision"]
    assert f"diaasq-{language}" in record["about"]["data"]
    assert (
        f"| {100 * record['about']['scores']['lenient']['f1']:.1f} |"
        in (folder / "README.md").read_text()
    )
    assert read_recipe(str(folder / "recipe.yaml"), language)["scheme"] == record["model"]["scheme"]


def test_a_shipped_model_finds_opinions_on_the_whole_and_beyond_phones(language):
    title, post, expected = {
        "en": ("Bosch dishwasher", "I love mine. The racks are flimsy though.", "racks"),
        "zh": ("博世洗碗机", "用了两年，非常满意。就是噪音太大。", "噪音"),
    }[language]
    [found] = Extractor.from_pretrained(language).predict([title, post], partial=True)
    assert [(q.aspect and q.aspect.text, q.sentiment) for q in found.quadruples] == [
        (None, "positive"),
        (expected, "negative"),
    ]
    assert all(q.target.utterance == "1" for q in found.quadruples)


@pytest.mark.usefixtures("benchmarks")
def test_a_shipped_model_still_finds_quadruples(language):
    dialogues = load_split(f"diaasq-{language}", "valid")[:8]
    assert Extractor.from_pretrained(language).evaluate(dialogues)["micro"]["f1"] > 0.3
