"""The rarer functions of `itertools`. Like our generators, they run to their end at once."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from _host import give_up, is_unknown


def zip_longest(*iterables: Iterable[Any], fillvalue: Any = None) -> Iterator[tuple[Any, ...]]:
    iterators = [
        id(each) for each in iterables if not is_unknown(each) and isinstance(each, Iterator)
    ]
    if len(set(iterators)) < len(iterators):
        give_up("columns that take turns at one iterator are not modelled")
    columns = [list(iterable) for iterable in iterables]
    for row in range(max(map(len, columns), default=0)):
        yield tuple(column[row] if row < len(column) else fillvalue for column in columns)


def _choose(
    items: list[Any], count: int, rest: Callable[[list[Any], int], list[Any]]
) -> Iterator[tuple[Any, ...]]:
    """`rest` gives what may follow the item at a position."""
    if count == 0:
        yield ()
        return
    for index, item in enumerate(items):
        for others in _choose(rest(items, index), count - 1, rest):
            yield (item, *others)


def combinations(iterable: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    return _choose(list(iterable), r, lambda items, index: items[index + 1 :])


def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Iterator[tuple[Any, ...]]:
    return _choose(list(iterable), r, lambda items, index: items[index:])


def permutations(iterable: Iterable[Any], r: int | None = None) -> Iterator[tuple[Any, ...]]:
    pool = list(iterable)
    count = len(pool) if r is None else r
    return _choose(pool, count, lambda items, index: items[:index] + items[index + 1 :])


def groupby(
    iterable: Iterable[Any], key: Callable[[Any], Any] | None = None
) -> Iterator[tuple[Any, Iterator[Any]]]:
    groups: list[tuple[Any, list[Any]]] = []
    for item in iterable:
        label = item if key is None else key(item)
        if not groups or groups[-1][0] != label:
            groups.append((label, []))
        groups[-1][1].append(item)
    return ((label, iter(items)) for label, items in groups)


def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


def filterfalse(predicate: Callable[[Any], Any] | None, iterable: Iterable[Any]) -> Iterator[Any]:
    return (item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate: Callable[[Any], Any], iterable: Iterable[Any]) -> Iterator[Any]:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Callable[[Any], Any], iterable: Iterable[Any]) -> Iterator[Any]:
    items = list(iterable)
    return iter(items[len(list(takewhile(predicate, items))) :])


def tee(iterable: Iterable[Any], n: int = 2) -> tuple[Iterator[Any], ...]:
    items = list(iterable)
    return tuple(iter(items) for _ in range(n))
