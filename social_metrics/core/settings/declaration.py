"""How a setting is declared and checked."""

import dataclasses
import math
import reprlib
from typing import Any, TypeVar, get_args, get_origin

from social_metrics.core.errors import SocialMetricsError

T = TypeVar("T")


class SettingError(SocialMetricsError):
    """A setting has a value that cannot be used. The text starts with the setting's name."""


@dataclasses.dataclass(frozen=True)
class Declaration:
    """What the reference page and the ROS parameter descriptor say about a setting."""

    unit: str
    meaning: str
    source: str
    low: float
    high: float
    choices: tuple[str, ...]
    length: int | None


def setting(
    default: T,
    unit: str,
    meaning: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
    length: int | None = None,
    source: str = "ours",
) -> T:
    """Declare a field of a `Section`.

    Its type is bool, int, float, str, or `tuple[X, ...]` of one of those, as ROS parameters allow.
    `length` is the number of items in a list; one whose default is empty may also be left empty.
    """
    declaration = Declaration(unit, meaning, source, low, high, choices, length)
    return dataclasses.field(default=default, metadata={"declaration": declaration})


@dataclasses.dataclass(frozen=True)
class Section:
    """A group of settings, each checked against its declaration however it was made."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if "declaration" not in field.metadata:
                continue
            try:
                object.__setattr__(self, field.name, _checked(getattr(self, field.name), field))
            except ValueError as error:
                raise SettingError(f"{field.name} {error}") from None
        self.check()

    def check(self) -> None:
        """Raise `SettingError` where settings contradict each other."""


def _checked(value: Any, field: dataclasses.Field[Any]) -> Any:
    declaration: Declaration = field.metadata["declaration"]
    if get_origin(field.type) is not tuple:
        return _checked_item(value, field.type, declaration)
    if not isinstance(value, list | tuple):
        raise ValueError(f"is {reprlib.repr(value)}, but must be a list in square brackets, with commas")
    left_empty = not value and not field.default
    if declaration.length not in (None, len(value)) and not left_empty:
        raise ValueError(f"has {len(value)} items, but must have {declaration.length}")
    return tuple(_checked_item(item, get_args(field.type)[0], declaration) for item in value)


def _checked_item(value: Any, kind: Any, declaration: Declaration) -> Any:
    shown = reprlib.repr(value)
    if kind is bool:
        if not isinstance(value, bool):
            raise ValueError(f"is {shown}, but must be true or false, without quotes")
        return value
    if kind is str:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise ValueError(f"is {shown}, but must be text; put it in quotes")
        text = str(value).strip().lower() if declaration.choices else str(value)
        if declaration.choices and text not in declaration.choices:
            raise ValueError(f"is {shown}, but must be one of {', '.join(declaration.choices)}")
        return text
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"is {shown}, but must be a finite number, with a decimal point and no unit")
    if kind is int and not number.is_integer():
        raise ValueError(f"is {shown}, but must be a whole number")
    if not declaration.low <= number <= declaration.high:
        bounds = f"{declaration.low:g} to {declaration.high:g} {declaration.unit}".strip()
        raise ValueError(f"is {shown}, but must be from {bounds}")
    return kind(number)
