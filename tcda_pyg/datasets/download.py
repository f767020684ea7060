"""Downloads a benchmark file once, and checks it."""

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from platformdirs import user_cache_path, user_data_path
from rich.progress import DownloadColumn

from tcda_pyg.core.atomic import replacing
from tcda_pyg.core.console import progress_bar
from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.datasets.catalog import RemoteFile


def data_folder() -> Path:
    """Return ``TCDA_DATA``, or ``datasets/`` in a checkout, or else the user's data folder."""
    if named := os.environ.get("TCDA_DATA"):
        return Path(named)
    checkout = Path(__file__).parents[2]
    if (checkout / "train.py").is_file() and (checkout / "datasets").is_dir():
        return checkout / "datasets"
    return user_data_path("tcda-pyg")


def cache_folder() -> Path:
    return Path(os.environ.get("TCDA_CACHE") or user_cache_path("tcda-pyg"))


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def fetch(remote: RemoteFile) -> Path:
    path = data_folder() / remote.path
    if path.is_file():
        if blob_id(path.read_bytes()) != remote.blob_id:
            warn(f"{path} differs from the published file, and is used as it is")
        return path
    remedy = f"try again, or save it as {path} yourself"
    try:
        content = _download(remote)
        if blob_id(content) != remote.blob_id:
            raise InputError(f"{remote.url} arrived incomplete or changed; {remedy}")
        with replacing(path) as partial:
            partial.write_bytes(content)
    except (OSError, HTTPException) as error:
        raise InputError(f"cannot download {remote.url} ({error}); {remedy}") from None
    return path


def _download(remote: RemoteFile) -> bytes:
    with urlopen(remote.url, timeout=60) as response, progress_bar(DownloadColumn()) as bar:
        task = bar.add_task(remote.path, total=response.length)
        chunks = []
        while chunk := response.read(1 << 16):
            chunks.append(chunk)
            bar.advance(task, len(chunk))
    return b"".join(chunks)
