"""A seed's text and tree. Edits change the text, so that comments and line numbers stay."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

Node = TypeVar("Node", bound=ast.AST)
Placed = ast.expr | ast.stmt | ast.arg | ast.keyword


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces the bytes from `start` to `stop`."""

    start: int
    stop: int
    text: str


class Program:
    def __init__(self, name: str, source: bytes) -> None:
        self.name = name
        self.source = source
        self.tree = ast.parse(source)
        self._line_starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        self._parents = {c: n for n in ast.walk(self.tree) for c in ast.iter_child_nodes(n)}

    @classmethod
    def read(cls, path: Path) -> Program:
        return cls(path.stem, path.read_bytes())

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        return next((a for a in self.ancestors(node) if isinstance(a, ast.FunctionDef)), None)

    def nodes(self, kind: type[Node], *, in_constructor: bool = False) -> list[Node]:
        """The nodes inside an `__init__`, or else inside any other function, but in no f-string."""
        return [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, kind)
            and (function := self.function_of(node))
            and (function.name == "__init__") == in_constructor
            and not any(isinstance(a, ast.JoinedStr) for a in self.ancestors(node))
        ]

    def is_computed(self, node: ast.AST) -> bool:
        """Whether an expression runs, as an annotation, a default or a decorator does not."""
        child = node
        for parent in self.ancestors(node):
            if isinstance(parent, ast.FunctionDef):
                return child in parent.body
            if child is getattr(parent, "annotation", None):
                return False
            child = parent
        return False

    def span(self, node: Placed) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return (
            self._line_starts[node.lineno - 1] + node.col_offset,
            self._line_starts[node.end_lineno - 1] + node.end_col_offset,
        )

    def line_at(self, offset: int) -> int:
        return self.source.count(b"\n", 0, offset) + 1

    def text(self, node: Placed) -> str:
        start, stop = self.span(node)
        return self.source[start:stop].decode()

    def replace(self, node: Placed, text: str) -> Edit:
        return Edit(*self.span(node), text)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        source = self.source
        for edit in sorted(edits, reverse=True):
            source = source[: edit.start] + edit.text.encode() + source[edit.stop :]
        return source
