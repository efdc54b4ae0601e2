"""The abstract collections that give their subclasses methods."""

from collections.abc import Collection, Iterator, Reversible
from typing import Any

_ABSENT = object()


class Mapping(Collection):  # type: ignore[type-arg]
    def get(self: Any, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self: Any, key: Any) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self: Any) -> Any:
        return dict.fromkeys(self).keys()

    def items(self: Any) -> Any:
        return {key: self[key] for key in self}.items()

    def values(self: Any) -> Any:
        return {key: self[key] for key in self}.values()

    def __eq__(self, other: Any) -> Any:
        return (
            dict(self.items()) == dict(other.items())
            if isinstance(other, Mapping)
            else NotImplemented
        )


class MutableMapping(Mapping):
    def pop(self: Any, key: Any, default: Any = _ABSENT) -> Any:
        try:
            value = self[key]
        except KeyError:
            if default is _ABSENT:
                raise
            return default
        del self[key]
        return value

    def popitem(self: Any) -> tuple[Any, Any]:
        for key in self:
            return key, self.pop(key)
        raise KeyError

    def clear(self: Any) -> None:
        for key in list(self):
            del self[key]

    def update(self: Any, other: Any = (), /, **named: Any) -> None:
        for key, value in dict(other, **named).items():
            self[key] = value

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default


class Sequence(Reversible, Collection):  # type: ignore[type-arg]
    def __iter__(self: Any) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __reversed__(self: Any) -> Any:
        return reversed(list(self))

    def __contains__(self: Any, value: Any) -> bool:
        return value in list(self)

    def index(self: Any, value: Any) -> int:
        return list(self).index(value)

    def count(self: Any, value: Any) -> int:
        return list(self).count(value)


class MutableSequence(Sequence):
    def append(self: Any, value: Any) -> None:
        self.insert(len(self), value)

    def extend(self: Any, values: Any) -> None:
        for value in list(values):
            self.append(value)

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self

    def pop(self: Any, index: int = -1) -> Any:
        value = self[index]
        del self[index]
        return value

    def remove(self: Any, value: Any) -> None:
        del self[self.index(value)]

    def clear(self: Any) -> None:
        for _ in range(len(self)):
            self.pop()
