"""What the package raises and warns of when the cause lies outside the code."""

import warnings


class InputError(ValueError):
    """A mistake in a file, a setting or an argument. The message names the place and the remedy."""


class TrainingError(RuntimeError):
    """A run cannot go on. Its last good checkpoint is kept."""


class InputWarning(UserWarning):
    """Something in the input was repaired, skipped or out of the model's reach."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)
