"""Keeps a file that its user has edited from being replaced by a new run's output."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tcda_pyg.core.console import console
from tcda_pyg.core.errors import InputError
from tcda_pyg.datasets.download import cache_folder


@contextmanager
def keeping_corrections(output: Path) -> Iterator[None]:
    """Around the writing of ``output``, copy an earlier one aside unless it is as we wrote it.

    A deleted finding leaves no trace in the file, so the cache remembers each output's checksum.
    """
    kept = None
    earlier = _receipt(output) if output.is_file() and output.stat().st_size else None
    if earlier and not earlier.exists():
        names = (output.with_stem(f"{output.stem}.kept-{number}") for number in count(1))
        kept = next(name for name in names if not name.exists())
        try:
            shutil.copy2(output, kept)
        except OSError as error:
            kept.unlink(missing_ok=True)
            raise InputError(f"cannot copy {output} to {kept}: {error.strerror}") from None
    try:
        yield
    finally:
        receipt = _receipt(output) if output.is_file() else None
        if kept and receipt == earlier:
            kept.unlink()
        elif kept:
            console.print(f"The earlier {output} may hold corrections, and is kept as {kept}.")
    # Without a receipt, the next run only keeps a copy that it need not.
    with suppress(OSError):
        if receipt:
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()


def _receipt(file: Path) -> Path:
    try:
        with file.open("rb") as stream:
            return cache_folder() / "outputs" / hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
