"""Signatures, and the parts of `inspect` that list an object's members."""

import functools
from collections import namedtuple
from collections.abc import Callable, Iterable
from enum import IntEnum
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from _host import declared_parameters, is_definition, is_unknown, once


class _empty:
    pass


class _ParameterKind(IntEnum):
    POSITIONAL_ONLY = 0
    POSITIONAL_OR_KEYWORD = 1
    VAR_POSITIONAL = 2
    KEYWORD_ONLY = 3
    VAR_KEYWORD = 4


_KINDS = list(_ParameterKind)


class _Annotations:
    """Evaluated only when one is read, since that may import much."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.values: Any = None

    def get(self, name: str) -> Any:
        if self.values is None:
            self.values = getattr(self.owner, "__annotations__", {})
        return self.values.get(name, _empty)


def _annotation(given: Any, name: str) -> Any:
    return given.get(name) if type(given) is _Annotations else given


class Parameter:
    empty = _empty
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = _KINDS

    def __init__(
        self, name: str, kind: int, *, default: Any = _empty, annotation: Any = _empty
    ) -> None:
        self.name = name
        self.kind = _KINDS[kind]
        self.default = default
        self._annotation = annotation

    @property
    def annotation(self) -> Any:
        return _annotation(self._annotation, self.name)

    def replace(self, **changes: Any) -> "Parameter":
        own = {"name": self.name, "kind": self.kind, "default": self.default}
        return Parameter(**{**own, "annotation": self.annotation, **changes})


class BoundArguments:
    def __init__(self, signature: "Signature", arguments: dict[str, Any]) -> None:
        self.signature = signature
        self.arguments = arguments

    def _split(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        args: list[Any] = []
        kwargs = {}
        is_in_order = True
        for name, parameter in self.signature.parameters.items():
            if name not in self.arguments:
                is_in_order = False
            elif parameter.kind == Parameter.VAR_KEYWORD:
                kwargs.update(self.arguments[name])
            elif parameter.kind == Parameter.VAR_POSITIONAL:
                args.extend(self.arguments[name])
            elif is_in_order and parameter.kind != Parameter.KEYWORD_ONLY:
                args.append(self.arguments[name])
            else:
                kwargs[name] = self.arguments[name]
        return tuple(args), kwargs

    @property
    def args(self) -> tuple[Any, ...]:
        return self._split()[0]

    @property
    def kwargs(self) -> dict[str, Any]:
        return self._split()[1]

    def apply_defaults(self) -> None:
        given, self.arguments = self.arguments, {}
        for name, parameter in self.signature.parameters.items():
            if name in given or parameter.default is not _empty:
                self.arguments[name] = given.get(name, parameter.default)
            elif parameter.kind == Parameter.VAR_POSITIONAL:
                self.arguments[name] = ()
            elif parameter.kind == Parameter.VAR_KEYWORD:
                self.arguments[name] = {}


class Signature:
    empty = _empty

    def __init__(
        self, parameters: Iterable[Parameter] | None = None, *, return_annotation: Any = _empty
    ) -> None:
        self.parameters = {parameter.name: parameter for parameter in parameters or ()}
        self._return_annotation = return_annotation

    @staticmethod
    def from_callable(obj: Any, **options: Any) -> Any:
        return signature(obj, **options)

    @property
    def return_annotation(self) -> Any:
        return _annotation(self._return_annotation, "return")

    def replace(self, **changes: Any) -> "Signature":
        own = {"parameters": self.parameters.values(), "return_annotation": self._return_annotation}
        return Signature(**{**own, **changes})

    def _bind(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], is_partial: bool
    ) -> BoundArguments:
        arguments: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            if parameter.kind == Parameter.VAR_POSITIONAL:
                if args:
                    arguments[name], args = args, ()
            elif parameter.kind == Parameter.VAR_KEYWORD:
                if kwargs:
                    arguments[name], kwargs = kwargs, {}
            elif args and parameter.kind != Parameter.KEYWORD_ONLY:
                if name in kwargs and parameter.kind != Parameter.POSITIONAL_ONLY:
                    raise TypeError(f"multiple values for argument {name!r}")
                arguments[name], args = args[0], args[1:]
            elif name in kwargs and parameter.kind != Parameter.POSITIONAL_ONLY:
                arguments[name] = kwargs.pop(name)
            elif parameter.default is _empty and not is_partial:
                raise TypeError(f"missing a required argument: {name!r}")
        if args or kwargs:
            raise TypeError("too many arguments")
        return BoundArguments(self, arguments)

    def bind(self, /, *args: Any, **kwargs: Any) -> BoundArguments:
        return self._bind(args, kwargs, False)

    def bind_partial(self, /, *args: Any, **kwargs: Any) -> BoundArguments:
        return self._bind(args, kwargs, True)


def _without_fixed(whole: Signature, partial: Any) -> Signature:
    left = []
    taken = len(partial.args)
    only_by_name = False
    for name, parameter in whole.parameters.items():
        if taken and parameter.kind < Parameter.VAR_POSITIONAL:
            taken -= 1
            continue
        if name in partial.keywords:
            only_by_name = True
            parameter = parameter.replace(default=partial.keywords[name])
        if not only_by_name or parameter.kind > Parameter.VAR_POSITIONAL:
            left.append(parameter)
        elif parameter.kind != Parameter.VAR_POSITIONAL:
            left.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
    return whole.replace(parameters=left)


def signature(obj: Any, *, follow_wrapped: bool = True, **options: Any) -> Any:
    if isinstance(obj, functools.partial):
        return _without_fixed(signature(obj.func), obj)
    if is_definition(obj) and follow_wrapped is True:
        return once(_declared_signature, obj, True)
    return _declared_signature(obj, follow_wrapped)


def _declared_signature(obj: Any, follow_wrapped: bool) -> Any:
    described = declared_parameters(obj, follow_wrapped)
    if is_unknown(described) or isinstance(described, Signature):
        return described
    declared, owner = described
    annotations = _Annotations(owner)
    parameters = [
        Parameter(name, kind, default=default[0] if default else _empty, annotation=annotations)
        for name, kind, *default in declared
    ]
    return Signature(parameters, return_annotation=annotations)


FullArgSpec = namedtuple(
    "FullArgSpec", "args varargs varkw defaults kwonlyargs kwonlydefaults annotations"
)


def getfullargspec(func: Any) -> Any:
    # Unlike `signature`, it keeps `self`.
    if isinstance(func, type):
        func = func.__init__  # type: ignore[misc]
    found = signature(func.__func__ if isinstance(func, MethodType) else func, follow_wrapped=False)
    if is_unknown(found):
        return found
    by_kind: list[list[Parameter]] = [[] for _ in _KINDS]
    for parameter in found.parameters.values():
        by_kind[parameter.kind].append(parameter)
    only, ordinary, rest, named, other_named = by_kind
    annotated = [("return", found.return_annotation)]
    annotated += [(name, parameter.annotation) for name, parameter in found.parameters.items()]
    return FullArgSpec(
        [p.name for p in only + ordinary],
        rest[0].name if rest else None,
        other_named[0].name if other_named else None,
        tuple(p.default for p in only + ordinary if p.default is not _empty) or None,
        [p.name for p in named],
        {p.name: p.default for p in named if p.default is not _empty} or None,
        {name: annotation for name, annotation in annotated if annotation is not _empty},
    )


def getmembers(value: Any, predicate: Callable[[Any], Any] | None = None) -> list[tuple[str, Any]]:
    members = [(name, getattr(value, name)) for name in dir(value) if hasattr(value, name)]
    return [(name, member) for name, member in members if predicate is None or predicate(member)]


def getmro(cls: type) -> tuple[type, ...]:
    return cls.__mro__


def isroutine(value: Any) -> bool:
    return isinstance(value, (FunctionType, MethodType, BuiltinFunctionType))


def unwrap(func: Any, *, stop: Callable[[Any], Any] | None = None) -> Any:
    while hasattr(func, "__wrapped__") and not (stop and stop(func)):
        func = func.__wrapped__
    return func


def get_annotations(obj: Any) -> dict[str, Any]:
    return dict(obj.__annotations__)
