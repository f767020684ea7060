"""Downloads a benchmark file once, and checks it."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from tcda_pyg.core.atomic import replacing
from tcda_pyg.core.console import console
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
    import pooch

    remedy = f"try again, or save it as {path} yourself"
    download = pooch.HTTPDownloader(progressbar=console.is_terminal, timeout=60)
    try:
        with replacing(path) as partial:
            download(remote.url, partial, None)
            # Files are pinned by their git blob id, which is no checksum that pooch knows.
            if blob_id(partial.read_bytes()) != remote.blob_id:
                raise InputError(f"{remote.url} arrived incomplete or changed; {remedy}")
    except OSError as error:
        raise InputError(f"cannot download {remote.url} ({error}); {remedy}") from None
    return path
