"""What the package raises and warns of when the cause lies outside the code."""

import warnings
from typing import Any, get_args


class InputError(ValueError):
    """A mistake in a file, a setting or an argument. The message names the place and the remedy."""


class TrainingError(RuntimeError):
    """A run cannot go on. Its last good checkpoint is kept."""


class InputWarning(UserWarning):
    """Something in the input was repaired, skipped or out of the model's reach."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def check_choice(name: str, value: object, literal: Any) -> None:
    """Refuse a value that the ``Literal`` type does not list."""
    if value not in (choices := get_args(literal)):
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch raises a plain RuntimeError.
    told = isinstance(error, RuntimeError) and any(
        words in str(error) for words in ("allocate", "out of memory")
    )
    return told or isinstance(error, MemoryError)


def first_cause(error: BaseException) -> str:
    """Describe, in one line, the error that a chain of errors began with."""
    while error.__cause__ is not None:
        error = error.__cause__
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
