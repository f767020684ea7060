"""How the time and memory of prediction grow with many threads, a wide tree and a deep chain."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

from jsonargparse import auto_cli
from timing import default_device, describe, peak_gigabytes, report, seconds

from tcda_pyg import Conversation, Extractor, Utterance
from tcda_pyg.datasets import load_split


def tree(size: int, parent_of: Callable[[int], int]) -> Conversation:
    """Fill a tree with the sample's posts, each by a speaker of its own."""
    texts = cycle(post.text for item in load_split("sample", "train") for post in item.utterances)
    posts = (
        Utterance(str(n), str(parent_of(n)) if n else None, f"user {n}", next(texts))
        for n in range(size)
    )
    return Conversation("tree", tuple(posts))


SHAPES: dict[str, Callable[[int], Sequence[Conversation]]] = {
    "many threads": lambda size: [tree(10, lambda n: (n - 1) // 2)] * (size // 10),
    "one wide tree": lambda size: [tree(size, lambda n: 0)],
    "one deep chain": lambda size: [tree(size, lambda n: n - 1)],
}


def main(model: str = "en", posts: int = 2_000, largest: int = 10_000) -> None:
    """Time each shape at two sizes, and then read one large tree.

    Args:
        model: The model.
        posts: The larger size of each shape. The smaller is a tenth of it.
        largest: The posts of the tree whose peak memory is measured.
    """
    extractor = Extractor.from_pretrained(model)
    extractor.predict(tree(50, lambda n: n // 2))
    print(describe(default_device()))
    for name, shape in SHAPES.items():
        small, large = (seconds(partial(extractor.predict, shape(n))) for n in (posts // 10, posts))
        label = f"{name}: {posts:,} posts ({large:.0f} s) / {posts // 10:,}"
        report(label, large / small, "at most 12")
    taken = seconds(partial(extractor.predict, tree(largest, lambda n: (n - 1) // 3)))
    report(f"peak GB, to a tree of {largest:,} posts ({taken:.0f} s)", peak_gigabytes(), "under 3")


if __name__ == "__main__":
    auto_cli(main)
