import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcda_pyg.core.quotations import quoted_ranges
from tcda_pyg.formats.markup import decode


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>It&#39;s <b>dim</b></p>\n<p>1 &lt; 2<br>so</p>", "It's dim\n\n1 < 2\nso"),
        ("Q&amp;A at ?a=1&copy=2", "Q&A at ?a=1&copy=2"),
        ('好<span class="url-icon"><img alt="[赞]" src="x.png"></span>', "好[赞]"),
        ("Great<br/>not <sarcasm> <![x", "Great\nnot <sarcasm> <![x"),
        ("[b]Dim[/b], see [URL=x.org]this[/URL] [i] a<b", "Dim, see this [i] a<b"),
        ("a typed <b>tag</b> [SEP] <3", "a typed <b>tag</b> [SEP] <3"),
        ("<b>It&#39;s</b> dim", "It's dim"),
        (" [removed] ", ""),
        ("Slow<br>if a<b and c>d, or x<y", "Slow\nif a<b and c>d, or x<y"),
        ("[h1]Pros[/h1][list][*]fast[*][strike]cheap[/strike][/list]", "Pros\n\nfast\ncheap"),
        ("[table][tr][td]a[/td][td]b[/td][/tr][/table]", "a b "),
    ],
)
def test_markup_is_decoded(markup, text):
    assert decode(markup) == text


@pytest.mark.parametrize(
    "markup",
    [
        "<blockquote>\n<p>slow<br>and hot</p>\n</blockquote>\n<p>Not mine.</p>",
        '<aside class="quote"><blockquote>slow\nand hot</blockquote></aside>Not mine.',
        '[QUOTE="bo, post: 12"][quote]slow[/quote]and hot\n[/QUOTE]Not mine.',
        "&gt; slow\n&gt; and hot\n\nNot mine.",
    ],
)
def test_every_kind_of_quotation_comes_out_alike(markup):
    text = decode(markup)
    ((start, end),) = quoted_ranges(text)
    assert (text[start:end], text[end:].strip()) == ("> slow\n> and hot", "Not mine.")


@given(st.lists(st.sampled_from(["<p>", "</p>", "<br>", "[quote]", "[/quote]", "\n", " ", "word"])))
def test_no_word_is_lost(parts):
    assert decode("".join(parts)).count("word") == parts.count("word")
