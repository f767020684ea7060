"""Prediction from raw text to quadruples, beside the bare encoder's forward pass."""

from jsonargparse import auto_cli
from raw_text import as_typed
from timing import default_device, describe, mean_seconds, report
from yardstick import Yardstick

from tcda_pyg import Extractor
from tcda_pyg.datasets import load_split
from tcda_pyg.encoders.precision import Precision
from tcda_pyg.tasks.storage import find_model, read_record

BATCH, ROUND = 2, 10


def main(model: str = "zh", data: str = "diaasq-zh", precision: Precision = "auto") -> None:
    """Time prediction on the validation dialogues, ten at a time.

    Args:
        model: The model. The yardstick is its encoder.
        data: The benchmark or folder.
        precision: The model's precision. The yardstick runs in fp32.
    """
    extractor = Extractor.from_pretrained(model, precision=precision)
    yardstick = Yardstick(read_record(find_model(model))["model"]["encoder"], default_device())
    dialogues = [as_typed(item) for item in load_split(data, "valid")]
    padded = {
        start: yardstick.pad_threads(dialogues[start : start + BATCH])
        for start in range(0, len(dialogues), BATCH)
    }
    contenders = {
        "yardstick": lambda n: [yardstick.forward(padded[i]) for i in range(n, n + ROUND, BATCH)],
        "predict": lambda n: extractor.predict(dialogues[n : n + ROUND]),
    }
    times = mean_seconds(contenders, range(0, len(dialogues) - ROUND + 1, ROUND))
    print(describe(default_device()))
    label = f"predict ({ROUND / times['predict']:.1f} dialogues/s) / yardstick"
    report(label, times["predict"] / times["yardstick"], "at most 0.30 with bf16")


if __name__ == "__main__":
    auto_cli(main)
