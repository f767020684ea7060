"""How much Retrain in `tcda review` gains from a few labelled threads, and how long it takes."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from jsonargparse import auto_cli

from tcda_pyg import Conversation, Extractor
from tcda_pyg.core.conversation import Review
from tcda_pyg.environment import set_default_environment
from tcda_pyg.formats.read import read_labelled
from tcda_pyg.review.threads import Thread, threads_of


def finished_threads(conversations: list[Conversation]) -> Iterator[list[Thread]]:
    """Yield each conversation's threads, as the page would cut it."""
    for item in conversations:
        yield threads_of(replace(item, review=Review(frozenset(item.index))))


def main(
    file: str,
    model: str = "en",
    threads: int = 30,
    seeds: tuple[int, ...] = (0, 1, 2),
    recipe: str = "review",
) -> None:
    """Print, for each seed, the lenient F1 on the conversations that Retrain was not given.

    "in use" is the gain that a user gets, which is none where Retrain keeps the old model. The
    seconds are Retrain's, without the start of its process and the reading of other threads.

    Args:
        file: Labelled conversations.
        model: The model to start from.
        threads: The number of threads to give Retrain, which holds some of them out itself.
        seeds: Each draws other threads, and seeds the training.
        recipe: A recipe's name or file.
    """
    set_default_environment()
    from tcda_pyg.review.adaptation import adapt

    conversations, old = (
        list(finished_threads(read_labelled(file))),
        Extractor.from_pretrained(model),
    )
    print("seed  scored  before   after    gain  held out: before   after  in use  seconds    MB")
    gains = []
    for seed in seeds:
        rest, given = random.Random(seed).sample(conversations, len(conversations)), []
        while rest and len(given) < threads:
            given += rest.pop()[: threads - len(given)]
        if not rest:
            raise SystemExit(f"{file} leaves nothing to score after {threads} threads")
        gold = [own[0].conversation for own in rest]
        with TemporaryDirectory() as folder:
            start = time.monotonic()
            outcome = adapt(given, model, Path(folder), recipe=recipe, seed=seed)
            seconds = time.monotonic() - start
            size = sum(file.stat().st_size for file in Path(folder).iterdir())
            new = Extractor.from_pretrained(folder)
        before, after = (100 * own.evaluate(gold)["lenient"]["f1"] for own in (old, new))
        gains.append((after - before, after - before if outcome.better else 0.0))
        print(
            f"{seed:>4}{len(gold):>8}{before:>8.1f}{after:>8.1f}{gains[-1][0]:>+8.1f}"
            f"{100 * outcome.before['f1']:>18.1f}{100 * outcome.after['f1']:>8.1f}"
            f"{gains[-1][1]:>+8.1f}{seconds:>9.0f}{size / 1e6:>6.1f}",
            flush=True,
        )
    trained, in_use = map(mean, zip(*gains, strict=True))
    print(f"mean gain {trained:+.1f}, and {in_use:+.1f} in use")


if __name__ == "__main__":
    auto_cli(main)
