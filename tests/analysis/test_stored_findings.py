from pathlib import Path

from tcda_pyg.analysis import Grouping, ModelCard, read_grouping
from tcda_pyg.analysis.provenance import Provenance, read_provenance

STORED = Path(__file__).parents[1] / "stored"


def test_a_grouping_of_version_1_opens():
    assert read_grouping(STORED / "native-v1.groups.yaml") == Grouping(
        {"Nova 5": "Nova 5", "N5": "Nova 5"},
        {"battery": "battery", "电池": "battery"},
        {"battery": "Power"},
    )


def test_a_source_of_version_1_opens():
    card = ModelCard("en", 0.7, 0.6, True, "70 threads", 0.3, 0.1)
    assert read_provenance(STORED / "native-v1.jsonl") == Provenance((card,), 3, False, "abc")
