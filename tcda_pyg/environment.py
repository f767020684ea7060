"""Defaults for the libraries' environment variables. The commands set them; an import does not."""

import os

_DEFAULTS = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    # Huge pages spare large CPU tensors most of their page faults.
    "THP_MEM_ALLOC_ENABLE": "1",
    # Packed batches seldom repeat a shape, and the default caches fill a gigabyte with old kernels.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
    "LRU_CACHE_CAPACITY": "64",
}


def set_default_environment() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
