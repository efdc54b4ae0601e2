"""One way into the compiler, whose helpers move from release to release."""

from __future__ import annotations

import re
import sys
import types
from typing import Any

import torch

_HOMES = ["torch.jit._builtins", "torch.jit._script", "torch.jit._recursive"]
_HOMES += ["torch._jit_internal", "torch.jit.annotations", "torch.jit"]


def helper(name: str) -> Any:
    """The compiler's private function or table of this name. None if this release has none."""
    homes = (sys.modules.get(home) for home in _HOMES)
    return next((vars(home)[name] for home in homes if home and name in vars(home)), None)


def replace_helper(name: str, replacement: Any) -> None:
    for home in _HOMES:
        if home in sys.modules and name in vars(sys.modules[home]):
            setattr(sys.modules[home], name, replacement)


def define(parameters: str, body: str, **names: Any) -> Any:
    """Compile a function. Its body reaches `names` as attributes of the module `m`."""
    module = types.ModuleType("m")
    vars(module).update(names)
    unit = torch.jit.CompilationUnit()
    scope = {"m": module, "torch": torch, **names}
    unit.define(f"def f({parameters}):\n  {body}\n", lambda name: scope.get(name))
    return unit.f


def error_of(parameters: str, body: str, **names: Any) -> Exception | None:
    try:
        define(parameters, body, **names)
    except Exception as error:
        return error
    return None


def summary(error: BaseException) -> str:
    """The first line of a refusal, without what differs between machines."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    text = lines[0] if lines else type(error).__name__
    text = re.sub(
        r" at 0x[0-9a-f]+|\.___torch_mangle_\d+|__torch__\.| \(of Python comp.*?\)", "", text
    )
    text = re.sub(r"""(?: from| at| in)? ?['"]?(?<![\w*])/[\w.+-]+/[\w./+-]+['"]?""", "", text)
    text = re.split(r"(?<=[\w')>])\. ", " ".join(text.split()))[0].rstrip(":. ")
    text = re.sub(
        r".*INTERNAL ASSERT FAILED.*", "an internal assertion of the compiler fails", text
    )
    return text.encode("ascii", "ignore").decode()[:120]
