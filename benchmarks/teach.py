"""Lets a model label open text, as training data for a smaller model or for itself.

The text is other posts of the files that the labels in datasets/labels point into.
"""

import json
import random
from typing import Literal

from jsonargparse import auto_cli
from restore_texts import DATASETS, source_records, text_at

from tcda_pyg import Conversation, Extractor, Utterance, write_results
from tcda_pyg.environment import set_default_environment

# A file of labels, its name for a source, a post's place in a record, and how many posts to take.
SOURCES = {
    "en": [
        ("open-en-comments", "wnut17-youtube", [], 1500),
        ("open-en-comments", "se-hardwarerecs", [], 900),
        ("open-en", "dmaste-electronics", [], 400),
        ("open-en", "dmaste-home", [], 400),
    ],
    "zh": [
        ("open-zh-reviews", "cote-baidu", ["s"], 1000),
        ("open-zh", "dianping", ["s"], 300),
        ("open-zh", "mafengwo", ["s"], 200),
    ],
}
# Shorter posts seldom judge anything, and longer ones are slow to read.
CHARACTERS = {"en": range(50, 600), "zh": range(20, 200)}


def open_posts(language: str) -> list[Conversation]:
    threads = []
    for labels, name, place, count in SOURCES[language]:
        stored = json.loads((DATASETS / "labels" / f"{labels}.json").read_text(encoding="utf-8"))
        source = stored["sources"][name]
        rows = [row for row, record in enumerate(source_records(source)) if record]
        every = (text_at(source, [[row, *place]]) for row in rows)
        texts = sorted({text for text in every if len(text) in CHARACTERS[language]})
        for number, text in enumerate(random.Random(0).sample(texts, count)):
            threads.append(Conversation(f"{name}-{number}", (Utterance("1", None, None, text),)))
    return threads


def main(language: Literal["en", "zh"] = "en", model: str | None = None) -> None:
    """Write datasets/restored/taught-LANGUAGE.jsonl.

    Args:
        language: The language of the text.
        model: The teacher; by default the shipped model for the language.
    """
    set_default_environment()
    teacher = Extractor.from_pretrained(model or language)
    taught = teacher.predict(open_posts(language), partial=True)
    write_results(taught, DATASETS / "restored" / f"taught-{language}.jsonl")
    print(f"{len(taught)} posts, {sum(len(item.quadruples) for item in taught)} findings")


if __name__ == "__main__":
    auto_cli(main)
