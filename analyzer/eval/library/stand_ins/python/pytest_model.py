"""pytest's decorators and helpers. They leave marks, by which judge/test_cases.cpp runs a test."""

from typing import Any

from _host import end_run, expect_exception, import_if_found


class Mark:
    def __init__(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.name = name
        self.args = args
        self.kwargs = kwargs

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and is_test(args[0]):
            args[0].pytestmark = [*getattr(args[0], "pytestmark", []), self]
            return args[0]
        return Mark(self.name, self.args + args, {**self.kwargs, **kwargs})


def is_test(value: Any) -> bool:
    return not isinstance(value, (str, bool)) and callable(value)


class MarkGenerator:
    def __getattr__(self, name: str) -> Mark:
        return Mark(name, (), {})


mark = MarkGenerator()


class ParameterSet:
    def __init__(self, values: tuple[Any, ...], marks: Any) -> None:
        self.values = values
        self.pytestmark = marks


def param(*values: Any, marks: Any = (), **_: Any) -> ParameterSet:
    return ParameterSet(values, marks)


def fixture(function: Any = None, **options: Any) -> Any:
    marker = Mark("fixture", (), options)
    return marker if function is None else marker(function)


def raises(expected: Any = None, *call: Any, **options: Any) -> Any:
    if not call:
        return expect_exception(expected)
    with expect_exception(expected):
        call[0](*call[1:], **options)


def skip(*_: Any, **__: Any) -> None:
    end_run()


def xfail(*_: Any, **__: Any) -> None:
    end_run()


def fail(reason: str = "", *_: Any, **__: Any) -> None:
    raise AssertionError(reason)


def importorskip(name: str, *_: Any, **__: Any) -> Any:
    return import_if_found(name)
