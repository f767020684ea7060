import pytest
from hypothesis import given
from transformers import BertTokenizer, XLMRobertaTokenizer

from tcda_pyg import InputError, InputWarning
from tcda_pyg.core.words import split_tokens, split_words
from tcda_pyg.encoders.loading import load_tokenizer
from tcda_pyg.graphs.syntax import check_parser, dependency_arcs
from tcda_pyg.graphs.tokens import Tokenizer
from tests.strategies import texts
from tests.tiny import save_encoder


@pytest.fixture(scope="module", params=["bert", "roberta"])
def tokenizer(request, tmp_path_factory):
    return Tokenizer(load_tokenizer(save_encoder(tmp_path_factory.mktemp("e"), request.param)))


def ids(tokenizer, text):
    return [token.id for token in tokenizer(text, split_words(text))]


@pytest.mark.parametrize("split", [split_words, split_tokens])
@given(text=texts)
def test_words_hold_all_of_the_text_but_its_spaces(split, text):
    words = "".join(text[start:end] for start, end in split(text))
    assert "".join(words.split()) == "".join(text.split())


@given(text=texts)
def test_every_word_has_a_piece_and_none_is_a_marker(tokenizer, text):
    tokens = tokenizer(text, split_words(text))
    assert [(token.start, token.end) for token in tokens if token.first] == split_words(text)
    assert not {token.id for token in tokens} & {tokenizer.start_id, tokenizer.end_id}


@pytest.mark.parametrize(
    ("typed", "split"),
    [("I can’t, it's bad!", "I ca n't , it 's bad !"), ("这手机10u", "这 手 机 10 u")],
)
def test_typed_and_pre_split_text_give_the_same_pieces(tokenizer, typed, split):
    assert ids(tokenizer, typed) == ids(tokenizer, split)


@pytest.mark.parametrize("word", ["screen", "unheard", "7", "[SEP]", "<s>"])
def test_pieces_are_the_wrappers_whatever_it_was_last_asked(tokenizer, word):
    pretrained = tokenizer.pretrained
    expected = pretrained.encode(f" {word}", add_special_tokens=False, split_special_tokens=True)
    pretrained("so", padding="max_length", truncation=True, max_length=4)
    assert Tokenizer(pretrained).pieces(word) == expected


@pytest.mark.parametrize("text", ["这手机很好, iPhone 也好", "这 手 机 很 好 , iPhone 也 好"])
def test_chinese_words_are_those_of_running_text_however_it_is_spaced(text):
    words = ["这", "手机", "很好", ",", "iPhone", "也", "好"]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", "▁iPhone", *words, *"手机很"]
    pretrained = XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    tokens = Tokenizer(pretrained, chinese_words=True)(text, split_words(text))
    assert [text[token.start : token.end].replace(" ", "") for token in tokens] == words
    assert [pieces[token.id].lstrip("▁") for token in tokens] == words


@given(text=texts)
def test_chinese_words_hold_all_of_the_text_once(tokenizer, text):
    text = f"手机{text}，好"
    tokens = Tokenizer(tokenizer.pretrained, chinese_words=True)(text, split_words(text))
    held = "".join(text[token.start : token.end] for token in tokens if token.first)
    assert "".join(held.split()) == "".join(text.split())


def test_half_an_emoji_is_read(tokenizer):
    assert ids(tokenizer, "\ud83d") == ids(tokenizer, "?")


def test_a_cased_tokenizer_without_capitals_still_knows_the_word():
    vocabulary = {x: i for i, x in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "iphone"])}
    assert ids(Tokenizer(BertTokenizer(vocabulary, do_lower_case=False)), "iPhone") == [4]


def test_a_high_unknown_rate_is_reported(tokenizer):
    with pytest.warns(InputWarning, match="50% of the text is unknown"):
        tokenizer.warn_of_unknowns(50, 100)


def test_a_missing_parser_gives_the_install_command():
    with pytest.raises(InputError, match="python -m spacy download xx_absent"):
        check_parser("xx_absent")


@pytest.mark.parametrize(
    ("parser", "text", "arc", "root"),
    [
        ("en_core_web_sm", "The screen looks great.", (1, 0), 2),
        ("zh_core_web_sm", "我 喜欢 手机", (1, 3), 1),
    ],
)
def test_a_parse_is_a_tree_over_the_tokens(parser, text, arc, root):
    pytest.importorskip(parser, reason=f"spaCy's {parser} is not installed")
    tokens = Tokenizer()(text, split_words(text))
    arcs, roots = dependency_arcs(parser, text, tokens)
    assert (roots, arc in arcs, len(arcs)) == ([root], True, len(tokens) - 1)
