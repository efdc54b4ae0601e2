"""The kinds of mutation. Each gives one random edit, or raises IndexError if it finds no place."""

from __future__ import annotations

import ast
import copy
import textwrap
from collections.abc import Callable
from random import Random

from .program import Edit, Program

Mutation = Callable[[Program, Random], Edit]
MUTATIONS: list[Mutation] = []

LITERALS = ["0", "1", "-1", "2.0", "0.5", "True", "False", "None", "'a'", "(1, 2)", "[1, 2]"]
LITERALS += ["[]", "()", "{}", "(1.0, 2.0)", "[1, 0.5]", "torch.ones(1)"]
ANNOTATIONS = ["int", "float", "bool", "str", "torch.Tensor", "Any", "List[int]", "List[float]"]
ANNOTATIONS += ["List[Tensor]", "Tuple[int, int]", "Tuple[Tensor, Tensor]", "Dict[str, Tensor]"]
ANNOTATIONS += ["Optional[{}]", "List[{}]", "Union[{}, int]", "Tuple[{}, ...]", "list", "None"]
WRAPPERS = ["int({})", "float({})", "bool({})", "len({})", "str({})", "list({})", "tuple({})"]
WRAPPERS += ["[{}]", "({},)", "-({})", "(not {})", "({})[0]", "({})[1:]", "({}).item()", "abs({})"]
WRAPPERS += ["({}).shape", "({}).float()", "({}).size(0)", "torch.tensor({})", "max({}, 1)"]
WRAPPERS += ["({} if torch.is_grad_enabled() else None)", "({} or 1)", "sum({})", "({}).tolist()"]
ATTRIBUTES = ["shape", "size", "dim", "sum", "mean", "max", "view", "reshape", "permute", "append"]
ATTRIBUTES += ["item", "numpy", "bool", "long", "T", "data", "split", "weight", "bias", "training"]
ATTRIBUTES += ["relu", "softmax", "cat", "stack", "zeros", "sqrt", "keys", "forward", "missing"]
KEYWORDS = ["dim", "axis", "keepdim", "dtype", "input", "p", "inplace", "size", "out"]
CONDITIONS = ["True", "False", "torch.is_grad_enabled()", "torch.jit.is_scripting()", "1 > 2"]
CONDITIONS += ["not torch.jit.is_scripting()"]
STATEMENTS = ["return", "return None", "return {}", "break", "continue", "raise ValueError('no')"]
STATEMENTS += ["{} = None", "{} = 0", "{} = []", "del {}", "print({})", "assert {} is not None"]
STATEMENTS += ["{} += 1", "first, second = {}", "for item in {}: pass", "self.cache = {}"]


def mutation(function: Mutation) -> Mutation:
    MUTATIONS.append(function)
    return function


def _values(program: Program) -> list[ast.expr]:
    """The expressions that compiled code reads as values."""
    return [
        node
        for node in program.nodes(ast.expr)
        if program.is_computed(node)
        and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        and not isinstance(node, (ast.Slice, ast.Starred))
        and not isinstance(parent := next(program.ancestors(node)), (ast.Attribute, ast.Expr))
        and node is not getattr(parent, "func", None)
    ]


def _local(program: Program, near: ast.AST, random: Random) -> str:
    """A parameter or variable of the function around `near`."""
    nodes = list(ast.walk(program.function_of(near) or near))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return random.choice(sorted(names | {n.arg for n in nodes if isinstance(n, ast.arg)}))


def _indented(text: str, statement: ast.stmt) -> str:
    """`text` as it must be to stand where `statement` does."""
    return textwrap.indent(text, " " * statement.col_offset).lstrip()


def _dedented(program: Program, statement: ast.stmt) -> str:
    return textwrap.dedent(" " * statement.col_offset + program.text(statement))


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


@mutation
def change_literal(program: Program, random: Random) -> Edit:
    literals = [node for node in _values(program) if isinstance(node, ast.Constant)]
    return program.replace(random.choice(literals), random.choice(LITERALS))


@mutation
def replace_value(program: Program, random: Random) -> Edit:
    return program.replace(random.choice(_values(program)), random.choice(LITERALS))


