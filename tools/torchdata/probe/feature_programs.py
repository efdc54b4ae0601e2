"""The programs that tell whether a release has each `Feature`."""

from __future__ import annotations

import textwrap


def _function(parameters: str, *body: str, result: str = "") -> str:
    lines = "".join(f"    {line}\n" for line in body)
    return f"@script\ndef f({parameters}){result and ' -> ' + result}:\n{lines}"


def _module(setup: str, *body: str, members: str = "") -> str:
    return (
        "class M(nn.Module):\n"
        f"    def __init__(self):\n        super().__init__()\n        {setup}\n"
        f"{members}"
        "    def forward(self, x):\n"
        + "".join(f"        {line}\n" for line in body)
        + "script(M())\n"
    )


def _scope(result: str = "None", value: str = "None") -> str:
    return (
        "class Scope(object):\n"
        "    def __init__(self):\n        self.depth = 0\n"
        "    def __enter__(self) -> int:\n        return 1\n"
        f"    def __exit__(self, a: Any, b: Any, c: Any) -> {result}:\n        return {value}\n"
    )


_FUTURE = "from __future__ import annotations\n"
_PAIR = "class Pair(NamedTuple):\n    value: Tensor\n    count: int"
_PLAIN = "class Plain(object):\n    def __init__(self):\n        self.n = 1\n"
_NEGATE = (
    "class Negate(torch.autograd.Function):\n"
    "    @staticmethod\n    def forward(ctx, x):\n        return -x\n"
)
_PROPERTY = "    @property\n    def gain(self) -> float:\n        return 2.0\n"
_HOOK = "def hook(self, inputs: Tuple[Tensor]) -> None:\n    print({})\n"
_HOOKED = _module("self.register_forward_pre_hook(hook)", "return x")
_NO_GRAD = "@script\n@torch.no_grad()\ndef f(x):\n    {}\n    return x\n"
_LAYERS = "self.layers = nn.ModuleList([nn.ReLU(), nn.Tanh()])"
_INTERFACE = "@torch.jit.interface\nclass Layer(nn.Module):\n" + (
    "    def forward(self, input: Tensor) -> Tensor:\n        {}\n        pass\n"
)
_ARCHIVE = "import io\narchive = io.BytesIO()\ntorch.jit.save({}, archive)\narchive.seek(0)\n"
_CONVOLUTION = "script(nn.Sequential(nn.Conv2d(3, 8, 3)).eval())"
_COMMENTED = "@torch.jit.ignore\ndef g(x):\n    # type" + ": (Tensor) -> {}\n    return x\n"
_CALLEE = "def g(x):\n    return {}\n"

