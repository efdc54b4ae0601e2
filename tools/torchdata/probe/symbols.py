"""What each name of torch, NumPy and the standard library is when compiled code uses it."""

from __future__ import annotations

import enum
import inspect
import re
import types
from typing import Any

import torch

from . import compiler, functions, schemas
from .compiler import helper
from .functions import UNKNOWN
from .isolation import isolated_map
from .names import Names, names, submodules

# Functions that the compiler treats as syntax.
_SPECIAL_FORMS = {
    "annotate": "prim::annotate",
    "isinstance": "prim::isinstance",
    "fork": "prim::fork",
    "_fork": "prim::fork",
    "_awaitable": "prim::awaitable",
}
# Calls that some releases build in a way of their own, with no operator behind them. Each schema
# comes with arguments that it takes, and holds if a call with those compiles.
_CHECK_CALLS = {
    "(bool cond, str message=_) -> ()": "True, 'why'",
    "(Tensor cond, str message=_) -> ()": "x",
}
_TYPED_CONSTRUCTOR_CALLS = {
    "(*, Device? device=_) -> Tensor": "device=x.device",
    "(int[] size, *, Device? device=_) -> Tensor": "2, 3",
    "(Scalar data, *, Device? device=_) -> Tensor": "1.5",
    "(bool data, *, Device? device=_) -> Tensor": "True",
    "(t[] data, *, Device? device=_) -> Tensor": "[1.5]",
}
# Builds with CUDA bind these to operators and classes that other builds lack.
_NEEDS_CUDA = """
    current_stream default_stream current_device set_device device_index device_count set_stream
    synchronize stream device Stream Event StreamContext _exchange_device _maybe_exchange_device
"""
# Modules whose numbers are the same on every machine.
_FIXED_NUMBERS = ("math", "numpy", "typing", "logging")


def _constant(path: str, value: Any) -> list[str] | None:
    if callable(value) or isinstance(value, enum.Enum):
        return None
    try:
        _, result = schemas.parts(compiler.define("", "return m.value", value=value).schema)
    except Exception:
        return None
    facts = [f"constant {result}"]
    kind = type(value)
    if kind.__module__ == "torch":
        facts.append(f"python-type torch.{kind.__name__}")
    is_fixed = path.startswith(_FIXED_NUMBERS) or (kind is float and path.count(".") == 1)
    if is_fixed and kind in (bool, int, float):
        facts.append(f"float {value!r}" if kind is float else f"int {int(value)}")
    return facts


def _methods(cls: type) -> list[str]:
    qualified = helper("_qualified_name")(cls)
    unit = helper("_python_cu") or torch.jit._state._python_cu
    facts = []
    for name, function in sorted(vars(cls).items()):
        try:
            method = inspect.isfunction(function) and unit.find_function(f"{qualified}.{name}")
        except RuntimeError:  # How old releases say that there is none.
            continue
        if method:
            fact = functions.schema_fact(method.schema, function, is_method=True)
            facts.append(f"method {name} {fact}")
    return facts


def _class(cls: type) -> list[str]:
    if issubclass(cls, enum.Enum):
        return UNKNOWN
    if issubclass(cls, BaseException):
        return ["exception", *functions.python_call(cls)]
    is_compiled = helper("can_compile_class") and helper("can_compile_class")(cls)
    if is_compiled and issubclass(cls, torch.nn.Module):
        failure = compiler.error_of("", "m.cls()", cls=cls)
        return ["layer", *(functions.refusal(failure) if failure else [])]
    if not is_compiled and not (functions.is_named_tuple(cls) and helper("can_compile_class")):
        kind = "layer" if issubclass(cls, torch.nn.Module) else "callable"
        return [kind, *functions.python_call(cls)]
    error = compiler.error_of("", "m.cls", cls=cls)
    if error:
        return ["refused-class", *functions.refusal(error)]
    facts = [f"script-class {functions.class_type(cls)}"]
    if functions.is_named_tuple(cls):
        defaults = getattr(cls, "_field_defaults", {})
        fields = functions.named_tuple_fields(cls)
        fields = [field + "=_" * (field.split()[-1] in defaults) for field in fields]
        return [*facts, f"method __init__ schema {schemas.join(fields, 'NoneType')}"]
    error = None if "__init__" in vars(cls) else compiler.error_of("", "m.cls()", cls=cls)
    return facts + (functions.refusal(error) if error else []) + _methods(cls)


