import pytest

from tests.review.desk import FINDINGS, serving
from tests.viz.conftest import browser as browser


@pytest.fixture
def desk(tmp_path):
    with serving(tmp_path / "posts.labels.jsonl", FINDINGS) as running:
        yield running


@pytest.fixture(scope="session")
def quick_recipe(tmp_path_factory):
    """Retrain's recipe, at the rates that the tiny encoder needs."""
    path = tmp_path_factory.mktemp("recipe") / "quick.yaml"
    path.write_text("base: review\nepochs: 6\nlr: 5.0e-3\nencoder_lr: 3.0e-3\nwarmup_steps: 2\n")
    return str(path)
