"""The settings of all models together, and which of them a given model has."""

from collections.abc import Iterable, Mapping
from typing import Any

from tcda_pyg.core.errors import InputError, warn
from tcda_pyg.core.settings import flag_of
from tcda_pyg.tasks.config import ModelConfig
from tcda_pyg.tasks.registry import ARCHITECTURES, model_config

MODEL_SETTINGS = {
    flag_of(item): item for architecture in ARCHITECTURES for item in architecture.config.settings()
}


def check_known(names: Iterable[str]) -> None:
    if unknown := sorted(set(names) - MODEL_SETTINGS.keys()):
        raise InputError(f"{unknown[0]!r} is no setting of a model")


def warn_of_idle(config: ModelConfig, chosen: Mapping[str, Any]) -> None:
    """Warn of the chosen settings that have no effect on this model."""
    idle = MODEL_SETTINGS.keys() - config.flat().keys() | config.idle()
    # Null switches a thing off, and then no effect is what was asked for.
    if flags := [f"--{name}" for name in chosen if name in idle and chosen[name] is not None]:
        warn(f"{', '.join(flags)}: without effect on this model, of --scheme {config.scheme}")


def checked_model_config(settings: Mapping[str, Any]) -> ModelConfig:
    check_known(settings)
    config = model_config(settings)
    warn_of_idle(config, settings)
    return config
