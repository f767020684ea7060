"""Sentence models' SF1 and speed, decoding included, beside the bare encoder's forward pass."""

from pathlib import Path
from typing import Literal

from jsonargparse import auto_cli
from matplotlib.figure import Figure
from timing import default_device, describe, mean_seconds, report
from yardstick import Yardstick

from tcda_pyg import Extractor
from tcda_pyg.datasets import load_split
from tcda_pyg.encoders.precision import Precision
from tcda_pyg.tasks.storage import find_model, read_record

BATCH = 32


def main(
    models: list[str],
    data: str = "opener-en",
    split: Literal["valid", "test"] = "valid",
    precision: Precision = "auto",
    plot: Path | None = None,
) -> None:
    """Score and time each model.

    Args:
        models: The models, as in '[runs/bracket, runs/graph]'. The first one's encoder is the
            yardstick, on padded batches of 32 sentences in file order.
        data: The corpus or folder.
        split: Its split.
        precision: The models' precision. The yardstick runs in fp32.
        plot: Where to draw SF1 against tokens a second.
    """
    gold = load_split(data, split)
    tokens = sum(len(sentence.tokens) for sentence in gold)
    yardstick = Yardstick(read_record(find_model(models[0]))["model"]["encoder"], default_device())
    texts = [sentence.text for sentence in gold]
    batches = [
        yardstick.tokenizer(texts[start : start + BATCH], padding=True, return_tensors="pt")
        for start in range(0, len(texts), BATCH)
    ]
    extractors = {name: Extractor.from_pretrained(name, precision=precision) for name in models}
    contenders = {name: lambda _, own=own: own.predict(gold) for name, own in extractors.items()}
    contenders["yardstick"] = lambda _: [yardstick.forward(batch) for batch in batches]
    times = mean_seconds(contenders, range(4))

    print(describe(default_device()))
    ax = Figure(figsize=(6, 4), layout="constrained").subplots()
    for (name, extractor), marker in zip(extractors.items(), "os^vDP" * len(models), strict=False):
        sf1, speed = 100 * extractor.evaluate(gold)["sf1"]["f1"], tokens / times[name]
        label = f"{Path(name).name}: SF1 {sf1:.2f}, {speed:,.0f} tokens/s, / yardstick"
        report(label, times[name] / times["yardstick"], "at most 0.6")
        ax.scatter(speed, sf1, marker=marker, label=Path(name).name)
    ax.axvline(tokens / times["yardstick"], color="grey", linestyle=":", label="bare encoder")
    ax.set(xlabel="tokens a second", ylabel=f"SF1 on {data}, {split} split", xlim=0)
    ax.legend()
    if plot:
        ax.figure.savefig(plot, dpi=110)


if __name__ == "__main__":
    auto_cli(main)
