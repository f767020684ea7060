"""Counts wrong and missed merges, and wrong themes, on the model-labelled names in names.yaml."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import yaml

from tcda_pyg.analysis.aspects import OTHER, choose_themes, group_aspects
from tcda_pyg.analysis.products import group_products
from tcda_pyg.core.words import spelling_key
from tcda_pyg.encoders.phrases import PhraseEmbedder


def pairs(groups: Iterable[list[str]]) -> set[tuple[str, str]]:
    """Return the pairs that count as one, apart from those that differ only in case or spacing."""
    return {pair for own in groups for pair in combinations(sorted(set(map(spelling_key, own))), 2)}


def show_merges(kind: str, found: list[list[str]], right: list[list[str]]) -> None:
    made, due = pairs(found), pairs(right)
    print(
        f"{kind}: {sum(map(len, found))} spellings, {len(due)} pairs to merge; "
        f"{len(made & due)} merged, {len(due - made)} missed, {len(made - due)} merged wrongly",
        *sorted(made - due),
    )


def main() -> None:
    labels = yaml.load(Path(__file__).with_suffix(".yaml").read_text("utf-8"), yaml.BaseLoader)
    mentions = defaultdict(list)
    for number, names in enumerate(labels["threads"]):
        for name in names:
            mentions[name].append(number)
    show_merges("products", group_products(mentions), labels["same products"])
    aspects = Counter(name for own in labels["same aspects"] for name in own)
    show_merges("aspects", group_aspects(aspects), labels["same aspects"])

    right = {aspect: theme for theme, own in labels["themes"].items() for aspect in own}
    for method, embed in (("known words", None), ("with the embedder", PhraseEmbedder())):
        found = choose_themes(Counter(list(right)), embed, {})
        outcomes = Counter(
            "right" if theme == right[aspect] else "left in Other" if theme == OTHER else "wrong"
            for aspect, theme in found.items()
        )
        print(f"themes of {len(right)} aspects, {method}: {dict(outcomes)}")


if __name__ == "__main__":
    main()
