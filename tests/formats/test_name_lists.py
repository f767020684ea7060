import pytest

from tcda_pyg.core.errors import InputError, InputWarning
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


def read(tmp_path, text):
    (tmp_path / "names.csv").write_text(text, encoding="utf-8")
    return read_name_lists(tmp_path / "names.csv")


@pytest.mark.parametrize(
    "above",
    [
        "sep=,\nName,Alias 1,Alias 2\n",
        "Phones: spring,,\n\nTheme;Keywords\n",
        "名称，别名\n",
        "sep=;\n",
    ],
)
def test_headings_and_their_title_are_no_names(tmp_path, above):
    assert read(tmp_path, f"{above}Nova 5, N5\n") == {"Nova 5": "Nova 5", "N5": "Nova 5"}


def test_a_first_line_that_may_be_a_title_is_pointed_out(tmp_path):
    with pytest.warns(InputWarning, match="'Our themes: spring' is passed over"):
        assert list(read(tmp_path, "Our themes: spring\nPower, battery\n")) == ["Power", "battery"]
    with pytest.warns(InputWarning, match="line 1: 'Shipping' is read as a name"):
        assert "Shipping" in read(tmp_path, "Shipping\nPower, battery\n")


@pytest.mark.parametrize("text", ["product, item", "name, brand name", "Power\nCamera"])
def test_names_that_resemble_headings_stay(tmp_path, text):
    assert len(read(tmp_path, text)) == 2


def test_chinese_marks_can_be_mixed(tmp_path):
    assert read(tmp_path, '续航，电池、电量、"甲、乙"') == dict.fromkeys(
        ["续航", "电池", "电量", "甲、乙"], "续航"
    )
