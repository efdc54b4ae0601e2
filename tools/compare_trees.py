#!/usr/bin/env python3
"""Compare scriptlint's syntax trees with CPython's, node for node and span for span.

Run it with the newest Python you have, since that is the judge:

    ninja -C build-dev print_tree
    python3.13 tools/compare_trees.py build-dev/print_tree FOLDER...
    python3.13 tools/compare_trees.py build-dev/print_tree FOLDER... --mutants 20000

With --mutants it damages statements of those files at random, to see that both parsers also
refuse the same code.
"""

import argparse
import ast
import io
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import tokenize
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OPERATORS = dict(
    zip(
        "Add Sub Mult MatMult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor Not USub UAdd "
        "Invert Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn And Or".split(),
        "+,-,*,@,/,//,%,**,<<,>>,&,|,^,not,-,+,~,==,!=,<,<=,>,>=,is,is not,in,not in,and,or".split(
            ","
        ),
        strict=True,
    )
)

# For the nodes that print field by field: the head, then the fields. See analyzer/syntax/print.h.
SHAPES = {
    "Attribute": ". value attr",
    "Subscript": "index value slice",
    "Slice": "slice lower upper step",
    "Call": "call func args keywords",
    "Starred": "star value",
    "IfExp": "if-else test body orelse",
    "Tuple": "tuple elts",
    "List": "list elts",
    "Set": "set elts",
    "ListComp": "list-for _ elt generators",
    "SetComp": "set-for _ elt generators",
    "DictComp": "dict-for key value generators",
    "GeneratorExp": "generator _ elt generators",
    "Lambda": "lambda args body",
    "NamedExpr": ":= target value",
    "Await": "await value",
    "Yield": "yield value",
    "YieldFrom": "yield-from value",
    "Expr": "do value",
    "Assign": "assign targets value",
    "AnnAssign": "annotate target annotation value",
    "AugAssign": "update op target value",
    "Return": "return value",
    "Raise": "raise exc cause",
    "Assert": "assert test msg",
    "Delete": "del targets",
    "Pass": "pass",
    "Break": "break",
    "Continue": "continue",
    "If": "if test body orelse",
    "While": "while test body orelse",
    "For": "for target iter body orelse",
    "AsyncFor": "async-for target iter body orelse",
    "With": "with items body",
    "AsyncWith": "async-with items body",
    "Try": "try body handlers orelse finalbody",
    "TryStar": "try body handlers orelse finalbody",
    "Match": "match subject cases",
    "FunctionDef": "def name decorator_list args returns body",
    "AsyncFunctionDef": "async-def name decorator_list args returns body",
    "ClassDef": "class name decorator_list bases keywords body",
    "Import": "import names",
    "Global": "global names",
    "Nonlocal": "nonlocal names",
    "Compare": "compare ops operands",
    "keyword": "= arg value",
    "withitem": "as context_expr optional_vars",
    "alias": "as name asname",
    "match_case": "case guard body",
    "ExceptHandler": "except type name body",
}


def quoted(value: str | bytes) -> str:
    data = value if isinstance(value, bytes) else value.encode("utf-8", "surrogatepass")
    escaped = re.sub(rb"[^ !#-\[\]-~]", lambda match: b"\\x%02x" % match[0][0], data)
    return ("b" if isinstance(value, bytes) else "") + f'"{escaped.decode()}"'


class Printer:
    """Prints CPython's tree as analyzer/syntax/print.cpp prints ours."""

    def __init__(self, text: str) -> None:
        lengths = (len(line) + 1 for line in text.encode().split(b"\n"))
        self.line_starts = [0, 0, *itertools.accumulate(lengths)]

    def show(self, node: Any) -> str:
        if node is None or isinstance(node, str):
            return node or "_"
        if isinstance(node, list):
            return "[" + " ".join(map(self.show, node)) + "]"
        if not isinstance(node, ast.expr | ast.stmt):
            return self.contents(node)
        begin = self.line_starts[node.lineno] + node.col_offset
        end = self.line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return f"{self.contents(node)}@{begin}:{end}"

    def group(self, *parts: Any) -> str:
        return "(" + " ".join(map(self.show, parts)) + ")"

    def contents(self, node: Any) -> str:
        kind = type(node).__name__
        if kind in OPERATORS:
            return OPERATORS[kind]
        if kind == "Compare":
            node.operands = [node.left, *node.comparators]
        if kind in SHAPES:
            head, *fields = SHAPES[kind].split()
            return self.group(head, *(getattr(node, field, None) for field in fields))
        match node:
            case ast.Name():
                return node.id
            case ast.Constant():
                return self.constant(node.value)
            case ast.UnaryOp():
                return self.group(node.op, node.operand)
            case ast.BinOp():
                return self.group(node.op, node.left, node.right)
            case ast.BoolOp():
                # Ours nests to the left, so its inner nodes have no span in CPython.
                left = self.show(node.values[0])
                for value in node.values[1:]:
                    left = self.group(node.op, left, value) + "@?"
                return left.removesuffix("@?")
            case ast.Dict():
                items = zip(node.keys, node.values, strict=True)
                return self.group("dict", [self.group(":", *item) for item in items])
            case ast.JoinedStr():
                return self.group("f-string", self.parts(node))
            case ast.comprehension():
                head = "async-for" if node.is_async else "for"
                return self.group(head, node.target, node.iter, node.ifs)
            case ast.arguments():
                return self.show(list(self.parameters(node)))
            case ast.ImportFrom():
                return self.group("from", "." * node.level + (node.module or ""), node.names)
        assert kind == "TypeAlias", kind
        return self.group("type", node.name.id, node.value)

    def constant(self, value: object) -> str:
        if isinstance(value, str | bytes):
            return quoted(value)
        if isinstance(value, float):
            return f"(float {value:.17g})"
        if isinstance(value, complex):
            return "(complex)"
        if isinstance(value, int) and value >= 2**63:
            return "(huge-int)"
        return "..." if value is ... else repr(value)

    def parts(self, string: Any) -> list[str]:
        def show_part(part: Any) -> str:
            if isinstance(part, ast.Constant):
                return self.constant(part.value)
            conversion = chr(part.conversion) if part.conversion > 0 else None
            return self.group("field", part.value, conversion, self.parts(part.format_spec))

        return [text for text in map(show_part, getattr(string, "values", [])) if text != '""']

    def parameters(self, node: ast.arguments) -> Iterator[str]:
        def show_one(kind: str, parameter: ast.arg, default: ast.expr | None = None) -> str:
            return self.group(kind, parameter.arg, parameter.annotation, default)

        positional = node.posonlyargs + node.args
        defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
        for parameter, default in zip(positional, defaults, strict=True):
            yield show_one("param" if parameter in node.args else "positional", parameter, default)
        if node.vararg:
            yield show_one("*", node.vararg)
        for parameter, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
            yield show_one("keyword", parameter, default)
        if node.kwarg:
            yield show_one("**", node.kwarg)


