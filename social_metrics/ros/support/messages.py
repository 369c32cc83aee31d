"""From `Fields` to rclpy's message objects."""

import array
import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from rosidl_parser import definition

from social_metrics.wire.common import Fields, Message

_TYPE_CODES = {"float": "f", "double": "d", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H"}
_TYPE_CODES |= {"int32": "i", "uint32": "I", "int64": "q", "uint64": "Q"}
_PYTHON_TYPES: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "double": float,
    "boolean": bool,
    "octet": lambda value: bytes([value]),
}


def message_class(type_name: str) -> Any:
    """The class of a type such as `nav_msgs/msg/Odometry`. Raises ImportError if its package is absent."""
    module, _, name = type_name.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), name)


def is_installed(type_name: str) -> bool:
    try:
        message_class(type_name)
    except (ImportError, AttributeError):
        return False
    return True


def build(kind: Any, fields: Fields) -> Message:
    """A message of that class, with each value in the one Python type that Humble accepts for it."""
    converters = _converters(kind)
    return kind(**{name: converters[name](value) for name, value in fields.items()})


@functools.cache
def _converters(kind: Any) -> dict[str, Callable[[Any], Any]]:
    return dict(zip(kind.get_fields_and_field_types(), map(_converter, kind.SLOT_TYPES), strict=True))


def _converter(slot: Any) -> Callable[[Any], Any]:
    if isinstance(slot, definition.NamespacedType):
        return functools.partial(build, message_class("/".join(slot.namespaced_name())))
    if isinstance(slot, definition.AbstractGenericString):
        return str
    if isinstance(slot, definition.BasicType):
        return _PYTHON_TYPES.get(slot.typename, int)
    code = _TYPE_CODES.get(getattr(slot.value_type, "typename", ""))
    if code is None:
        convert = _converter(slot.value_type)
        return lambda items: [convert(item) for item in items]
    if isinstance(slot, definition.Array):
        return lambda items: np.array(items, code).ravel()
    # Only an array.array is taken without a check of every item.
    return lambda items: array.array(code, np.asarray(items, code).tobytes())
