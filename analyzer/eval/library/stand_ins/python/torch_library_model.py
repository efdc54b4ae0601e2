"""`torch.library`: the schemas of the operators that a program defines."""

import inspect
import typing
from collections.abc import Callable, Sequence
from typing import Any

import torch
from _host import define_operator, unknown

_SCHEMA_TYPES = {
    torch.Tensor: "Tensor",
    int: "int",
    float: "float",
    bool: "bool",
    str: "str",
    torch.dtype: "ScalarType",
    torch.device: "Device",
}


def _schema_type(annotation: Any) -> Any:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is type(None):
        return "()"
    if origin is tuple:
        return "(" + ", ".join(map(_schema_type, parts)) + ")"
    if origin in (list, Sequence):
        return _schema_type(parts[0]) + "[]"
    if len(parts) == 2 and type(None) in parts:
        return _schema_type(parts[parts[0] is type(None)]) + "?"
    return _SCHEMA_TYPES.get(annotation, unknown("this type of an operator is not modelled"))


def _inferred_schema(function: Callable[..., Any]) -> str:
    hints = typing.get_type_hints(function)
    parts = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind == parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        parts.append(f"{_schema_type(hints[name])} {name}{default}")
    return f"({', '.join(parts)}) -> {_schema_type(hints['return'])}"


def _registered(*args: Any, **kwargs: Any) -> Any:
    """Registering a kernel changes no schema. As a decorator, it leaves its function as it is."""
    functions = [given for given in args if inspect.isfunction(given)]
    return functions[0] if functions else lambda function: function


def impl(*args: Any, **kwargs: Any) -> Any:
    return _registered(*args)


register_fake = impl_abstract = register_kernel = register_autograd = register_vmap = impl


class CustomOpDef:
    register_fake = register_kernel = register_autograd = register_vmap = staticmethod(_registered)

    def __init__(self, name: str, function: Callable[..., Any], schema: str | None) -> None:
        self._init_fn = function
        define(name, _inferred_schema(function) if schema is None else schema)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._init_fn(*args, **kwargs)


def custom_op(name: str, fn: Any = None, /, *, schema: str | None = None, **options: Any) -> Any:
    if fn is None:
        return lambda function: CustomOpDef(name, function, schema)
    return CustomOpDef(name, fn, schema)


def define(qualname: str, schema: str, **options: Any) -> None:
    define_operator(qualname + schema)


class Library:
    impl = staticmethod(_registered)

    def __init__(self, ns: str, kind: str, dispatch_key: str = "") -> None:
        self.ns = ns

    def define(self, schema: str, alias_analysis: str = "", **options: Any) -> str:
        name = schema.partition("(")[0]
        define_operator(schema if "::" in name else f"{self.ns}::{schema}")
        return name
