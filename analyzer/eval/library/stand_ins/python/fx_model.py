"""`torch.fx`: graphs, the proxies that record them, and the modules that are made of them.

As in torch, a graph becomes Python source, which the compiler then reads as it does any other.
"""

import contextlib
import inspect
import operator
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch
from _host import give_up, is_known, is_unknown, run_file, write_text

_BINARY = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
    "matmul": "@", "lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^",
}  # fmt: skip
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNARY = {"neg": "-", "invert": "~"}
_SYMBOLS = {
    getattr(operator, name): symbol
    for name, symbol in {**_BINARY, **_COMPARISONS, **_UNARY}.items()
}


def map_aggregate(value: Any, function: Callable[[Any], Any]) -> Any:
    if is_unknown(value):
        give_up("a value in this `torch.fx` graph is not known")
    if type(value) in (tuple, list):
        if not is_known(value):
            give_up("the length of a value in this `torch.fx` graph is not known")
        return type(value)(map_aggregate(item, function) for item in value)
    if type(value) is dict:
        return {key: map_aggregate(item, function) for key, item in value.items()}
    if type(value) is slice:
        return slice(*map_aggregate((value.start, value.stop, value.step), function))
    return function(value)


def map_arg(value: Any, function: Callable[[Any], Any]) -> Any:
    return map_aggregate(value, lambda item: function(item) if type(item) is Node else item)


class Node:
    def __init__(
        self, graph: "Graph", name: str, op: str, target: Any, args: Any, kwargs: Any, type: Any
    ) -> None:
        self.graph, self.name, self.op, self.target = graph, name, op, target
        self.args, self.kwargs, self.type = tuple(args), dict(kwargs), type
        self.meta: dict[str, Any] = {}

    @property
    def all_input_nodes(self) -> list["Node"]:
        found: list[Node] = []
        map_arg((self.args, self.kwargs), found.append)
        return list(dict.fromkeys(found))

    @property
    def users(self) -> dict["Node", None]:
        later = self.graph._nodes[self.graph._nodes.index(self) + 1 :]
        return dict.fromkeys(node for node in later if self in node.all_input_nodes)

    def replace_input_with(self, old: "Node", new: "Node") -> None:
        self.args, self.kwargs = map_arg(
            (self.args, self.kwargs), lambda node: new if node is old else node
        )

    def replace_all_uses_with(self, new: "Node") -> list["Node"]:
        users = list(self.users)
        for user in users:
            user.replace_input_with(self, new)
        return users


class Graph:
    def __init__(self, owning_module: Any = None, tracer_cls: Any = None) -> None:
        self._nodes: list[Node] = []
        self._made = 0
        # New nodes go before this one, or at the end.
        self._next: Node | None = None

    @property
    def nodes(self) -> list[Node]:
        return list(self._nodes)

    def create_node(
        self,
        op: str,
        target: Any,
        args: Any = None,
        kwargs: Any = None,
        name: Any = None,
        type_expr: Any = None,
    ) -> Node:
        self._made += 1
        name = target if op == "placeholder" else name or f"_node_{self._made}"
        node = Node(self, name, op, target, args or (), kwargs or {}, type_expr)
        self._nodes.insert(
            len(self._nodes) if self._next is None else self._nodes.index(self._next), node
        )
        return node

    def placeholder(
        self, name: str, type_expr: Any = None, default_value: Any = inspect.Parameter.empty
    ) -> Node:
        default = () if default_value is inspect.Parameter.empty else (default_value,)
        return self.create_node("placeholder", name, default, type_expr=type_expr)

    def get_attr(self, qualified_name: str, type_expr: Any = None) -> Node:
        return self.create_node("get_attr", qualified_name)

    def call_function(self, the_function: Any, args: Any = None, kwargs: Any = None) -> Node:
        return self.create_node("call_function", the_function, args, kwargs)

    def call_method(self, method_name: str, args: Any = None, kwargs: Any = None) -> Node:
        return self.create_node("call_method", method_name, args, kwargs)

    def call_module(self, module_name: str, args: Any = None, kwargs: Any = None) -> Node:
        return self.create_node("call_module", module_name, args, kwargs)

    def output(self, result: Any, type_expr: Any = None) -> Node:
        return self.create_node("output", "output", (result,), type_expr=type_expr)

    def node_copy(
        self, node: Node, arg_transform: Callable[[Node], Any] = lambda node: node
    ) -> Node:
        args, kwargs = map_arg((node.args, node.kwargs), arg_transform)
        return self.create_node(node.op, node.target, args, kwargs, type_expr=node.type)

    def erase_node(self, node: Node) -> None:
        self._nodes.remove(node)

    @contextlib.contextmanager
    def inserting_before(self, node: Node | None) -> Iterator[None]:
        earlier, self._next = self._next, node
        yield
        self._next = earlier

    def inserting_after(self, node: Node) -> Any:
        return self.inserting_before([*self._nodes, None][self._nodes.index(node) + 1])

    def lint(self) -> None:
        pass


