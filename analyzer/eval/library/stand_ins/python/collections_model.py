"""The containers of `collections` that are not plain dicts."""

from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from typing import Any


class UserDict(MutableMapping):  # type: ignore[type-arg]
    def __init__(self, initial: Any = None, /, **named: Any) -> None:
        self.data: dict[Any, Any] = {}
        self.update(() if initial is None else initial, **named)

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def __contains__(self, key: Any) -> bool:
        return key in self.data

    def __getitem__(self: Any, key: Any) -> Any:
        if hasattr(type(self), "__missing__") and key not in self.data:
            return self.__missing__(key)
        return self.data[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.data[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.data[key]


class ChainMap(MutableMapping):  # type: ignore[type-arg]
    def __init__(self, *maps: Any) -> None:
        self.maps = list(maps) or [{}]

    def _merged(self) -> dict[Any, Any]:
        return {key: value for part in reversed(self.maps) for key, value in part.items()}

    def __len__(self) -> int:
        return len(self._merged())

    def __iter__(self) -> Iterator[Any]:
        return iter(self._merged())

    def __getitem__(self, key: Any) -> Any:
        return self._merged()[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        del self.maps[0][key]

    def new_child(self, m: Any = None) -> "ChainMap":
        return ChainMap({} if m is None else m, *self.maps)


class UserList(MutableSequence):  # type: ignore[type-arg]
    def __init__(self, initlist: Iterable[Any] | None = None) -> None:
        self.data = [] if initlist is None else list(initlist)

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: Any) -> Any:
        return type(self)(self.data[index]) if isinstance(index, slice) else self.data[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.data[index] = value

    def __delitem__(self, index: Any) -> None:
        del self.data[index]

    def __eq__(self, other: Any) -> Any:
        return self.data == (other.data if isinstance(other, UserList) else other)

    def insert(self, index: int, value: Any) -> None:
        self.data.insert(index, value)

    def append(self, value: Any) -> None:
        self.data.append(value)


class deque(MutableSequence):  # type: ignore[type-arg]
    def __init__(self, iterable: Iterable[Any] = (), maxlen: int | None = None) -> None:
        self._items: list[Any] = []
        self.maxlen = maxlen
        self.extend(iterable)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._items[index] = value

    def __delitem__(self, index: Any) -> None:
        del self._items[index]

    def insert(self, index: int, value: Any) -> None:
        self._items.insert(index, value)

    def append(self, value: Any) -> None:
        self._items.append(value)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[0]

    def appendleft(self, value: Any) -> None:
        self._items.insert(0, value)
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[-1]

    def popleft(self) -> Any:
        return self._items.pop(0)


class Counter(dict):  # type: ignore[type-arg]
    def __init__(self, iterable: Any = (), /, **named: int) -> None:
        self.update(iterable, **named)

    def __missing__(self, key: Any) -> int:
        return 0

    def update(self, iterable: Any = (), /, **named: int) -> None:
        if iterable is None:
            iterable = ()
        counts = iterable.items() if hasattr(iterable, "keys") else [(key, 1) for key in iterable]
        for key, count in [*counts, *named.items()]:
            self[key] += count

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def most_common(self, n: int | None = None) -> list[tuple[Any, int]]:
        return sorted(self.items(), key=lambda item: item[1], reverse=True)[:n]

    def total(self) -> int:
        return sum(self.values())
