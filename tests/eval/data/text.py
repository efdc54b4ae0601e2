"""`re`, `repr` and the methods of `str`."""

import ast
import enum
import re
import textwrap
import typing

match = re.match(r"(?P<kind>[a-z]+)(\d+)?_(?P<size>\d+)", "conv_32x")
assert match.groupdict() == {"kind": "conv", "size": "32"} and match.groups("") == ("conv", "", "32")
assert match["size"] == "32" and match.span(3) == (5, 7) and match.group(1, 2) == ("conv", None)
assert re.sub(r"(?<!^)(?=[A-Z])", "_", "ResNetBlock").lower() == "res_net_block"
assert re.sub(r"(\w)(?P<b>\d)", r"\g<b>\1", "a1 b2") == "1a 2b"
assert re.sub(r"\d+", lambda m: str(2 * int(m[0])), "3x4x5", count=2) == "6x8x5"
assert re.sub("x*", "-", "axb") == "-a--b-" and re.split(r"(,)\s*", "a, b,c", maxsplit=1) == ["a", ",", "b,c"]
assert re.findall(r"\bre\w*", "Relu prelu relu6", re.I) == ["Relu", "relu6"]
assert [m.start() for m in re.finditer("^a", "a\na", flags=re.M)] == [0, 2]
assert re.search("a$", "a\n") and not re.search(r"a\Z", "a\n") and re.fullmatch("(?s)a.b", "a\nb")
assert re.compile(r"a{2,}{").match("aaa{") and re.compile("[^a-c]+?d").search("axyd")[0] == "xyd"
assert re.escape("a.b-c_d") == r"a\.b\-c_d"
assert "leaky_relu2d x".title() == "Leaky_Relu2D X" and "A_1".isupper() and not "1".islower()
assert "a\n\nb\n".splitlines() == ["a", "", "b"] and "a.b.c".find(".", 2) == 3 and "a.b.c".rindex(".") == 3
assert "_a1".isidentifier() and not "1a".isidentifier()
assert textwrap.dedent("\n    a\n      b\n  \n") == "\na\n  b\n\n"


class Shade(enum.Enum):
    DARK = 1


assert repr({"a": ["it's", 'a"\n\\'], 1: None}) == """{'a': ["it's", 'a"\\n\\\\'], 1: None}"""
assert str(int) == "<class 'int'>" and str(Shade) == "<enum 'Shade'>" and str(list[int]) == "list[int]"
assert str(typing.Optional[typing.Tuple[float, ...]]) == "typing.Optional[typing.Tuple[float, ...]]"
statement = next(ast.iter_child_nodes(ast.parse("from a.b import c as d")))
assert (statement.module, statement.names[0].name, statement.names[0].asname) == ("a.b", "c", "d")
assert isinstance(ast.parse("imports + 1").body[0], ast.Expr)
