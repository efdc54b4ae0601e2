"""What may follow `tensor.` besides an operator: the compiler's fixed properties and casts."""

from __future__ import annotations

import torch

from . import compiler, schemas

# The compiler's table holds these, though some releases' Tensors lack them.
_SCRIPT_ONLY = ["is_ort", "is_mlc", "is_maia", "is_vulkan"]


def _is_method(name: str) -> bool:
    overloads = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
    return any(argument.name == "self" for schema in overloads for argument in schema.arguments)


def _casts() -> list[str]:
    names = [name for name in dir(torch.Tensor) if name.isalpha() and not _is_method(name)]
    names.remove("type")
    return [name for name in names if not compiler.error_of("x", f"return x.{name}().dim()")]


def cast_operators() -> dict[str, list[str]]:
    """Casts are not operators, so each gets one made up, which takes what the cast takes."""
    table = {}
    for name in _casts():
        parameters = ["Tensor self"]
        if not compiler.error_of("x", f"return x.{name}(non_blocking=True)"):
            parameters.append("bool non_blocking=_")
        table[f"cast::{name}"] = [schemas.join(parameters, "Tensor")]
    return table


def probe() -> dict[str, list[str]]:
    table = {name: ["eager"] for name in dir(torch.Tensor)}
    for name in sorted({*table, *_SCRIPT_ONLY}):
        if not compiler.error_of("x", f"return x.{name}"):
            _, result = schemas.parts(compiler.define("x", f"return x.{name}").schema)
            table.setdefault(name, []).append(f"property {result}")
    for name in _casts():
        table[name].append(f"cast cast::{name}")
    if not compiler.error_of("x", "return x.type(torch.float32)"):
        table["type"].append("cast aten::to")
    return table