@mutation
def wrap_value(program: Program, random: Random) -> Edit:
    value = random.choice(_values(program))
    return program.replace(value, random.choice(WRAPPERS).format(program.text(value)))


@mutation
def use_other_variable(program: Program, random: Random) -> Edit:
    name = random.choice([node for node in program.nodes(ast.Name) if program.is_computed(node)])
    return program.replace(name, _local(program, name, random))


@mutation
def change_annotation(program: Program, random: Random) -> Edit:
    functions = [node for node in ast.walk(program.tree) if isinstance(node, ast.FunctionDef)]
    written = [node.returns for node in functions]
    written += [getattr(node, "annotation", None) for node in ast.walk(program.tree)]
    annotation = random.choice([node for node in written if node])
    return program.replace(annotation, random.choice(ANNOTATIONS).format(program.text(annotation)))


@mutation
def toggle_annotation(program: Program, random: Random) -> Edit:
    parameter = random.choice([node for node in program.nodes(ast.arg) if node.arg != "self"])
    added = "" if parameter.annotation else ": " + random.choice(ANNOTATIONS).format("Tensor")
    return program.replace(parameter, parameter.arg + added)


@mutation
def drop_local_annotation(program: Program, random: Random) -> Edit:
    target, value = random.choice(
        [(n.target, n.value) for n in program.nodes(ast.AnnAssign) if n.value]
    )
    return Edit(program.span(target)[1], program.span(value)[0], " = ")


@mutation
def change_default(program: Program, random: Random) -> Edit:
    defaults = [value for node in program.nodes(ast.arguments) for value in node.defaults]
    return program.replace(random.choice(defaults), random.choice(LITERALS))


