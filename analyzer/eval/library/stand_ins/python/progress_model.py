"""tqdm and loguru, which only tell of the program's progress."""

import types
from typing import Any


class _Quiet:
    def _ignore(self, *args: Any, **options: Any) -> None:
        pass

    def _same(self, *args: Any, **options: Any) -> Any:
        return self


class tqdm(_Quiet):
    def __init__(self, iterable: Any = None, *args: Any, **options: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Any:
        return iter(self.iterable)

    def __len__(self) -> int:
        return len(self.iterable)

    __enter__ = _Quiet._same
    __exit__ = update = close = refresh = write = _Quiet._ignore
    set_description = set_postfix = set_postfix_str = _Quiet._ignore


def trange(*args: int, **options: Any) -> tqdm:
    return tqdm(range(*args))


class Logger(_Quiet):
    trace = debug = info = success = warning = error = critical = _Quiet._ignore
    exception = log = add = remove = level = configure = enable = disable = _Quiet._ignore
    opt = bind = patch = _Quiet._same

    def catch(self, exception: Any = None, **options: Any) -> Any:
        """As a decorator. What it logs is a failure all the same, so that goes on its way."""
        return exception if isinstance(exception, types.FunctionType) else lambda work: work


logger = Logger()
