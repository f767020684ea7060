"""Invented threads with dates, ratings and scores, whose counts the tests know."""

from dataclasses import replace

from tests.tiny import thread


def discussion(name, posts, labels, **fields):
    """Build a thread of (parent, speaker, text, meta), whose labels end in their scores."""
    bare = thread(name, [post[:3] for post in posts], [label[:4] for label in labels])
    return replace(
        bare,
        utterances=[replace(u, meta=p[3]) for u, p in zip(bare.utterances, posts, strict=True)],
        quadruples=[replace(q, score=s[4]) for q, s in zip(bare.quadruples, labels, strict=True)],
        **fields,
    )


def on(day, rating):
    return {"date": f"2026-{day}", "rating": rating}


MARKET = [
    discussion(
        "nova",
        [
            (-1, "ana", "Thinking of the Nova 5. 🙂 I love it.", on("01-05", "5")),
            (0, "bo", "Its battery is poor. The batteries also swell.", on("01-06", "1")),
            (1, "cy", "Yes, battery life is dreadful.", on("02-10", 1.0)),
            (0, "dee", "The cameras are superb.", on("03-20", "5")),
            (0, None, "The camera is much better than on the Orbit X.", on("03-21", "4")),
        ],
        [
            ("Nova 5", None, "love", "positive", 0.9),
            ("Nova 5", "battery", "poor", "negative", 0.4951),
            ("Nova 5", "batteries", "swell", "negative", 0.35),
            ("Nova 5", "battery life", "dreadful", "negative", 0.95),
            ("Nova 5", "cameras", "superb", "positive", 0.8),
            ("Nova 5", "camera", "much better than", "positive", 0.7),
            ("Orbit X", "camera", "much better than", "negative", 0.6),
        ],
    ),
    discussion(
        "orbit",
        [
            (-1, "bo", "My orbit x has a bright screen and a fair price.", on("03-22", "4")),
            (0, None, "The signal is weak, the sound tinny, the shipping slow.", {}),
            (0, "eve", "Just meh.", {}),
        ],
        [
            ("orbit x", "screen", "bright", "positive", None),
            ("orbit x", "price", "fair", "neutral", None),
            ("orbit x", "signal", "weak", "negative", 0.6),
            ("orbit x", "sound", "tinny", "negative", 0.6),
            ("orbit x", "shipping", "slow", "negative", 0.6),
            (None, None, "meh", "neutral", 0.5),
        ],
    ),
]