@mutation
def change_operator(program: Program, random: Random) -> Edit:
    pairs = [(node, node.left, node.right) for node in program.nodes(ast.BinOp)]
    comparisons = [(node, node.left, node.comparators[0]) for node in program.nodes(ast.Compare)]
    logic = [(node, node.values[0], node.values[1]) for node in program.nodes(ast.BoolOp)]
    node, left, right = random.choice([*pairs, *comparisons, *logic])
    operators = ["+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "<<", "==", "<", "and", "or"]
    operator = random.choice([*operators, "is", "is not", "in"])
    return program.replace(node, f"(({program.text(left)}) {operator} ({program.text(right)}))")


@mutation
def change_assignment(program: Program, random: Random) -> Edit:
    sides = [(node.targets[0], node.value) for node in program.nodes(ast.Assign)]
    sides += [(node.target, node.value) for node in program.nodes(ast.AugAssign)]
    target, value = random.choice(sides)
    sign = random.choice([" = ", " += ", " *= ", " /= ", " //= ", " %= ", " |= ", ", extra = "])
    sign = random.choice([sign, f": {random.choice(ANNOTATIONS).format('Tensor')} = "])
    return Edit(program.span(target)[1], program.span(value)[0], sign)


@mutation
def change_arguments(program: Program, random: Random) -> Edit:
    original = random.choice([n for n in program.nodes(ast.Call) if program.is_computed(n)])
    call = copy.deepcopy(original)
    literal = _expression(random.choice(LITERALS))
    change = random.choice(["add", "keyword", "drop", "reverse", "name", "unname", "spread"])
    if change == "add":
        call.args.append(literal)
    elif change == "keyword":
        call.keywords.append(ast.keyword(random.choice(KEYWORDS), literal))
    elif change == "drop":
        (call.keywords or call.args).pop()
    elif change == "reverse":
        call.args.reverse()
    elif change == "name":
        call.keywords.append(ast.keyword(random.choice(KEYWORDS), call.args.pop()))
    elif change == "unname":
        call.args.append(call.keywords.pop(0).value)
    else:
        call.args[-1] = ast.Starred(call.args[-1])
    return program.replace(original, ast.unparse(call))


@mutation
def change_attribute(program: Program, random: Random) -> Edit:
    attributes = [node for node in program.nodes(ast.Attribute) if program.is_computed(node)]
    chosen = random.choice(attributes)
    name = random.choice(random.choice([ATTRIBUTES, [node.attr for node in attributes]]))
    _, stop = program.span(chosen)
    return Edit(stop - len(chosen.attr.encode()), stop, name)


@mutation
def change_index(program: Program, random: Random) -> Edit:
    chosen = random.choice([n for n in program.nodes(ast.Subscript) if program.is_computed(n)])
    indexes = ["0", "-1", "5", ":", "::2", "1:", "..., 0", "None", "'a'", "[0, 1]", "0.5", "0, 0"]
    index = random.choice([*indexes, _local(program, chosen, random)])
    return program.replace(chosen, f"({program.text(chosen.value)})[{index}]")


@mutation
def change_condition(program: Program, random: Random) -> Edit:
    tests = [node.test for node in program.nodes(ast.If)]
    tests += [node.test for node in program.nodes(ast.IfExp)]
    tests += [node.test for node in program.nodes(ast.While)]
    test = random.choice(tests)
    local, text = _local(program, test, random), program.text(test)
    forms = [f"not ({text})", f"({text}) or {local}", f"({text}) and {local} is not None", local]
    return program.replace(test, random.choice([*forms, f"isinstance({local}, int)", *CONDITIONS]))


@mutation
def remove_statement(program: Program, random: Random) -> Edit:
    return program.replace(random.choice(program.nodes(ast.stmt)), "pass")


@mutation
def insert_statement(program: Program, random: Random) -> Edit:
    before = random.choice(program.nodes(ast.stmt))
    added = random.choice(STATEMENTS).format(_local(program, before, random))
    return program.replace(before, _indented(f"{added}\n{_dedented(program, before)}", before))


@mutation
def swap_statements(program: Program, random: Random) -> Edit:
    first = random.choice(program.nodes(ast.stmt))
    block = getattr(next(program.ancestors(first)), "body", [])
    second = block[block.index(first) + 1 if first in block else len(block)]
    text = _indented(f"{_dedented(program, second)}\n{_dedented(program, first)}", first)
    return Edit(program.span(first)[0], program.span(second)[1], text)


@mutation
def nest_statement(program: Program, random: Random) -> Edit:
    statement = random.choice(program.nodes(ast.stmt))
    headers = [f"if {condition}:" for condition in CONDITIONS]
    headers += ["for _ in range(2):", "for _ in (1, 2):", "with torch.no_grad():"]
    headers += ["while torch.is_grad_enabled():"]
    body = textwrap.indent(_dedented(program, statement), "    ")
    return program.replace(statement, _indented(f"{random.choice(headers)}\n{body}", statement))


@mutation
def keep_one_branch(program: Program, random: Random) -> Edit:
    branch = random.choice(program.nodes(ast.If))
    kept = "\n".join(_dedented(program, s) for s in random.choice([branch.body, branch.orelse]))
    return program.replace(branch, _indented(kept or "pass", branch))


@mutation
def change_constructor_argument(program: Program, random: Random) -> Edit:
    built = program.nodes(ast.Call, in_constructor=True)
    built += [
        n for n in ast.walk(program.tree) if isinstance(n, ast.Call) and not program.function_of(n)
    ]
    values = [value for call in built for value in [*call.args, *(k.value for k in call.keywords)]]
    literal = random.choice([value for value in values if isinstance(value, ast.Constant)])
    return program.replace(literal, random.choice(LITERALS[:11]))


@mutation
def change_attribute_value(program: Program, random: Random) -> Edit:
    assignment = random.choice(program.nodes(ast.Assign, in_constructor=True))
    others = ["torch.nn.Identity()", "torch.nn.ModuleList()", "torch.relu", "lambda x: x", "{1}"]
    forms = [*LITERALS, *others, f"[{program.text(assignment.value)}]"]
    return program.replace(assignment.value, random.choice(forms))


@mutation
def remove_attribute(program: Program, random: Random) -> Edit:
    return program.replace(random.choice(program.nodes(ast.Assign, in_constructor=True)), "pass")


@mutation
def add_decorator(program: Program, random: Random) -> Edit:
    functions = [node for node in ast.walk(program.tree) if isinstance(node, ast.FunctionDef)]
    function = random.choice([node for node in functions if node.name != "__init__"])
    name = random.choice(["torch.jit.ignore", "torch.jit.unused", "torch.jit.export"])
    start, _ = program.span(function)
    return Edit(
        start, start, f"@{random.choice([name, 'torch.no_grad()'])}\n{' ' * function.col_offset}"
    )
