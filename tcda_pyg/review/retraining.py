"""Starts, follows and cancels the retraining process, and takes in what it makes."""

import multiprocessing
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Literal

from tcda_pyg.analysis.provenance import Provenance, write_provenance
from tcda_pyg.core.conversation import Conversation, Review
from tcda_pyg.core.corrections import corrected_posts, overwrite_posts, texts_of
from tcda_pyg.core.errors import InputError
from tcda_pyg.review.holdout import ADVISED_THREADS, FEWEST_THREADS
from tcda_pyg.review.labels import Labels
from tcda_pyg.review.outcome import Outcome
from tcda_pyg.review.threads import Thread, threads_of
from tcda_pyg.review.worker import Job, work


@dataclass
class Status:
    state: Literal["idle", "running", "finished", "cancelled", "failed"] = "idle"
    stage: str = ""
    share: float | None = None
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    outcome: Outcome | None = None


class Retraining:
    """Call its methods while holding ``lock``, which also guards the labels.

    Attributes:
        on_screen: The thread last shown, whose findings must not change under the reader's eyes.
    """

    def __init__(self, job: Job, labels: Labels, lock: threading.Lock) -> None:
        job.clear_scratch()
        self.job, self._labels, self._lock = job, labels, lock
        self.status = Status(outcome=Outcome.read(job.model))
        self.on_screen: Thread | None = None
        self._process: BaseProcess | None = None

    def view(self) -> dict[str, Any]:
        view = asdict(self.status)
        if outcome := self.status.outcome:
            del view["outcome"]["seen"]
            view["outcome"]["better"] = outcome.better
        limits = {"fewest": FEWEST_THREADS, "advised": ADVISED_THREADS}
        return view | limits | {"model": str(self.job.model)}

    def start(self) -> None:
        if self._process:
            raise InputError("a retraining is running already")
        if self.job.model.exists() and not Outcome.read(self.job.model):
            raise InputError(f"the new model would replace {self.job.model}; move that elsewhere")
        context = multiprocessing.get_context("spawn")
        own_end, other_end = context.Pipe()
        process = context.Process(target=work, args=(self.job, other_end), daemon=True)
        process.start()
        other_end.close()
        self._process, self.status = process, Status("running", "Starting")
        threading.Thread(target=self._follow, args=(process, own_end), daemon=True).start()

    def cancel(self) -> None:
        self._end("cancelled")

    def _end(
        self, state: Literal["finished", "cancelled", "failed"], error: str | None = None
    ) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._process, self.status.state, self.status.error = None, state, error
            self.job.clear_scratch()

    def _follow(self, process: BaseProcess, worker: Connection) -> None:
        with worker, suppress(EOFError, OSError):
            while True:
                kind, value = worker.recv()
                with self._lock:
                    if self._process is not process:
                        return
                    try:
                        self._take(kind, value, worker)
                    except (InputError, OSError) as error:
                        self._end("failed", str(error))
        process.join()
        with self._lock:
            if self._process is process and process.exitcode == 0:
                self._end("finished")
            elif self._process is process:
                cause = "it may have run out of memory, or the terminal says more"
                self._end("failed", f"training ended with status {process.exitcode}; {cause}")

    def _take(self, kind: str, value: Any, worker: Connection) -> None:
        if kind == "progress":
            self.status.stage, self.status.share = value
        elif kind == "note" and value not in self.status.notes:
            self.status.notes.append(value)
        elif kind == "error":
            self._end("failed", value)
        elif kind == "outcome":
            if value.better:
                self.job.adopt_candidate()
            self.status.outcome = value
            worker.send("adopted" if value.better else "discarded")
        elif kind == "found":
            self._take_findings(value)
        elif kind == "cards":
            write_provenance(Provenance(value), self._labels.path)

    def _take_findings(self, found: Mapping[int, Conversation]) -> None:
        """Use the new model's findings in the threads that nobody has touched."""
        self._labels.refresh()
        changed = {}
        for place, own in enumerate(self._labels.conversations):
            fresh = found.get(place)
            if not fresh or texts_of(fresh) != texts_of(own):
                continue
            kept = corrected_posts(own)
            kept.update(
                post for thread in threads_of(own) if thread.started for post in thread.posts
            )
            if self.on_screen and self.on_screen.conversation.id == own.id:
                kept.update(self.on_screen.posts)
            review = fresh.review or Review()
            changed[place] = overwrite_posts(own, own.index.keys() - kept, fresh.quadruples, review)
        self._labels.save(changed)
