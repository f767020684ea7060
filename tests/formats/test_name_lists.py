import pytest

from tcda_pyg import InputError
from tcda_pyg.formats.name_lists import read_name_lists


@pytest.mark.parametrize(
    "text", ["Nova 5, N5, the nova\n", "\ufeffNova 5;N5;the nova;\r\n\r\n", "Nova 5，N5，the nova"]
)
def test_an_alias_file(tmp_path, text):
    (tmp_path / "aliases.csv").write_text(text, encoding="utf-8")
    assert read_name_lists(tmp_path / "aliases.csv") == dict.fromkeys(
        ["Nova 5", "N5", "the nova"], "Nova 5"
    )


def test_a_spelling_cannot_stand_for_two_names(tmp_path):
    (tmp_path / "aliases.csv").write_text("Nova 5, it\nOrbit, it\n")
    with pytest.raises(InputError, match="line 2: 'it' already stands for 'Nova 5'"):
        read_name_lists(tmp_path / "aliases.csv")
