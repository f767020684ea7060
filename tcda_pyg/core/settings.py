"""Small nested configs, and the flat settings that flags, recipes and stored files name."""

from collections.abc import Iterator, Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass
from typing import Any, Literal, Self, cast, get_origin

from tcda_pyg.core.errors import InputError, check_choice


def setting(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    least: float | None = None,
    below: float | None = None,
    fixed: bool = False,
) -> Any:
    """Declare a field of a config.

    Args:
        default: The value that a stored model without this setting has.
        help: What ``--help`` says.
        flag: Its name as a flag and as a recipe key, where that is not the field's name.
        least: The smallest value allowed.
        below: What the value must stay below.
        fixed: Whether it gives the trained weights their meaning, so that ``--init`` keeps it.
    """
    about = {"help": help, "flag": flag, "least": least, "below": below, "fixed": fixed}
    return field(default=default, metadata=about)


def flag_of(item: Field[Any]) -> str:
    return item.metadata["flag"] or item.name


@dataclass(frozen=True, kw_only=True)
class Config:
    """A frozen dataclass whose fields are settings, or further configs."""

    def __post_init__(self) -> None:
        for item in fields(self):
            if not is_dataclass(item.type):
                _check(item, getattr(self, item.name))

    @classmethod
    def settings(cls) -> Iterator[Field[Any]]:
        for item in fields(cls):
            yield from cast(Config, item.type).settings() if is_dataclass(item.type) else [item]

    @classmethod
    def from_flat(cls, values: Mapping[str, Any]) -> Self:
        """Build the config from those of the values that are its settings."""
        own = {}
        for item in fields(cls):
            if is_dataclass(item.type):
                own[item.name] = cast(Config, item.type).from_flat(values)
            elif flag_of(item) in values:
                own[item.name] = values[flag_of(item)]
        return cls(**own)

    def flat(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for item in fields(self):
            value = getattr(self, item.name)
            values |= value.flat() if is_dataclass(item.type) else {flag_of(item): value}
        return values

    def updated(self, **values: Any) -> Self:
        return self.from_flat(self.flat() | values)


def _check(item: Field[Any], value: Any) -> None:
    flag, least, below = f"--{flag_of(item)}", item.metadata["least"], item.metadata["below"]
    if get_origin(item.type) is Literal:
        check_choice(flag, value, item.type)
    if least is not None and not (value >= least and (below is None or value < below)):
        ceiling = "" if below is None else f" and below {below}"
        raise InputError(f"{flag} must be at least {least}{ceiling}, not {value}")