# A release has the feature when it compiles the program.
ACCEPTED = {
    "FString": _function("n: int", "return f'layer{n}'"),
    "AnnotatedAssignment": _function("x", "out: List[int] = []", "return out"),
    "Delete": _function("x", "y = x", "del x", "return y"),
    "DeleteSeveral": _function("a, b", "y = a + b", "del a, b", "return y"),
    "BreakAndContinue": _function("n: int", "while n > 0:", "    break", "return n"),
    "ReturnInLoop": _function("n: int", "for i in range(n):", "    return i", "return n"),
    "InOperator": _function("n: int", "return n not in [1, 3]"),
    "SliceStep": _function("x", "return x[::2]"),
    "ModuloAssignment": _function("x", "x %= 8", "return x"),
    "BitwiseAssignment": _function("a, b", "a |= b", "return a"),
    "PowerAssignment": _function("x", "x **= 2", "return x"),
    "ShiftOperator": _function("n: int", "return n << 1"),
    "KeywordOnlyParameter": _function("x, *, gain: float", "return x * gain"),
    "WithName": _scope() + _function("x", "s = Scope()", "with s:", "    y = x", "return y"),
    "WithCall": _scope() + _function("x", "with Scope():", "    y = x", "return y"),
    "DictComprehension": _function("ns: List[int]", "return {n: n for n in ns}"),
    "GeneratorExpression": _function("xs: List[Tensor]", "return list(x * 2 for x in xs)"),
    "ComplexLiteral": _function("x", "return x * 1j"),
    "ComplexLiteralAsReal": _function("", "return 1j", result="int"),
    "TypeIgnoreComment": _function("x", "return x  # type" + ": ignore"),
    "TypeIgnoreCode": _function("x", "return x  # type" + ": ignore[operator]"),
    "CommentAtColumnZero": "if True:\n    @script\n    def f(x):\n# note\n        return x\n",
    "Enum": "class Mode(enum.Enum):\n    SUM = 1\n" + _function("", "return Mode.SUM.value"),
    "Union": _function("value: Union[int, str]", "return value"),
    "UnionOperator": _FUTURE + _function("n: int | None", "return n"),
    "BuiltinGenerics": _FUTURE + _function("ns: list[int]", "return ns[0]"),
    "TensorSubclassAnnotation": _function("ids: torch.LongTensor", "return ids + 1"),
    "NamedTupleDefaults": _PAIR + " = 1\n" + _function("pair: Pair", "return pair.count"),
    "NamedTupleStringAnnotations": _FUTURE + _PAIR + "\n" + _function("x", "return Pair(x, 1)"),
    "Dataclass": "@script\n@dataclasses.dataclass\nclass Options:\n    gain: float\n",
    "MixedLiteral": _function("x", "return [x, 1]"),
    "UnannotatedNoneDefault": _function("x, mask=None", "return x"),
    "MutableDefault": _function("sizes: List[int] = [1, 1]", "return sizes"),
    "ResultAnnotationAsHint": _function("", "return []", result="List[int]"),
    "WiderDictValues": _function(
        "sizes: Dict[str, int]", "return sizes", result="Dict[str, Optional[int]]"
    ),
    "LocalNameInAnnotation": "def make():\n"
    + textwrap.indent("@script\n" + _PLAIN + _function("plain: Plain", "return plain.n"), "    ")
    + "make()\n",
    "PercentFormat": _function("n: int", "return 'layer%d' % n"),
    "SubstringTest": _function("name: str", "return 'bias' in name"),
    "TupleSliceStep": _function("size: Tuple[int, int]", "return size[::-1]"),
    "ListIndexInTuple": _function("x", "return x[:, [0, 2]]"),
    "DictKeywords": _function("x", "return dict(a=x)"),
    "GetattrDefault": _module("pass", "return x * getattr(self, 'gain', 2)"),
    "SumBuiltin": _function("ns: List[int]", "return sum(ns)"),
    "AnyBuiltin": _function("flags: List[bool]", "return any(flags)"),
    "PowBuiltin": _function("n: float", "return pow(n, 2)"),
    "ExitReturnsBool": _scope("bool", "False")
    + _function("x", "with Scope() as s:", "    y = x", "return y"),
    "InputKeyword": _function("x", "return torch.sum(input=x)"),
    "EmptyListArgument": "def g(ns: List[int]):\n    return ns\n" + _function("", "return g([])"),
    "BoolAsNumber": _function("n: int", "return n > 0", result="int"),
    "AutogradFunctionApply": _NEGATE + _function("x", "return Negate.apply(x)"),
    "ModuleInstance": _module("pass", "return x"),
    "ModuleDictIndex": _module("self.d = nn.ModuleDict({'a': nn.ReLU()})", "return self.d['a'](x)"),
    "ModuleProperty": _module("pass", "return x * self.gain", members=_PROPERTY),
    "PlainObjectAttribute": _PLAIN + _module("self.plain = Plain()", "return x * self.plain.n"),
    "ParameterContainer": _module(
        "self.gains = nn.ParameterList([nn.Parameter(torch.ones(1))])",
        "for gain in self.gains:",
        "    x = x * gain",
        "return x",
    ),
    "TorchUnderNoGradDecorator": _NO_GRAD.format("x = torch.relu(x)"),
    "WarningsUnderNoGradDecorator": _NO_GRAD.format("warnings.warn('slow')"),
    "FunctionUnderAutocastDecorator": "@script\n@torch.cuda.amp.autocast()\ndef f(x):\n    pass\n",
    "NamesUnderDecorator": "import warnings as notes\n" + _NO_GRAD.format("notes.warn('slow')"),
    "IgnoresForElse": _function("n: int", "for i in range(n):", "    pass", "else:", "    no()"),
    "InterfaceBody": _INTERFACE.format("output = input"),
    "TypeAlias": "Pair = Tuple[int, int]\n" + _function("pair: Pair", "return pair"),
    "QuotedAnnotation": _function("n: 'Optional[int]'", "return n"),
    "TypingPrefix": "import typing\n" + _function("ns: typing.List[int]", "return ns"),
    "DeviceAnnotation": _function("device: torch.device", "return device"),
    "DtypeAnnotation": _function("dtype: torch.dtype", "return dtype"),
    # Before Python 3.8, `typing` has no `Final` to tell from torch's own.
    "TypingFinal": "Final = globals().get('Final') or torch.jit.Final\n"
    + _module("pass", "return x * self.gain", members="    gain: Final[int] = 2\n"),
    "ListUnderOptional": _function("n: int", "return torch.jit.annotate(Optional[List[int]], [n])"),
    "EmptyUnderOptional": _function("", "return torch.jit.annotate(Optional[List[int]], [])"),
    "DictComprehensionAsAny": _function("ns: List[int]", "return {n: n for n in ns}", result="Any"),
    "ConditionalAsAny": _function("b: bool", "return 1 if b else 'a'", result="Any"),
    "AnnotatedIgnoredMethod": _module(
        "pass",
        "return self.g(x)",
        members="    @torch.jit.ignore\n    def g(self, x: Tensor) -> Tensor:\n        return x\n",
    ),
    "BareListTest": _function("x", "return isinstance(x, List)"),
    "BareTupleTest": _function("x", "return isinstance(x, Tuple)"),
    "ComprehensionSharesScope": _module(_LAYERS, "y = x", "return [x(y) for x in self.layers]"),
    "ContainerTruth": _function("ns: List[int]", "return 1 if ns else 0"),
    "OperatorAttribute": _module("self.act = torch.tanh", "return self.act(x)"),
    "StaticMethodOfModule": _module(
        "pass", "return self.g(x)", members="    @staticmethod\n    def g(x):\n        return x\n"
    ),
    "ModuleListIndex": _module(_LAYERS, "return self.layers[0](x)"),
    "ModuleListSlice": _module(
        _LAYERS, "for layer in self.layers[:1]:", "    x = layer.forward(x)", "return x"
    ),
    "ModuleListInterfaceIndex": _INTERFACE.format("")
    + _module(_LAYERS, "layer: Layer = self.layers[x.dim()]", "return layer.forward(x)"),
    "DropsAfterReturn": _function("x", "if isinstance(x, Tensor):", "    return x", "return no"),
    "DropsByIsScripting": _function("x", "if not torch.jit.is_scripting():", "    no()"),
    "DropsByOneOperand": _function("x, on: bool", "if on and isinstance(x, int):", "    no()"),
    "ArchiveInTorchLoad": _ARCHIVE.format(_CONVOLUTION) + "torch.load(archive)\n",
    "ReloadsOptimizedConvolution": _ARCHIVE.format(
        f"torch.jit.optimize_for_inference(torch.jit.freeze({_CONVOLUTION}))"
    )
    + "torch.jit.load(archive)\n",
    "DropsLiteralBranch": _function("x", "if False:", "    x = x.numpy()", "return x"),
    "DropsConditionalExpressionArm": _function("x", "return x if isinstance(x, Tensor) else x.no"),
    "DropsAfterRaise": _function(
        "n: int", "if n < 0:", "    raise ValueError('negative')", "    print(missing)", "return n"
    ),
}

# A release has the feature when it compiles the first program and refuses the second.
REFUSED = {
    "CompilesCallees": (
        _CALLEE.format("x") + _function("x", "return g(x)"),
        _CALLEE.format("x.numpy()") + _function("x", "return g(x)"),
    ),
    "CompilesRaiseMessages": (
        _function("n: int", "if n < 0:", "    raise ValueError('bad')", "return n"),
        _function("n: int", "if n < 0:", "    raise ValueError(repr(n))", "return n"),
    ),
    "CompilesHooks": (_HOOK.format("1") + _HOOKED, _HOOK.format("missing") + _HOOKED),
    "ParsesInitSource": (_module("pass", "return x"), _module("'''\nnote'''", "return x")),
    "UnknownCommentTypeIsNone": (
        _COMMENTED.format("Tensor") + _function("x", "return g(x).sum()"),
        _COMMENTED.format("Missing") + _function("x", "return g(x).sum()"),
    ),
    "ReadsTrailingComments": (
        _function("x", "return x", "# note"),
        _function("x", "return x", "# type" + ": note"),
    ),
}
