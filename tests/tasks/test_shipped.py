import pytest

from tcda_pyg import Extractor
from tcda_pyg.core.shipped import FOLDER, LANGUAGES
from tcda_pyg.datasets import load_split
from tcda_pyg.tasks.storage import find_model, read_record
from tcda_pyg.training.recipe import read_recipe

THREAD_MODELS = [*LANGUAGES, *(f"{language}-fast" for language in LANGUAGES)]


def test_the_shipped_models_together_are_small():
    assert 0 < sum(file.stat().st_size for file in FOLDER.glob("*/*")) < 100_000_000


@pytest.mark.parametrize("name", THREAD_MODELS)
def test_a_shipped_model_pins_its_encoder_and_agrees_with_its_card(name):
    folder = find_model(name)
    record, card = read_record(folder), (folder / "README.md").read_text()
    assert record["model"]["revision"]
    assert f"`written-{name[:2]}`" in card
    assert f"written-{name[:2]}" in record["about"]["data"]
    assert f"| {100 * record['about']['scores']['lenient']['f1']:.1f} |" in card
    recipe = read_recipe(str(folder / "recipe.yaml"), name[:2])
    shared = recipe.keys() & record["model"].keys()
    assert "scheme" in shared
    assert {key: recipe[key] for key in shared} == {key: record["model"][key] for key in shared}


@pytest.mark.parametrize("name", THREAD_MODELS)
def test_a_shipped_model_finds_opinions_on_the_whole_and_beyond_phones(name):
    title, post, expected = {
        "en": ("Bosch dishwasher", "I love mine. The racks are flimsy though.", "racks"),
        "zh": ("博世洗碗机", "用了两年，非常满意。就是噪音太大。", "噪音"),
    }[name[:2]]
    [found] = Extractor.from_pretrained(name).predict([title, post], partial=True)
    assert [(q.aspect and q.aspect.text, q.sentiment) for q in found.quadruples] == [
        (None, "positive"),
        (expected, "negative"),
    ]
    assert all(q.target.utterance == "1" for q in found.quadruples)


def test_the_sentence_model_follows_its_recipe_and_reads_several_languages():
    record, recipe = read_record(find_model("sentences")), read_recipe("open-sentences", "en")
    assert record["model"]["revision"]
    assert all(record["model"].get(key, value) == value for key, value in recipe.items())
    assert record["about"]["data"] == "multibooked-ca, multibooked-eu, dmaste"
    texts = ["The battery is terrible, but the screen is gorgeous.", "El desayuno es muy caro."]
    found = Extractor.from_pretrained("sentences").predict([*texts, "We came on Tuesday."])
    assert [[(x.target[-1].text, x.polarity) for x in own.opinions] for own in found] == [
        [("battery", "Negative"), ("screen", "Positive")],
        [("El desayuno", "Negative")],
        [],
    ]


@pytest.mark.usefixtures("benchmarks")
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shipped_model_still_finds_quadruples(language):
    dialogues = load_split(f"diaasq-{language}", "valid")[:8]
    assert Extractor.from_pretrained(language).evaluate(dialogues)["micro"]["f1"] > 0.3