class TraceError(ValueError):
    pass


class GraphAppendingTracer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def create_proxy(self, kind: str, target: Any, args: Any, kwargs: Any) -> "Proxy":
        args, kwargs = map_aggregate(
            (args, kwargs), lambda item: item.node if isinstance(item, Proxy) else item
        )
        return Proxy(self.graph.create_node(kind, target, args, kwargs), self)


class Proxy:
    def __init__(self, node: Node, tracer: Any = None) -> None:
        self.node = node
        self.tracer = tracer or GraphAppendingTracer(node.graph)

    def _record(self, function: Any, *args: Any) -> "Proxy":
        proxy: Proxy = self.tracer.create_proxy("call_function", function, args, {})
        return proxy

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Attribute(self, name)

    def __getitem__(self, index: Any) -> "Proxy":
        return self._record(operator.getitem, self, index)

    def __bool__(self) -> bool:
        raise TraceError("a traced value cannot decide control flow")

    def __iter__(self) -> Any:
        give_up("unpacking a traced value of `torch.fx` is not modelled")

    def __len__(self) -> int:
        give_up("the length of a traced value of `torch.fx` is not modelled")

    def __torch_function__(
        self, function: Any, kinds: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function.__module__ == "torch.Tensor":
            return self.tracer.create_proxy("call_method", function.__name__, args, kwargs or {})
        return self.tracer.create_proxy("call_function", function, args, kwargs or {})


def _add_operator(name: str) -> None:
    function, stem = getattr(operator, name), name.rstrip("_")
    setattr(Proxy, f"__{stem}__", lambda self, *other: self._record(function, self, *other))
    if name in _BINARY:
        setattr(Proxy, f"__r{stem}__", lambda self, other: self._record(function, other, self))


for _name in [*_BINARY, *_COMPARISONS, *_UNARY]:
    _add_operator(_name)


class Attribute(Proxy):
    """It becomes a node only if it is used as a value, and not called as a method."""

    def __init__(self, root: Proxy, attr: str) -> None:
        self.root, self.attr, self.tracer = root, attr, root.tracer

    def __getattr__(self, name: str) -> Any:
        if name != "node":
            return super().__getattr__(name)
        self.node = self._record(getattr, self.root, self.attr).node
        return self.node

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.tracer.create_proxy("call_method", self.attr, (self.root, *args), kwargs)


class _Writer:
    """Writes the `forward` of a graph module."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.module = types.ModuleType("fx")
        self.count = 0

    def _held(self, holder: Any, value: Any) -> str:
        self.count += 1
        setattr(holder, f"_value_{self.count}", value)
        return f"_value_{self.count}"

    def _text(self, value: Any) -> str:
        kind = type(value)
        if kind is Node:
            return str(value.name)
        if kind in (tuple, list):
            items = "".join(f"{self._text(item)}, " for item in value)
            return f"({items})" if kind is tuple else f"[{items}]"
        if kind is dict:
            return (
                "{" + ", ".join(f"{key!r}: {self._text(item)}" for key, item in value.items()) + "}"
            )
        if kind is slice:
            bounds = (value.start, value.stop, value.step)
            return ":".join(
                "" if bound is None else self._text(bound) for bound in bounds
            ).removesuffix(":")
        if value is None or value is ...:
            return "None" if value is None else "..."
        if (
            kind in (bool, int, float, str)
            and is_known(value)
            and repr(value) not in ("inf", "-inf", "nan")
        ):
            return f"({value!r})" if repr(value).startswith("-") else repr(value)
        # An attribute gives the compiler the type, which is all that it needs.
        return "self." + self._held(self.owner, value)

    def _member(self, path: str) -> str:
        text = "self"
        for name in path.split("."):
            text = f"{text}.{name}" if name.isidentifier() else f"getattr({text}, {name!r})"
        return text

    def _expression(self, node: Node) -> str:
        if node.op == "get_attr":
            return self._member(node.target)
        is_function = node.op == "call_function"
        if is_function and node.target is operator.getitem:
            index = node.args[1] if type(node.args[1]) is tuple else (node.args[1],)
            return f"{self._text(node.args[0])}[{', '.join(map(self._text, index))}]"
        args = [self._text(argument) for argument in node.args]
        if is_function and node.target is getattr:
            return f"{args[0]}.{node.args[1]}"
        if is_function and node.target in _SYMBOLS:
            return (
                f" {_SYMBOLS[node.target]} ".join(args)
                if args[1:]
                else _SYMBOLS[node.target] + args[0]
            )
        args += [f"{name}={self._text(argument)}" for name, argument in node.kwargs.items()]
        if node.op == "call_method":
            return f"{args[0]}.{node.target}({', '.join(args[1:])})"
        callee = self._held(self.module, node.target) if is_function else self._member(node.target)
        return f"{callee}({', '.join(args)})"

    def forward(self, graph: Graph) -> Any:
        parameters, lines, result = ["self"], [], ""
        for node in graph.nodes:
            annotation = "" if node.type is None else self._held(self.module, node.type)
            if node.op == "placeholder":
                default = f" = {self._text(node.args[0])}" if node.args else ""
                parameters.append(node.name + (annotation and f": {annotation}") + default)
            elif node.op == "output":
                result = annotation and f" -> {annotation}"
                lines.append(f"    return {self._text(node.args[0])}\n")
            else:
                lines.append(f"    {node.name} = {self._expression(node)}\n")
        path = "/<code generated by torch.fx>"
        write_text(path, f"def forward({', '.join(parameters)}){result}:\n{''.join(lines)}")
        self.module.__file__ = path
        return run_file(self.module, path).forward


def _copy_member(root: Any, owner: Any, path: str) -> None:
    *parents, name = path.split(".")
    value = root[path] if isinstance(root, dict) else operator.attrgetter(path)(root)
    for parent in parents:
        if parent not in owner._modules:
            owner.add_module(parent, torch.nn.Module())
        owner = getattr(owner, parent)
    setattr(owner, name, value)


class GraphModule(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, root: Any, graph: Graph, class_name: str = "GraphModule") -> None:
        super().__init__()
        for node in graph.nodes:
            if node.op in ("get_attr", "call_module"):
                _copy_member(root, self, node.target)
        self._class_name = class_name
        self.graph = graph

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "graph":
            self.recompile()

    def recompile(self) -> None:
        forward = _Writer(self).forward(self.graph)
        self.__class__ = type(self._class_name, (GraphModule,), {"forward": forward})


class Tracer(GraphAppendingTracer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(Graph())

    def is_leaf_module(self, m: Any, module_qualified_name: str) -> bool:
        return bool(type(m).__module__.startswith("torch.nn")) and not isinstance(
            m, torch.nn.Sequential
        )

    def _recorder(self, path: str) -> Callable[..., Proxy]:
        return lambda *args, **kwargs: self.create_proxy("call_module", path, args, kwargs)

    def trace(self, root: Any, concrete_args: Any = None) -> Graph:
        if concrete_args:
            give_up("`concrete_args` of `torch.fx` are not modelled")
        own = {name for cls in type(self).__mro__[:-3] for name in vars(cls)}
        if own & {"call_module", "create_arg", "create_node", "create_proxy", "getattr", "proxy"}:
            give_up("this tracer of `torch.fx` is not modelled")
        is_module = isinstance(root, torch.nn.Module)
        self.graph, self.root = Graph(), root if is_module else torch.nn.Module()
        function = root.forward if is_module else root
        signature = inspect.signature(function)

        def declared(annotation: Any) -> Any:
            return None if annotation is signature.empty else annotation

        inputs = []
        for name, parameter in signature.parameters.items():
            if parameter.kind != parameter.POSITIONAL_OR_KEYWORD or isinstance(
                parameter.annotation, str
            ):
                give_up("tracing a function with these parameters is not modelled")
            inputs.append(
                Proxy(
                    self.graph.placeholder(name, declared(parameter.annotation), parameter.default),
                    self,
                )
            )
        leaves = [
            (path, m)
            for path, m in self.root.named_modules()
            if path and self.is_leaf_module(m, path)
        ]
        for path, leaf in leaves:
            leaf.forward = self._recorder(path)
        try:
            output = self.create_proxy("output", "output", (function(*inputs),), {})
        finally:
            for _, leaf in leaves:
                del leaf.forward
        output.node.type = declared(signature.return_annotation)
        return self.graph


def symbolic_trace(root: Any, concrete_args: Any = None) -> GraphModule:
    tracer = Tracer()
    graph = tracer.trace(root, concrete_args)
    return GraphModule(
        tracer.root, graph, root.__name__ if inspect.isfunction(root) else type(root).__name__
    )
