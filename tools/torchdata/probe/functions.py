"""What the compiler makes of a Python function or class, as lines of facts."""

from __future__ import annotations

import inspect
import re
import sys
from typing import Any

import torch

from . import compiler, schemas
from .compiler import helper
from .names import names

UNKNOWN = ["unknown"]


def is_named_tuple(found: Any) -> bool:
    return inspect.isclass(found) and issubclass(found, tuple) and hasattr(found, "_fields")


def _field_types(cls: Any) -> list[str]:
    reads = (compiler.define("x: T", f"return x.{field}", T=cls) for field in cls._fields)
    return [schemas.parts(read.schema)[1] for read in reads]


def named_tuple_fields(cls: Any) -> list[str]:
    return [f"{text} {cls._fields[index]}" for index, text in enumerate(_field_types(cls))]


def class_type(cls: Any) -> str:
    if is_named_tuple(cls):
        return f"{names().of_class(cls)}({', '.join(named_tuple_fields(cls))})"
    return f"Class({names().of_class(cls)})"


def with_public_names(text: str) -> str:
    """Spell out the classes and named tuples that a schema names by their internal names."""

    def spelled(match: re.Match[str]) -> str:
        module, name = match.groups()
        cls = getattr(sys.modules.get(module), name, None)
        return class_type(cls) if inspect.isclass(cls) else match.group()

    return re.sub(r"__torch__\.(?!torch\.classes)([\w.]+)\.(\w+)", spelled, text)


def _unannotated(function: Any) -> set[str]:
    try:
        if "# type: (" in inspect.getsource(function):
            return set()
        parameters = inspect.signature(function).parameters.values()
    except (OSError, TypeError, ValueError):
        return set()
    return {parameter.name for parameter in parameters if parameter.annotation is parameter.empty}


def schema_fact(schema: Any, function: Any = None, is_method: bool = False) -> str:
    """`function` is the source, which shows the parameters that are Tensors only by default."""
    parameters, result = schemas.parts(schema)
    inferred = {f"Tensor {name}" for name in _unannotated(function)} if function else set()
    parameters = [p.split()[1] if p.split("=")[0] in inferred else p for p in parameters]
    return "schema " + with_public_names(schemas.join(parameters[is_method:], result))


def refusal(error: BaseException) -> list[str]:
    """A refusal, unless the cause may lie in how this copy of torch was built or installed."""
    text = compiler.summary(error)
    hangs_on_build = re.search(r"No module named|has no attribute '?_(cuda|xpu|mps|dist)", text)
    return UNKNOWN if isinstance(error, ImportError) or hangs_on_build else [f"refusal {text}"]


def _declared_types(callee: Any, is_method: bool) -> Any:
    """The parameter types and result type in annotations or a type comment, or None."""
    get_signature = helper("get_signature")
    if get_signature.__code__.co_argcount == 1:
        return get_signature(callee)
    resolve = None
    if inspect.isfunction(callee) or inspect.ismethod(callee):
        resolve = helper("createResolutionCallbackFromClosure")(callee)
    return get_signature(callee, resolve, nowhere(), is_method)


def python_call(callee: Any, is_method: bool = False) -> list[str]:
    """What a call back into Python is checked against. A result of `...` follows the call."""
    if not helper("get_param_names"):
        return UNKNOWN
    try:
        helper("check_fn")(callee, nowhere())
        declared = _declared_types(callee, is_method)
        parameters = helper("get_param_names")(callee, 1)[is_method:]
        rest = ["..."] * helper("is_vararg")(callee)
    except Exception as error:
        return refusal(error)

    if declared is None:
        call = f"y = m.callee({', '.join('x' for _ in parameters)})"
        failure = None if is_method else compiler.error_of("x", call, callee=callee)
        if failure:
            return refusal(failure)
        if parameters == ["0"]:  # It has no signature that Python can see.
            return ["python-call"]
        return ["python-call", f"schema {schemas.join(parameters + rest, '...')}"]

    types, result = declared
    if len(types) != len(parameters) or any(t is None for t in [*types, result]):
        return UNKNOWN
    parameters = [f"{schemas.type_text(t)} {parameters[i]}" for i, t in enumerate(types)]
    text = schemas.join(parameters + rest, schemas.plain_result(f"({schemas.type_text(result)})"))
    return ["python-call", f"schema {with_public_names(text)}"]


def nowhere() -> Any:
    factory = torch._C._jit_tree_views.SourceRangeFactory
    try:
        return factory("", None, 0, 0).make_raw_range(0, 0)
    except TypeError:
        return factory("").make_raw_range(0, 0)


def _dispatch(function: Any) -> dict[str, Any] | None:
    found: dict[str, Any] | None = helper("_try_get_dispatched_fn")(function)
    return found


def _dispatched(dispatch: dict[str, Any]) -> list[str]:
    """The flags, then the signatures as the flags count up in binary, the first flag lowest."""
    flags, sides = [dispatch["arg_name"]], [dispatch["if_false"], dispatch["if_true"]]
    inner = [found for found in map(_dispatch, sides) if found]
    if inner:
        flags.append(inner[0]["arg_name"])
        sides = [found[side] for side in ("if_false", "if_true") for found in inner]
    facts = [fact for side in sides for fact in compiled(side)]
    if len(facts) != len(sides) or not all(fact.startswith("schema") for fact in facts):
        return UNKNOWN
    return [f"dispatch {' '.join(flags)}", *facts]


def compiled(function: Any) -> list[str]:
    """The facts of a Python function that compiled code calls."""
    dispatch = _dispatch(function)
    if dispatch:
        return _dispatched(dispatch)
    try:
        overloads = helper("_get_overloads") and helper("_get_overloads")(function)
        if overloads:
            return [schema_fact(overload.schema) for overload in overloads]
        if helper("try_compile_fn"):
            script = helper("try_compile_fn")(function, nowhere())
        else:
            script = helper("_try_compile_weak_script")(function)
    except Exception as error:
        return refusal(error)
    return python_call(function) if script is None else [schema_fact(script.schema, function)]