def _operator(found: Any) -> str | None:
    for name, form in _SPECIAL_FORMS.items():
        if found is getattr(torch.jit, name, _SPECIAL_FORMS):
            return form
    bound: str | None = helper("_find_builtin")(found)
    return bound


def _special_calls(path: str, found: Any) -> list[str]:
    calls = _CHECK_CALLS if path == "torch._check" else {}
    if re.fullmatch(r"torch\.[A-Z]\w+Tensor", path):
        calls = _TYPED_CONSTRUCTOR_CALLS
    return [
        f"schema {schema}"
        for schema, arguments in calls.items()
        if not compiler.error_of("x", f"m.f({arguments})", f=found)
    ]


def _nature(path: str, found: Any) -> list[str]:
    """Follows the order of the compiler's `toSugaredValue`."""
    module, _, name = path.rpartition(".")
    if module == "torch.cuda" and name in _NEEDS_CUDA.split():
        return UNKNOWN
    constant = _constant(path, found)
    if constant:
        return constant
    if type(found).__name__ == "ScriptFunction":
        return ["function", functions.schema_fact(found.schema)]
    special = _special_calls(path, found)
    if special:
        return ["function", *special]
    if _operator(found):
        return [f"operator {_operator(found)}"]
    if isinstance(found, types.BuiltinFunctionType):
        is_refused = "Python builtin" in str(compiler.error_of("x", "m.f(x)", f=found))
        return ["native"] if is_refused else UNKNOWN
    if not Names.is_examined(path) or isinstance(found, enum.Enum):
        return UNKNOWN
    if inspect.isclass(found):
        return _class(found)
    if inspect.isfunction(found):
        return ["function", *functions.compiled(found)]
    if callable(found):
        return ["callable", *functions.python_call(found)]
    return ["object", f"python-type {type(found).__name__}"]


def _describe(path: str) -> list[str]:
    found = names().objects[path]
    facts = _nature(path, found)
    if "unknown" in facts:
        facts = ["layer"] if facts[0] == "layer" else UNKNOWN
    implied = facts[0].split()[0] in ("layer", "exception", "script-class", "refused-class")
    return facts + ["class"] * (inspect.isclass(found) and not implied)


def _watch_class_failures() -> list[type]:
    """A class that fails stays registered, and would pass for compiled the next time."""
    failures: list[type] = []
    compile_class = helper("_compile_and_register_class")

    def watched(cls: type, *rest: Any) -> Any:
        try:
            return compile_class(cls, *rest)
        except Exception:
            failures.append(cls)
            raise

    compiler.replace_helper("_compile_and_register_class", watched)
    return failures


def _probe(modules: dict[str, types.ModuleType]) -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    examined = []
    for path, found in names().objects.items():
        owner = path.rpartition(".")[0]
        if owner not in modules and not (owner == "torch._C" and "torch" in modules):
            continue
        public = names().public(found) or path
        if inspect.ismodule(found) and public not in names().modules:
            table[path] = ["module"] if public == path else [f"module-alias {public}"]
        elif public != path:
            table[path] = [f"alias {public}"]
        elif not inspect.ismodule(found):
            examined.append(path)

    failures = _watch_class_failures()
    answers = isolated_map(_describe, examined, lambda path, facts: bool(failures))
    for index, path in enumerate(examined):
        table[path] = answers[index] or UNKNOWN

    for name in modules:
        # A function may hide the module that defines it, as `torch.nn.utils.weight_norm` does.
        table.setdefault(name, ["module complete" if name in names().complete else "module"])
    for name, module in modules.items():
        for submodule in submodules(module) if name.startswith("torch") else []:
            table.setdefault(f"{name}.{submodule}", ["module"])
    return table


def probe_torch() -> dict[str, list[str]]:
    table = _probe(names().of_torch)
    table.setdefault("torch._C", ["module"])
    for name in dir(torch.Tensor):
        method = getattr(torch.Tensor, name)
        if isinstance(method, types.MethodDescriptorType) and not name.startswith("_"):
            table[f"torch.Tensor.{name}"] = ["callable", *functions.python_call(method)]
    return table


def probe_python() -> dict[str, list[str]]:
    return _probe(names().of_python)
