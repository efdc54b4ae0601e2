"""As much of `ast` as tells an import from an expression, which configuration languages ask."""

import re
from typing import Any

from _host import is_expression, is_known, is_unknown, unknown


class AST:
    pass


class Module(AST):
    def __init__(self, body: list[Any]) -> None:
        self.body = body


class Expr(AST):
    pass


class alias(AST):
    def __init__(self, name: str, asname: Any = None) -> None:
        self.name = name
        self.asname = asname


class Import(AST):
    def __init__(self, names: list[alias]) -> None:
        self.names = names


class ImportFrom(AST):
    def __init__(self, module: str, names: list[alias], level: int = 0) -> None:
        self.module = module
        self.names = names
        self.level = level


def parse(source: Any, filename: Any = None, mode: str = "exec", **options: Any) -> Any:
    if is_known(source) and mode == "exec":
        pattern = r"(?:from (\w[\w.]*) )?import ([\w.]+)(?: as (\w+))?\s*"
        match = source.startswith(("from ", "import ")) and re.fullmatch(pattern, source)
        if is_known(match) and match:
            names = [alias(match[2], match[3])]
            return Module([ImportFrom(match[1], names) if match[1] else Import(names)])
        if is_expression(source):
            return Module([Expr()])
    return unknown("syntax trees are not modelled")


def iter_child_nodes(node: Any) -> Any:
    if is_unknown(node) or not isinstance(node, Module):
        return unknown("syntax trees are not modelled")
    return iter(node.body)
