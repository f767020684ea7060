"""Tells which spellings name one product. A wrong merge is worse than a missed one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import regex

from tcda_pyg.core.words import spelling_key

# For each spelling, the number of the conversation of each of its findings.
Mentions = Mapping[str, Sequence[int]]

_BRANDS = {
    "苹果": "apple", "三星": "samsung", "华为": "huawei", "小米": "xiaomi", "红米": "redmi",
    "荣耀": "honor", "一加": "oneplus", "魅族": "meizu", "真我": "realme", "索尼": "sony",
    "谷歌": "google", "微软": "microsoft", "联想": "lenovo", "华硕": "asus", "戴尔": "dell",
    "罗技": "logitech", "戴森": "dyson", "大疆": "dji", "佳能": "canon", "尼康": "nikon",
    "任天堂": "nintendo", "特斯拉": "tesla", "比亚迪": "byd", "宝马": "bmw", "丰田": "toyota",
    "本田": "honda", "福特": "ford", "安卓": "android",
}  # fmt: skip
_BRAND = regex.compile("|".join(_BRANDS))
_SAME_WORDS = [
    (regex.compile(pattern), meaning)
    for pattern, meaning in [
        (r"^(?:the|my|your|this|that) (?=\w)|['’]s$", ""),
        (r"^(?:samsung )?galaxy (?=\w)", "samsung "),
        (r"^(?:xiaomi )?(?:mi|米) ?(?=\d)", "xiaomi "),
        (r"^apple (?=\d)", "iphone "),
        (r"\+", " plus "),
        (r"(?<=\d) ?u$", " ultra"),
        (r"(?<=\d) ?pm$", " pro max"),
    ]
]
# "iphone12" is two words and "s23" one, so that "23" is not taken for the end of the latter.
_WORD = regex.compile(r"\p{Han}+|[\p{L}--\p{Han}]{3,}+(?=\d)|(?:[\w--\p{Han}]|\.(?=\d))+", regex.V1)
# "10s" and "XS" are models of their own.
_PLURAL = regex.compile(r"(?<=^\p{L}{3,})s$")
_VARIANT = regex.compile(r"(?:pro|max|plus|ultra|mini|air|lite|se|fe|xl|neo|series|系列)+")
_NOT_A_MAKER = regex.compile(r"\d|\b(?:and|or|vs|of|for|than|new|super|和|与)\b")
_CLEAR_MAJORITY = 0.8


def group_products(mentions: Mentions) -> list[list[str]]:
    """Return the sets of spellings that name one product, each with the name to show first.

    A name joins a longer one only by gaining words in front, as "S23" joins "Galaxy S23". So the
    model's number and whatever follows it are the same throughout a set.
    """
    words = {spelling: _words(spelling) for spelling in mentions}
    keys = {spelling: "".join(own) for spelling, own in words.items()}
    singulars: dict[str, str] = {}
    plurals: dict[str, str] = {}
    for spelling in sorted(words, key=lambda own: len(keys[own])):
        singular = "".join(_PLURAL.sub("", word) for word in words[spelling])
        plurals.setdefault(keys[spelling], singulars.setdefault(singular, keys[spelling]))
    keys = {spelling: plurals[key] for spelling, key in keys.items()}
    seen: defaultdict[str, list[int]] = defaultdict(list)
    for spelling in words:
        seen[keys[spelling]] += mentions[spelling]

    longer: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for spelling, own in words.items():
        for cut in range(1, len(own)):
            if not _NOT_A_MAKER.search(front := " ".join(own[:cut])):
                longer["".join(own[cut:])][keys[spelling]] = front

    homes: dict[str, str] = {}
    for key in sorted(seen, key=len, reverse=True):
        options = {homes[other]: front for other, front in longer[key].items() if other in homes}
        homes[key] = _full_name(key, options, seen) or key
        if homes[key] != key:
            seen[homes[key]] += seen[key]

    groups = defaultdict(list)
    for spelling, key in keys.items():
        groups[homes[key]].append(spelling)
    return [_fullest_first(group, keys, mentions) for group in groups.values()]


def _words(spelling: str) -> list[str]:
    text = " ".join(unicodedata.normalize("NFKC", spelling).casefold().split())
    text = " ".join(_BRAND.sub(lambda match: f" {_BRANDS[match[0]]} ", text).split())
    for pattern, meaning in _SAME_WORDS:
        text = pattern.sub(meaning, text)
    return _WORD.findall(text) or [spelling_key(spelling)]


def _full_name(key: str, options: Mapping[str, str], seen: Mentions) -> str | None:
    """Choose among the longer names that end in ``key``, each given with its words in front."""
    if not options or key in _BRANDS.values() or _VARIANT.fullmatch(key):
        return None
    # "Shiny Galaxy S23" is no rival of "Galaxy S23".
    options = {
        name: front
        for name, front in options.items()
        if not any(name[cut:] in options for cut in range(1, len(name)))
    }
    own = set(seen[key])
    beside = [name for name in options if 2 * len(own.intersection(seen[name])) > len(own)]
    if beside:
        return beside[0] if len(beside) == 1 else None
    # "12 Pro" could be anyone's, while "S23" and "iPhone" hardly are.
    best = max(options, key=lambda name: len(seen[name]))
    distinctive = key[0].isalpha() and (
        regex.search(r"\d", key) or options[best] in _BRANDS.values()
    )
    share = len(seen[best]) / sum(len(seen[name]) for name in options)
    return best if distinctive and share >= _CLEAR_MAJORITY else None


def _fullest_first(group: list[str], keys: Mapping[str, str], mentions: Mentions) -> list[str]:
    """Prefer the fullest name that is in common use, in its commonest spelling with capitals."""
    uses: Counter[str] = Counter()
    for spelling in group:
        uses[keys[spelling]] += len(mentions[spelling])
    common = max(uses.values()) / 4

    def merit(spelling: str) -> tuple[bool, int, bool, int, int]:
        key, count = keys[spelling], len(mentions[spelling])
        return uses[key] >= common, len(key), not spelling.islower(), count, -len(spelling)

    return sorted(group, key=merit, reverse=True)
