"""The functions, methods and layers at which Dynamo ends its graph, whatever their arguments."""

from __future__ import annotations

import contextlib
import logging
import re
import sys
import types
from collections.abc import Callable
from typing import Any

import torch

from . import calls
from .dynamo_samples import PRELUDE, SAMPLES
from .isolation import isolated_map
from .names import names

Program = Callable[[Any], Any]
_OF_PYTHON = ("builtins.print", "builtins.open", "builtins.input", "warnings.", "time.", "random.")
_REFUSALS = re.compile(
    r"Attempted to call function marked as skipped|Unsupported Tensor\.\w+\(\) call"
    r"|Failed to trace builtin operator|Attempted to wrap RNN, GRU, or LSTM"
)


class _Accepted(Exception):
    """Ends a compilation that has made a graph, so that nothing is run."""


def _backend(*_: Any) -> None:
    raise _Accepted


def _refusal(program: Program) -> str | None:
    torch.compiler.reset()
    try:
        torch.compile(program, fullgraph=True, backend=_backend)(torch.ones(4, 8))
    except torch._dynamo.exc.Unsupported as error:
        found = _REFUSALS.match(str(error))
        # Otherwise it is something that this one calls, and only for some arguments.
        stack = getattr(error, "real_stack", None) or []
        frames = [frame for frame in stack if "polyfills" not in frame.filename]
        is_its_own = len(frames) <= 1 or "RNN" in str(error)
        return f"refusal {found[0]}" if found and is_its_own else None
    except Exception:
        pass
    return None


def _common_refusal(programs: list[Program]) -> str | None:
    first = _refusal(programs[0])
    return first if first and all(map(_refusal, programs[1:])) else None


def _calling(function: Callable[..., Any]) -> list[Program]:
    return [lambda x: function(x), lambda x: function(1, 3), lambda x: function(x, torch.Tensor)]


def _calling_method(name: str) -> list[Program]:
    return [eval(f"lambda x: x.clone().{name}(x)")]


def _programs() -> dict[str, list[Program]]:
    from torch._dynamo import trace_rules, variables

    programs = {}
    for path, member in names().objects.items():
        is_public = names().public(member) == path and "._" not in path and callable(member)
        with contextlib.suppress(Exception):
            is_skipped = trace_rules.lookup(member) is variables.SkipFunctionVariable
            is_class = isinstance(member, type) and not issubclass(member, torch.nn.Module)
            is_suspect = path.startswith("torch.") and (is_skipped or is_class)
            if is_public and (is_suspect or path.startswith(_OF_PYTHON)):
                programs[path] = _calling(member)
    for path in calls.functions():
        if path.startswith("torch.Tensor."):
            programs[path] = _calling_method(path.rpartition(".")[2])
    programs["torch.Tensor.backward"] = _calling_method("backward")
    for path, cls in calls.layers().items():
        with contextlib.suppress(Exception):
            programs[path] = _calling(cls(8, 8))
    return programs


def _follows(statement: str) -> str:
    sys.modules["sample"] = types.ModuleType("sample")
    scope = vars(sys.modules["sample"])
    exec(f"{PRELUDE}\ndef program(x):\n    {statement}\n    return x + 1", scope)
    torch.compiler.reset()
    scope["program"](torch.ones(4, 8))
    try:
        torch.compile(scope["program"], fullgraph=True, backend="eager")(torch.ones(4, 8))
    except Exception:
        return "unfollowed"
    return "followed"


def probe() -> dict[str, list[str]]:
    logging.disable()
    programs = _programs()
    subjects = sorted(programs)
    answers = isolated_map(lambda name: _common_refusal(programs[name]), subjects, lambda *_: False)
    table = {name: [fact] for name, fact in zip(subjects, answers, strict=True) if fact}
    for name, statement in SAMPLES.items():
        table.setdefault(name, [_follows(statement)])
    # This line marks the releases that were probed.
    return {**table, "torch.compile": ["probed"]}
