import json
from collections import Counter

import pytest
from torch_geometric.data import HeteroData

from tcda_pyg import InputError
from tcda_pyg.datasets.corpus import Corpus
from tcda_pyg.training.mixing import Mixture


def test_each_epoch_reads_its_share_and_goes_on_where_the_last_stopped():
    weights = {"whole": 1, "third": 1 / 3, "twice": 2}
    corpora = [
        (Corpus(k, w), [HeteroData(name=(k, n)) for n in range(6)]) for k, w in weights.items()
    ]
    mixture = Mixture(corpora, seed=0)
    epochs = [[graph.name for graph in mixture.epoch(number)] for number in range(3)]
    assert all(
        Counter(k for k, _ in own) == {"whole": 6, "third": 2, "twice": 12} for own in epochs
    )
    assert sorted(n for own in epochs for k, n in own if k == "third") == list(range(6))
    assert sorted(graph.name for graph in mixture.read_in(2)) == sorted({*epochs[0], *epochs[1]})


def test_a_span_model_grows_into_one_that_chooses_on_several_corpora(
    tcda, tmp_path, thread_model, thread_data
):
    reviews = tmp_path / "reviews.txt"
    reviews.write_text("The staff is clean####[([1], [3], 'POS')]\n")
    corpora = json.dumps([{"data": str(reviews), "unlabelled": ["targets"], "convention": 1}])
    options = "train", "--init", thread_model, "--data", thread_data, "--corpora", corpora
    options += "--epochs", 1, "--output", tmp_path / "run", "--json"
    assert tcda(*options).refused("--scheme choices")
    scores = tcda(*options, "--scheme", "choices").json
    assert scores["target"]["f1"] == 1
    assert tcda("train", "--output", tmp_path / "run", "--resume", "--json").json == scores


@pytest.mark.parametrize(
    "entry",
    [
        {},
        {"data": "a", "weight": 0},
        {"data": "a", "wieght": 1},
        {"data": "a", "convention": 8},
        {"data": "a", "unlabelled": ["names"]},
        {"data": "a", "unlabelled": "targets"},
    ],
)
def test_a_faulty_corpus_is_named(entry):
    with pytest.raises(InputError, match="--corpora"):
        Corpus.from_entry(entry)
