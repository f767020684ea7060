import runpy
from pathlib import Path

import pytest
from matplotlib.image import imread

GALLERY = Path(__file__).parents[1] / "graphs"


@pytest.mark.parametrize("name", sorted(path.stem for path in GALLERY.glob("*.png")))
def test_each_picture_is_made_by_its_script(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(GALLERY / f"{name}.py"))
    made, kept = (imread(folder / f"{name}.png") for folder in (tmp_path, GALLERY))
    assert made.shape == pytest.approx(kept.shape, rel=0.1)
    assert made.std() > 0


def test_the_dag_layer_follows_long_paths_where_local_layers_cannot():
    results = runpy.run_path(str(GALLERY / "reachability.py"))["results"]
    assert results["TCDAGConv"] > 0.9
    assert max(results["GATv2Conv"], results["RGCNConv"]) < 0.75


def test_attention_finds_the_parent_only_by_tree_positions():
    results = runpy.run_path(str(GALLERY / "tree_attention.py"))["results"]
    assert results["tree positions"] > 0.9
    assert results["sequence positions"] < 0.6
