"""Times opening and filtering the report in Chromium, on invented findings."""

import argparse
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tcda_pyg import Conversation, Quadruple, Span, Utterance
from tcda_pyg.viz import write_report

ASPECTS = ["battery", "camera", "screen", "price", "signal", "sound", "weight", "app", "support"]
OPINIONS = {"superb": "positive", "dreadful": "negative", "about average": "neutral"}
FILLER = "I have had it since the spring and use it daily, on the train and at my desk. " * 2
FILTERS = [
    ("sentiment", "negative"), ("score", "0.5"), ("q", "train"), ("from", "2025-03-01"),
    ("topic", "theme=Battery"), ("product", "Nova 1"),
]  # fmt: skip
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
APPLY = f"""async ([name, value]) => {{
  const field = document.querySelector("form").elements[name], start = performance.now();
  field.value = value;
  field.dispatchEvent(new Event("input", {{bubbles: true}}));
  await {PAINTED};
  return (performance.now() - start) / 1000;
}}"""


def conversations(findings: int) -> Iterator[Conversation]:
    """Yield threads of 20 posts, of which every other has a finding."""
    draw = random.Random(0)
    for number in range(findings // 10):
        posts, found = [], []
        for place in range(20):
            product = f"Nova {int(2000 ** draw.random())}"
            aspect = draw.choice([*ASPECTS, f"part {draw.randrange(3000)}"])
            opinion = draw.choice(list(OPINIONS))
            text = f"{FILLER}The {product} has a {aspect} that is {opinion}."
            day = f"2025-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
            meta = {"date": day, "rating": draw.randint(1, 5), "likes": draw.randrange(500)}
            parent = str(draw.randrange(place)) if place else None
            posts.append(
                Utterance(str(place), parent, f"user{draw.randrange(findings)}", text, meta)
            )
            if place % 2:
                spans = (
                    Span(str(place), text.index(words), text.index(words) + len(words), words)
                    for words in (product, aspect, opinion)
                )
                found.append(Quadruple(*spans, OPINIONS[opinion], draw.uniform(0.3, 1)))
        yield Conversation(str(number), posts, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=50_000)
    count = parser.parse_args().findings
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, documents = Path(folder, "report.html"), list(conversations(count))
        start = time.perf_counter()
        write_report(documents, path)
        size, taken = path.stat().st_size / 1e6, time.perf_counter() - start
        print(f"{count:,} findings in {2 * count:,} posts: {size:.0f} MB, written in {taken:.1f} s")

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        openings = []
        for _ in range(3):
            page = browser.new_page()
            page.goto(path.as_uri())
            openings.append(page.evaluate(f"{PAINTED}.then(() => performance.now() / 1000)"))
        print(f"opening, median of 3: {median(openings):.2f} s   target: under 2")
        for view in ("Overview", "Trends", "Quotes", "Threads", "Names", "Compare"):
            page.locator("nav").get_by_text(view).click()
            slowest = max(
                page.evaluate(APPLY, [name, own])
                for name, value in FILTERS
                for own in (value, "0" if name == "score" else "")
            )
            print(f"slowest filter in {view}: {slowest:.2f} s   target: under 0.3")


if __name__ == "__main__":
    main()