def read_source(path: Path) -> str:
    data = path.read_bytes()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")


def first_difference(expected: str, actual: str) -> str | None:
    """`@?` in the expected text stands for any span."""
    position = 0
    for piece in expected.split("@?"):
        if position:
            span = re.compile(r"@\d+:\d+").match(actual, position)
            position = span.end() if span else position
        if not actual.startswith(piece, position):
            same = len(os.path.commonprefix([piece, actual[position:]]))
            start = max(same - 60, 0)
            ours = actual[position + start : position + same + 60]
            return f"\n  CPython: {piece[start : same + 60]}\n  ours:    {ours}"
        position += len(piece)
    return None if position == len(actual) else "ours goes on"


def judge(path: Path, ours: str) -> tuple[str, str]:
    """The outcome for one file, and the details if it is a fault of ours."""
    is_refused = ours.startswith("error ")
    try:
        text = read_source(path)
        tree = ast.parse(text)
        if is_refused:
            compile(tree, path, "exec")  # Some rules of syntax are only checked here.
    except (SyntaxError, ValueError) as error:
        return ("both refuse", "") if is_refused else ("wrongly accepted", str(error))
    if is_refused:
        return "wrongly refused", ours
    expected = "\n".join(map(Printer(text).show, tree.body))
    if "\\N{" in text:  # We leave named escapes as written.
        expected, ours = (re.sub(r'"[^"]*"', '""', printed) for printed in (expected, ours))
    difference = first_difference(expected, ours)
    return ("different tree", difference) if difference else ("same tree", "")


def our_trees(printer: str, files: list[Path]) -> Iterator[tuple[Path, str]]:
    for start in range(0, len(files), 100):
        batch = files[start : start + 100]
        output = subprocess.run([printer, *batch], stdout=subprocess.PIPE, check=True).stdout
        trees = re.split(r"(?m)^=== .*\n", output.decode(errors="replace"))[1:]
        yield from zip(batch, (tree.removesuffix("\n") for tree in trees), strict=True)


SPLINTERS = (
    "* ** := = : , . ( ) [ ] { } ; @ - & ^ | < -> += / ... 1 1.5 'a' b'a' f'{a}' f'{a=!r:>{b}}' "
    "None a as if else for in not is and or lambda yield await async from import del with type "
    "match case print \\ # \n \t"
).split(" ")


def write_mutants(files: list[Path], count: int, folder: Path) -> list[Path]:
    rng = random.Random(0)
    statements: list[str] = []
    for path in rng.sample(files, min(len(files), 200)):
        try:
            tree = ast.parse(read_source(path))
        except (SyntaxError, ValueError):
            continue
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
        texts = map(ast.unparse, rng.sample(nodes, min(len(nodes), 100)))
        statements += (text for text in texts if len(text) < 200)
    mutants = []
    for index in range(count):
        words = re.findall(r"\w+|\s+|.", rng.choice(statements))
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(words) + 1)
            splinter = rng.choice(SPLINTERS)
            words[place : place + rng.randint(0, 1)] = rng.choice(
                [[], [splinter], [f" {splinter} "]]
            )
        body = "".join(words).replace("\n", "\n  ")
        mutants.append(folder / f"{index}.py")
        mutants[-1].write_text(f"async def f():\n for _ in _:\n  {body}\n", encoding="utf-8")
    return mutants


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("printer", help="the print_tree program")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--mutants", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)

    files = [file for path in args.paths for file in sorted(path.rglob("*.py")) or [path]]
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        if args.mutants:
            files = write_mutants(files, args.mutants, Path(folder))
        for path, ours in our_trees(args.printer, files):
            outcome, details = judge(path, ours)
            outcomes[outcome] += 1
            if details:
                print(f"{repr(path.read_text()) if args.mutants else path}: {outcome}: {details}")
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common()))
    return 0 if set(outcomes) <= {"same tree", "both refuse"} else 1


if __name__ == "__main__":
    sys.exit(main())
