import pytest

from tcda_pyg.core.quotations import quoted_ranges


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        (
            "> It is slow\n>\n> and hot\n\nNot mine.\n>so dim",
            ["> It is slow\n>\n> and hot", ">so dim"],
        ),
        ("> 5G is poor\nIt is not.", ["> 5G is poor"]),
        ("&gt;电池很差\n不对", ["&gt;电池很差"]),
        (
            "[QUOTE=bo][quote]bad[/quote] so[/QUOTE] No.",
            ["[QUOTE=bo][quote]bad[/quote] so[/QUOTE]"],
        ),
        ("No: <blockquote>bad</blockquote>", ["<blockquote>bad</blockquote>"]),
        ("RT @ana: so slow\nand hot", ["RT @ana: so slow\nand hot"]),
        ("同意//@小安:续航很差", ["//@小安:续航很差"]),
    ],
)
def test_quotations_are_found(text, quoted):
    assert [text[start:end] for start, end in quoted_ranges(text)] == quoted


@pytest.mark.parametrize(
    "text",
    [
        "Nova > Orbit",
        ">5 hours of battery is great",
        ">$900 is too much",
        ">= 8 GB is fine",
        ">_< so slow",
        "> _ < so slow",
        ">:( so slow",
        ">!the ending is awful!<",
        ">>12345 it is slow",
        "[quote] never closed, and slow",
    ],
)
def test_other_uses_of_the_signs_are_no_quotation(text):
    assert quoted_ranges(text) == []
