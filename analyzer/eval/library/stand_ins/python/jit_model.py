"""`torch.jit.isinstance` as Python runs it, where it also tests what a container holds."""

import builtins
import types
import typing
from typing import Any


def isinstance(obj: Any, target_type: Any) -> bool:
    if builtins.isinstance(target_type, tuple):
        return any(_fits(obj, each) for each in target_type)
    return _fits(obj, target_type)


def _fits(value: Any, annotation: Any) -> bool:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is None:
        return builtins.isinstance(value, annotation)
    if origin is typing.Union or origin is types.UnionType:
        return value is None or _fits_union(value, parts)
    if origin not in (list, dict, tuple) or not builtins.isinstance(value, origin):
        return False
    if origin is tuple:
        return len(value) == len(parts) and all(map(_fits, value, parts))
    if origin is dict:
        return all(_fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items())
    return all(_fits(item, parts[0]) for item in value)


def _fits_union(value: Any, members: tuple[Any, ...]) -> bool:
    for member in members:
        if _fits(value, member):
            return True
        # torch never looks past the first member that is a container.
        if typing.get_origin(member) is not None:
            break
    return False
