from tcda_pyg import Conversation
from tcda_pyg.core.languages import languages_of, other_languages

TEXTS = {
    "Its battery is terrible.": "en",
    "lol": "en",
    "iPhone 13 Pro Max 续航差": "zh",
    "Батарея у этого телефона просто ужасная, но экран хороший.": "ru",
    "Der Akku ist schlecht.": "de",
    "電池がすぐ切れる": "ja",
    "👍 https://example.org/das-ist-gut": "en",
}


def test_each_conversation_has_its_own_language():
    languages = languages_of([Conversation.from_turns([text]) for text in TEXTS])
    assert languages == list(TEXTS.values())
    assert "3 of 7 conversations" in other_languages(languages)
    assert other_languages(["en", "zh"]) is None
