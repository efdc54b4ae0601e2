"""`sys.path` and `sys.version_info`."""

from typing import Any

from _host import is_known, python_minor


class _SearchPath(list[Any]):
    """Our imports are lazy, so a folder must stay for those that were made while it was there."""

    def remove(self, folder: Any) -> None:
        pass

    def pop(self, index: Any = -1) -> Any:
        return self[index]


path = _SearchPath([""])


class _AtLeast:
    """A number that is not known, but for the least that it can be."""

    def __init__(self, least: int, number: int) -> None:
        self._least = least
        self._number = number

    def __lt__(self, other: Any) -> Any:
        return other > self._least and self._number < other

    def __ge__(self, other: Any) -> Any:
        return not self < other

    def __le__(self, other: Any) -> Any:
        return self < other + 1

    def __gt__(self, other: Any) -> Any:
        return not self < other + 1

    def __eq__(self, other: Any) -> Any:
        return other >= self._least and self._number == other


class _Version:
    def __init__(self, size: int) -> None:
        least, number = python_minor()
        self._size = size
        self.major = 3
        self.minor: Any = number if is_known(number) else _AtLeast(least, number)
        self.micro = hash("micro")

    def __getitem__(self, index: Any) -> Any:
        parts = (self.major, self.minor, self.micro)[: self._size]
        is_start = isinstance(index, slice) and not index.start
        return _Version(len(parts[index])) if is_start else parts[index]

    def __iter__(self) -> Any:
        return iter((self.major, self.minor, self.micro, "final", 0)[: self._size])

    def __lt__(self, other: Any) -> Any:
        if other[0] != self.major or len(other) == 1:
            return self.major < other[0]
        if len(other) == 2 or other[2] == 0:
            return self.minor < other[1]
        return self.minor < other[1] or (
            self.minor == other[1] and (self._size == 2 or self.micro < other[2])
        )

    def __eq__(self, other: Any) -> Any:
        return len(other) == self._size and all(a == b for a, b in zip(self, other, strict=True))

    def __ge__(self, other: Any) -> Any:
        return not self < other

    def __le__(self, other: Any) -> Any:
        return self < other or self == other

    def __gt__(self, other: Any) -> Any:
        return not self <= other


version_info = _Version(5)
