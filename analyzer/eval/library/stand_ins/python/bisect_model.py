"""`bisect`."""

from typing import Any


def bisect_left(a: Any, x: Any) -> int:
    return sum(item < x for item in a)


def bisect_right(a: Any, x: Any) -> int:
    return len(a) - sum(x < item for item in a)


def bisect(a: Any, x: Any) -> int:
    return bisect_right(a, x)


def insort(a: Any, x: Any) -> None:
    a.insert(bisect_right(a, x), x)
