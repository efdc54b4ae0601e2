"""The rarer functions of `operator`. The others are handlers."""

import functools
from typing import Any


class attrgetter:
    def __init__(self, *paths: str) -> None:
        self._paths = paths

    def __call__(self, value: Any) -> Any:
        found = tuple(functools.reduce(getattr, path.split("."), value) for path in self._paths)
        return found if len(found) > 1 else found[0]


class methodcaller:
    def __init__(self, name: str, /, *args: Any, **kwargs: Any) -> None:
        self._name, self._args, self._kwargs = name, args, kwargs

    def __call__(self, value: Any) -> Any:
        return getattr(value, self._name)(*self._args, **self._kwargs)


def neg(a: Any) -> Any:
    return -a


def not_(a: Any) -> Any:
    return not a


def truth(a: Any) -> Any:
    return bool(a)


def mod(a: Any, b: Any) -> Any:
    return a % b


def matmul(a: Any, b: Any) -> Any:
    return a @ b


def or_(a: Any, b: Any) -> Any:
    return a | b


def and_(a: Any, b: Any) -> Any:
    return a & b


def xor(a: Any, b: Any) -> Any:
    return a ^ b


def is_(a: Any, b: Any) -> Any:
    return a is b


def is_not(a: Any, b: Any) -> Any:
    return a is not b


def iadd(a: Any, b: Any) -> Any:
    a += b
    return a
