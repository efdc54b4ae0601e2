"""`unittest.mock.patch`. Of a mock, only what it is told to do is known."""

import builtins
import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

from _host import unknown

_UNSET: Any = object()


class MagicMock:
    def __init__(self, side_effect: Any = None, return_value: Any = _UNSET, **options: Any) -> None:
        self.side_effect = options.get("wraps") if side_effect is None else side_effect
        self.return_value = (
            unknown("what a mock gives is not known") if return_value is _UNSET else return_value
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.return_value if self.side_effect is None else self.side_effect(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return unknown("the attributes of a mock are not known")


def _locate(dotted: str) -> Any:
    first, *rest = dotted.split(".")
    found = importlib.import_module(first)
    for name in rest:
        found = getattr(found, name)
    return found


class _Patch:
    """Serves as a context manager and as a decorator, given `start` and `stop`."""

    passes_mock = False

    def __enter__(self: Any) -> Any:
        return self.start()

    def __exit__(self: Any, kind: Any, exception: Any, traceback: Any) -> None:
        self.stop()

    def __call__(self, function: Any) -> Any:
        if isinstance(function, type):
            for name, method in list(vars(function).items()):
                if name.startswith("test") and callable(method):
                    setattr(function, name, self(method))
            return function

        @functools.wraps(function)
        def patched(*args: Any, **kwargs: Any) -> Any:
            with self as new:
                return function(*args, *([new] if self.passes_mock else []), **kwargs)

        return patched


class _AttributePatch(_Patch):
    def __init__(
        self, find_owner: Callable[[], Any], name: str, new: Any, options: dict[str, Any]
    ) -> None:
        self.find_owner = find_owner
        self.name = name
        self.new = new
        self.options = options
        self.passes_mock = new is _UNSET

    def start(self) -> Any:
        self.owner = self.find_owner()
        self.original = getattr(self.owner, self.name, _UNSET)
        hides_builtin = isinstance(self.owner, ModuleType) and hasattr(builtins, self.name)
        if self.original is _UNSET and not hides_builtin and not self.options.get("create"):
            raise AttributeError(self.name)
        if isinstance(self.owner, type):
            self.original = vars(self.owner).get(self.name, _UNSET)
        new = self.new
        if self.passes_mock:
            new = (
                self.options["new_callable"]()
                if "new_callable" in self.options
                else MagicMock(**self.options)
            )
        setattr(self.owner, self.name, new)
        return new

    def stop(self) -> None:
        if self.original is _UNSET:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, self.original)


class _DictPatch(_Patch):
    def __init__(self, in_dict: Any, values: Any = (), clear: bool = False, **named: Any) -> None:
        self.target = _locate(in_dict) if isinstance(in_dict, str) else in_dict
        self.values = dict(values, **named)
        self.clear = clear

    def start(self) -> Any:
        names = list(self.target if self.clear else self.values)
        self.original = {name: self.target[name] for name in names if name in self.target}
        if self.clear:
            self.target.clear()
        for name, value in self.values.items():
            self.target[name] = value
        return self.target

    def stop(self) -> None:
        for name in self.values:
            self.target.pop(name, None)
        for name, value in self.original.items():
            self.target[name] = value


class _Patcher:
    def __call__(self, target: str, new: Any = _UNSET, **options: Any) -> _Patch:
        owner, _, name = target.rpartition(".")
        return _AttributePatch(lambda: _locate(owner), name, new, options)

    def object(self, target: Any, attribute: str, new: Any = _UNSET, **options: Any) -> _Patch:
        return _AttributePatch(lambda: target, attribute, new, options)

    def dict(self, *args: Any, **kwargs: Any) -> _Patch:
        return _DictPatch(*args, **kwargs)


patch = _Patcher()
