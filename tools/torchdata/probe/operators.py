"""Every operator's overloads, in the order in which the compiler tries them."""

from __future__ import annotations

import builtins
import importlib
import math
import operator
import re
from typing import Any

import torch

from . import compiler, schemas, tensor

# Operators that the compiler emits itself, and that nothing in Python is named after.
_UNNAMED = """
    Bool Complex Float Int Size _assert_int_or_pair _list_to_tensor _set_item _unwrap_optional
    __is__ __isnot__ __not__ __range_length __round_to_zero_floordiv floordiv list_with_default
    mathremainder percentFormat remainder slice warn
"""
# Namespaces of torch's own tests and back ends, which differ from build to build.
_SKIPPED = ("_test", "_TorchScriptTesting", "_caffe2", "__caffe2", "static_runtime", "tensorexpr")


def _likely_names() -> set[str]:
    """Names to ask about, for the operators that no listing shows."""
    owners = [torch, torch.Tensor, torch._C._nn, builtins, math, operator, list, dict, str, int]
    names = {name for owner in owners for name in dir(owner)} | set(_UNNAMED.split())
    qualified = {f"{space}::{name}" for name in names for space in ("aten", "prim")}
    return qualified | set(compiler.helper("_get_builtin_table")().values())


def _registered() -> dict[str, list[Any]]:
    names = _likely_names()
    if hasattr(torch._C, "_jit_get_all_schemas"):
        names |= {schema.name for schema in torch._C._jit_get_all_schemas()}
    return {name: torch._C._jit_get_schemas_for_operator(name) for name in sorted(names)}


def _defined_by_compiler(name: str) -> list[str]:
    """The overloads written in TorchScript. Only a failed call's message lists them."""

    def stand_in() -> None:
        pass

    table = compiler.helper("_get_builtin_table")()
    table[id(stand_in)] = name
    error = compiler.error_of("x", "m.operator(no_such_keyword=x)", operator=stand_in)
    del table[id(stand_in)]
    listed = re.findall(r"^\s*(?:for operator )?(\w+\(.*\) -> .*):$", str(error), re.MULTILINE)
    return [schemas.text_of(schema) for schema in listed]


def _fact(schema: Any) -> str:
    overload = getattr(schema, "overload_name", "")
    return (f".{overload}" if overload else "") + schemas.text_of(schema)


def probe() -> dict[str, list[str]]:
    table = {}
    for name, registered in _registered().items():
        facts = [_fact(schema) for schema in registered]
        if name.startswith(("aten::", "prim::")):
            facts += _defined_by_compiler(name)
        if facts and name.split("::")[0] not in _SKIPPED:
            table[name] = facts
    return {**table, **tensor.cast_operators()}


def probe_torchvision() -> dict[str, list[str]]:
    importlib.import_module("torchvision")
    return {
        name: [_fact(schema) for schema in registered]
        for name, registered in _registered().items()
        if name.startswith("torchvision::")
    }
