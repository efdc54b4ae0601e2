"""The context managers of `contextlib`. `contextmanager` itself is a handler."""

import functools
from collections.abc import Callable
from typing import Any

from _host import enter_context, exit_context


def _decorate(make_context: Callable[[], Any], function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def inner(*args: Any, **kwargs: Any) -> Any:
        with make_context():
            return function(*args, **kwargs)

    return inner


class AbstractContextManager:
    def __enter__(self) -> Any:
        return self

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        return None


class ContextDecorator:
    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _decorate(lambda: self, function)


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result: Any = None) -> None:
        self.enter_result = enter_result

    def __enter__(self) -> Any:
        return self.enter_result


class redirect_stdout(nullcontext):
    pass


class redirect_stderr(nullcontext):
    pass


class closing(nullcontext):
    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        self.enter_result.close()


class suppress(nullcontext):
    def __init__(self, *exceptions: type[BaseException]) -> None:
        super().__init__()
        self._exceptions = exceptions

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        return isinstance(exception, self._exceptions)


class ExitStack(AbstractContextManager):
    def __init__(self) -> None:
        # Each takes the exception or None, and gives whether it swallows it.
        self._exits: list[Callable[[Any], Any]] = []

    def enter_context(self, cm: Any) -> Any:
        entered = enter_context(cm)
        self._exits.append(lambda exception: exit_context(cm, exception))
        return entered

    def callback(self, callback: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        def run(exception: Any) -> None:
            callback(*args, **kwargs)

        self._exits.append(run)
        return callback

    def pop_all(self) -> "ExitStack":
        other = type(self)()
        other._exits, self._exits = self._exits, []
        return other

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> Any:
        exits, self._exits = self._exits, []
        for leave in reversed(exits):
            if leave(exception):
                exception = None
        return exception is None
