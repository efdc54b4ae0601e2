"""Dispatch and ordering. The rest of `functools` is in handlers."""

import functools
import typing
from collections.abc import Callable
from typing import Any


def singledispatch(func: Callable[..., Any]) -> Any:
    registry = {object: func}

    def dispatch(cls: type) -> Callable[..., Any]:
        for base in cls.__mro__[:-1]:
            if base in registry:
                return registry[base]
        abstract = [base for base in registry if issubclass(cls, base)]
        return registry[abstract[-1]]

    def register(cls: Any, implementation: Any = None) -> Any:
        if implementation is None:
            if isinstance(cls, type) or typing.get_origin(cls):
                return lambda given: register(cls, given)
            implementation, cls = cls, next(iter(typing.get_type_hints(cls).values()))
        for member in typing.get_args(cls) or (cls,):
            registry[member] = implementation
        return implementation

    @functools.wraps(func)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return dispatch(type(args[0]))(*args, **kwargs)

    vars(wrapper).update(register=register, dispatch=dispatch, registry=registry)
    return wrapper


class singledispatchmethod:
    def __init__(self, func: Any) -> None:
        self.dispatcher = singledispatch(func)
        self.register = self.dispatcher.register

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        def method(*args: Any, **kwargs: Any) -> Any:
            return self.dispatcher.dispatch(type(args[0])).__get__(instance, owner)(*args, **kwargs)

        return method


def total_ordering(cls: Any) -> Any:
    own = {
        name: member for base in reversed(cls.__mro__[:-1]) for name, member in vars(base).items()
    }
    names = ["__lt__", "__le__", "__gt__", "__ge__"]
    given = next(name for name in names if name in own)

    def sign(self: Any, other: Any) -> int:
        if self == other:
            return 0
        return -1 if bool(own[given](self, other)) == (given in names[:2]) else 1

    for name, signs in zip(names, [(-1,), (-1, 0), (1,), (0, 1)], strict=True):
        if name not in own:
            setattr(cls, name, lambda self, other, signs=signs: sign(self, other) in signs)
    return cls


class _Key:
    def __init__(self, compare: Callable[[Any, Any], int], obj: Any) -> None:
        self.compare = compare
        self.obj = obj

    def __lt__(self, other: "_Key") -> bool:
        return self.compare(self.obj, other.obj) < 0


def cmp_to_key(mycmp: Callable[[Any, Any], int]) -> Callable[[Any], _Key]:
    return lambda obj: _Key(mycmp, obj)
