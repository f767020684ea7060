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


def test_a_few_words_in_another_script_do_not_decide():
    english = [
        "I have had this phone for a week now and the battery is still great",
        "The camera is much better than on my old one, even at night",
        "Would you buy it again at that price?",
    ]
    malayalam, chinese = "ഈ ഫോണിന്റെ ക്യാമറ വളരെ നല്ലതാണ് ബ്രോ", "这个手机的电池不行"
    threads = [[*english, malayalam], [*english, chinese], [english[0], *[malayalam] * 4]]
    assert languages_of(list(map(Conversation.from_turns, threads))) == ["en", "en", "ml"]
