"""The functions of `operator` that go by an attribute's name."""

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
