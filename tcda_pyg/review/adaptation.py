"""Trains a model on finished threads, and compares it with the one in use."""

from collections.abc import Callable, Sequence, Set
from pathlib import Path
from typing import Any

from tcda_pyg.core.conversation import Conversation
from tcda_pyg.core.errors import InputError
from tcda_pyg.extractor import Extractor
from tcda_pyg.formats.write import write_results
from tcda_pyg.metrics.lenient import score_leniently
from tcda_pyg.review.holdout import divide, documents_of, post_key, unseen_findings
from tcda_pyg.review.outcome import FILE, Outcome
from tcda_pyg.review.threads import Thread
from tcda_pyg.tasks.model import Model
from tcda_pyg.tasks.storage import (
    CONFIG,
    WEIGHTS,
    describe_model,
    find_model,
    load_model,
    trainable_weights,
)
from tcda_pyg.training.processes import Processes
from tcda_pyg.training.run import train

MOST_BYTES = 25_000_000
# Is told the stage, and the share of it that is done where that is known.
Reporter = Callable[[str, float | None], object]


def adapt(
    threads: Sequence[Thread],
    base: str,
    output: Path,
    *,
    rival: str | None = None,
    recipe: str = "review",
    seed: int = 0,
    device: Any = "auto",
    precision: Any = "auto",
    report: Reporter = lambda stage, share: None,
) -> Outcome:
    """Train on from ``base`` into the new folder ``output``, whether or not that does better.

    Args:
        threads: The finished threads, of which some are held out.
        rival: The model to beat, if that is not ``base``.
    """
    earlier = [Outcome.read(find_model(name)) for name in (base, rival or base)]
    inherited, known = ({*outcome.seen} if outcome else set() for outcome in earlier)
    division = divide(threads, inherited | known, seed)
    learned, held_out = map(documents_of, division)
    seen = inherited | {post_key(own, post) for own in learned for post in own.index}
    excluded = seen | known

    def load(name: str | Path) -> Model:
        model = load_model(find_model(name))
        model.network.to(Processes.start(device).device)
        return model

    def score(model: Model, name: str | Path) -> dict[str, float]:
        return lenient_score(Extractor(model, find_model(name), precision), held_out, excluded)

    report("Testing the model in use", None)
    model = load(base)
    _check_trainable(model, base)
    before = score(load(rival) if rival else model, rival or base)
    del model

    report("Preparing the threads", None)
    write_results(learned, output / "train.jsonl")
    train(
        output,
        recipe,
        init=base,
        data=output / "train.jsonl",
        validate=False,
        compact=True,
        seed=seed,
        device=device,
        precision=precision,
        on_step=lambda step, steps: report("Training", step / steps),
    )

    report("Testing the new model", None)
    model = load(output)
    after = score(model, output)
    labels = sum(len(unseen_findings(item, excluded).quadruples) for item in held_out)
    sizes = len(division.train), len(division.held_out)
    outcome = Outcome(base, before, after, *sizes, labels, sorted(seen))
    outcome.write(output)
    # The model may be shared, so the posts do not stay with it.
    for file in list(output.iterdir()):
        if file.name not in (CONFIG, WEIGHTS, FILE):
            file.unlink()
    about = {
        "data": f"{outcome.trained_on} corrected threads, on top of {Path(base).name}",
        "validation": f"{outcome.held_out} corrected threads that were held out",
        "scores": {"lenient": after},
    }
    describe_model(model, output, about, compact=True)
    return outcome


def lenient_score(
    extractor: Extractor, gold: Sequence[Conversation], seen: Set[str] = frozenset()
) -> dict[str, float]:
    """Return the lenient score of ``Extractor.evaluate``, over the posts that were not seen."""
    found = extractor.predict(gold, partial=True)
    labels, findings = ([unseen_findings(item, seen) for item in own] for own in (gold, found))
    return dict(score_leniently(labels, findings)["lenient"])


def _check_trainable(model: Model, name: str) -> None:
    if model.task.document is not Conversation:
        raise InputError(f"{name} reads {model.task.reads}; name a --model of conversations")
    size = 2 * sum(weight.numel() for weight in trainable_weights(model).values())
    if size > MOST_BYTES:
        raise InputError(
            f"a retrained copy of {name} would take {size / 1e6:.0f} MB, and Retrain writes at "
            f"most {MOST_BYTES / 1e6:.0f}; use `tcda train --init {name} --data LABELS` instead"
        )
