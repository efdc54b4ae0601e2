"""Rewrites the compiler's schemas to hold only what decides a call.

Defaults become `=_`, alias marks go, and every spelling of an int becomes `int`. Beyond torch's
own grammar, a parameter with no type is a Tensor for want of an annotation, `Class(name)` is a
compiled class, and `name(Tensor a, int b)` is a named tuple.
"""

from __future__ import annotations

import re
from typing import Any

_DEFAULT = re.compile(r"""=(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[[^\]]*\]|\([^)]*\)|[^,)]*)""")
_ALIAS_MARK = re.compile(
    r"(?<=[\w\]?)])(?<!Future)(?<!RRef)(?<!Await)\([\w$*!|]*(?: -> [\w*!|]+)?\)"
)
_SPELLINGS = {
    "int": "SymInt|ScalarType|Layout|MemoryFormat|QScheme|DeviceIndex",
    "bool": "SymBool",
    "float": "SymFloat",
    "str": "Dimname|string",
    "Scalar": "number",
    "NoneType": "None",
}


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def _plain_types(text: str) -> str:
    text = re.sub(r"Dict\[([^\]]*)\]", r"Dict(\1)", _ALIAS_MARK.sub("", text))
    for plain, spellings in _SPELLINGS.items():
        text = re.sub(rf"(?<![\w.])(?<![\w\]?)] )(?:{spellings})\b", plain, text)
    return re.sub(r"\.___torch_mangle_\d+", "", text)


def plain_result(text: str) -> str:
    results = split_list(text[1:-1]) if text.startswith("(") and text.endswith(")") else [text]
    if len(results) != 1:
        return text
    result = re.sub(r"(?<=[\w\]?)]) \w+$", "", results[0])
    return f"({result})" if result.startswith("(") else result


def _printed(schema: Any) -> str:
    try:
        return str(schema)
    except RuntimeError:  # Torch cannot print a list parameter whose default is one number.
        parameters = [
            f"{type_text(argument.type)} {argument.name}{'=_' * argument.has_default_value()}"
            for argument in schema.arguments
        ]
        return "f" + join(parameters, f"({type_text(schema.returns[0].type)})")


def parts(schema: Any) -> tuple[list[str], str]:
    """The parameters and the result of a schema, or of its text."""
    text = _plain_types(_DEFAULT.sub("=_", _printed(schema).split("(", 1)[1]))
    inside, result = text.rsplit(") -> ", 1)
    parameters = split_list(inside)
    # Some releases do not print the N of an optional `int[N]`.
    named = [index for index, parameter in enumerate(parameters) if parameter not in ("*", "...")]
    for position, argument in enumerate(getattr(schema, "arguments", [])):
        if argument.N:
            index = named[position]
            parameters[index] = parameters[index].replace("[]", f"[{argument.N}]", 1)
    return parameters, plain_result(result.strip() or "()")


def join(parameters: list[str], result: str) -> str:
    return f"({', '.join(parameters)}) -> {result}"


def text_of(schema: Any) -> str:
    """A schema without its name."""
    return join(*parts(schema))


def type_text(jit_type: Any) -> str:
    """One of the compiler's type objects, in the grammar of schemas."""
    return _from_annotation(str(jit_type))


def _from_annotation(text: str) -> str:
    generic = re.fullmatch(r"([A-Z]\w*)\[(.+)\]", text)
    if not generic:
        return _plain_types(text)
    name, inside = generic.groups()
    inside = ", ".join(_from_annotation(item) for item in split_list(inside))
    forms = {"List": f"{inside}[]", "Optional": f"{inside}?", "Tuple": f"({inside})"}
    return forms.get(name, f"{name}({inside})")
