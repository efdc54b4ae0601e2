"""Jinja's loops, tests and includes, with which some libraries generate their methods.

An expression is evaluated as Python. Where Jinja would read it otherwise, we give up.
"""

import os
import re
from collections.abc import Callable
from typing import Any

from _host import give_up, is_known, once, read_text

Names = dict[str, Any]
# The text or the tag's word, what follows that word, and the nodes up to the next tag of its block.
Node = tuple[str, str, list[Any]]

_CLOSERS = {"{": "}}", "%": "%}", "#": "#}"}


class _Filter:
    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        self.function = function
        self.args = args

    def __call__(self, *args: Any) -> "_Filter":
        return _Filter(self.function, *args)

    def __ror__(self, value: Any) -> Any:
        return self.function(value, *self.args)


_FILTERS = {
    "length": _Filter(len),
    "list": _Filter(list),
    "string": _Filter(str),
    "lower": _Filter(str.lower),
    "upper": _Filter(str.upper),
    "trim": _Filter(str.strip),
    "replace": _Filter(str.replace),
    "join": _Filter(lambda items, separator="": separator.join(map(str, items))),
}
_GLOBALS = {"true": True, "false": False, "none": None, "_filters": _FILTERS}


class _Loop:
    def __init__(self, position: int, length: int) -> None:
        self.index0, self.index, self.length = position, position + 1, length
        self.first, self.last = position == 0, position == length - 1


def _value(expression: str, names: Names) -> Any:
    if expression in names:
        return names[expression]
    if "|" in expression:
        # A filter binds more tightly than Python's `|`.
        if re.search(r"[-+*/%~].*\||['\"].*\|.*['\"].*\|", expression):
            give_up("this expression of a Jinja template is not evaluated")
        expression = re.sub(r"\|\s*(\w+)", r"|_filters['\1']", expression)
    try:
        return eval(f"({expression})", {}, names)
    except Exception:
        give_up("this expression of a Jinja template is not evaluated")


def _tokens(source: str, trim_blocks: bool, lstrip_blocks: bool) -> list[tuple[str, str]]:
    first, *pieces = re.split(r"\{(?=[{%#])", source)
    tokens = [("text", first)]
    for piece in pieces:
        inside, closer, text = piece[1:].partition(_CLOSERS[piece[0]])
        if not closer:
            give_up("this Jinja template is not understood")
        is_block = piece[0] != "{"
        before = tokens[-1][1]
        if inside.startswith("-"):
            tokens[-1] = ("text", before.rstrip())
        elif is_block and lstrip_blocks and not before.rpartition("\n")[2].strip():
            tokens[-1] = ("text", before.rstrip(" \t"))
        if inside.endswith("-"):
            text = text.lstrip()
        elif is_block and trim_blocks and text.startswith("\n"):
            text = text[1:]
        inside = inside.strip("-").strip()
        if piece[0] == "%":
            word, _, rest = inside.partition(" ")
            tokens.append((word, rest.strip()))
        elif piece[0] == "{":
            tokens.append(("value", inside))
        tokens.append(("text", text))
    return tokens


def _parse(source: str, trim_blocks: bool, lstrip_blocks: bool) -> list[Node]:
    """An `elif` or `else` becomes the node after the one that it continues."""
    blocks: list[list[Node]] = [[]]
    for word, rest in _tokens(source, trim_blocks, lstrip_blocks):
        if word in ("elif", "else", "endif", "endfor"):
            blocks.pop()
        if word not in ("endif", "endfor"):
            children: list[Node] = []
            blocks[-1].append((word, rest, children))
        if word in ("if", "elif", "else", "for"):
            blocks.append(children)
    return blocks[0]


class Template:
    def __init__(self, source: str, *, environment: Any = None, **options: Any) -> None:
        if not is_known(source):
            give_up("the text of this Jinja template is not known")
        self.environment = environment or Environment(**options)
        if source.endswith("\n") and not self.environment.keep_trailing_newline:
            source = source[:-1]
        layout = bool(self.environment.trim_blocks), bool(self.environment.lstrip_blocks)
        self._nodes = once(_parse, source, *layout)

    def render(self, *args: Any, **kwargs: Any) -> str:
        parts: list[str] = []
        self._run(self._nodes, {**_GLOBALS, **dict(*args, **kwargs)}, parts)
        return "".join(parts)

    def _run_loop(self, header: str, body: list[Node], names: Names, parts: list[str]) -> bool:
        targets, _, iterable = header.partition(" in ")
        items = list(_value(iterable, names))
        for position, item in enumerate(items):
            inner = {**names, "loop": _Loop(position, len(items))}
            values = item if "," in targets else [item]
            inner.update(zip(targets.replace(",", " ").split(), values, strict=True))
            self._run(body, inner, parts)
        return bool(items)

    def _run(self, nodes: list[Node], names: Names, parts: list[str]) -> None:
        is_settled = False
        for word, rest, children in nodes:
            if word == "text":
                parts.append(rest)
            elif word == "value":
                parts.append(str(_value(rest, names)))
            elif word == "for":
                is_settled = self._run_loop(rest, children, names, parts)
            elif word in ("if", "elif", "else"):
                if word == "if" or not is_settled:
                    is_settled = word == "else" or bool(_value(rest, names))
                    self._run(children if is_settled else [], names, parts)
            elif word == "include":
                parts.append(self.environment.get_template(_value(rest, names)).render(names))
            elif word == "set" and rest.partition("=")[0].strip().isidentifier():
                name, _, expression = rest.partition("=")
                names[name.strip()] = _value(expression, names)
            else:
                give_up(f"Jinja's `{word}` is not modelled")


class FileSystemLoader:
    def __init__(self, searchpath: Any) -> None:
        self.searchpath = searchpath


class Environment:
    def __init__(
        self,
        loader: Any = None,
        trim_blocks: bool = False,
        lstrip_blocks: bool = False,
        keep_trailing_newline: bool = False,
        **options: Any,
    ) -> None:
        if options:
            give_up("these options of Jinja are not modelled")
        self.loader = loader
        self.trim_blocks = trim_blocks
        self.lstrip_blocks = lstrip_blocks
        self.keep_trailing_newline = keep_trailing_newline

    def from_string(self, source: str) -> Template:
        return Template(source, environment=self)

    def get_template(self, name: str) -> Template:
        return self.from_string(read_text(os.path.join(self.loader.searchpath, name)))
