"""Compare what two versions of a program compute. Runs under torch, on Python 3.7 and later.

The oracle calls these through `case_for`, and a difference is an exception.
"""

from __future__ import annotations

import contextlib
import inspect
import random
import runpy
from pathlib import Path
from typing import Any
from unittest import mock

# Inputs to try on a model that comes with none.
SHAPES = ([4, 4, 4, 4], [4, 4, 4], [4, 4], [2, 3, 64, 64])


class NoInputFits(Exception):
    """The original model raises on every input that was tried, so there is nothing to compare."""


def case_for(path: Path, function: str, *arguments: Path | bool) -> Path:
    """Write a case for the oracle that calls a function of this module."""
    values = ", ".join(repr(str(a) if isinstance(a, Path) else a) for a in arguments)
    path.write_text(
        f"import sys\nsys.path.append({str(Path(__file__).parent.parent)!r})\n"
        f"from tools import eager\neager.{function}({values})\n"
    )
    return path


def seed() -> None:
    import numpy
    import torch

    torch.manual_seed(0)
    numpy.random.seed(0)
    random.seed(0)


def run(path: str, is_scripted: bool) -> dict[str, Any]:
    """The globals of a program, run with or without the compiler."""
    with contextlib.ExitStack() as patches:
        for name in () if is_scripted else ("jit.script", "export.export", "compile"):
            # Older releases lack some of these.
            with contextlib.suppress(AttributeError, ImportError):
                patches.enter_context(mock.patch(f"torch.{name}", lambda first, *_, **__: first))
        seed()
        return runpy.run_path(path, run_name="__main__")


def assert_same(first: Any, second: Any, is_exact: bool) -> None:
    import torch

    if isinstance(first, torch.Tensor):
        tolerance = {"rtol": 0, "atol": 0} if is_exact else {"rtol": 1e-4, "atol": 1e-5}
        assert (first.shape, first.dtype) == (second.shape, second.dtype), "the types differ"
        assert torch.allclose(first, second, equal_nan=True, **tolerance), "the values differ"
        assert first.requires_grad == second.requires_grad, "only one needs a gradient"
    elif isinstance(first, dict):
        assert_same(list(first.items()), list(second.items()), is_exact)
    elif isinstance(first, (list, tuple)):
        assert len(first) == len(second), "the lengths differ"
        for index, item in enumerate(first):
            assert_same(item, second[index], is_exact)
    elif isinstance(first, (int, float, str, type(None))):
        assert first == second, f"{first!r} != {second!r}"


def compare_results(before: str, after: str, is_after_scripted: bool) -> None:
    """Two programs leave the same value in the global `result`."""
    expected = run(before, is_scripted=False)["result"]
    assert_same(expected, run(after, is_after_scripted)["result"], is_exact=not is_after_scripted)


def compare_models(before: str, after: str) -> None:
    """The `model` of two programs gives the same output, for an input that the first takes."""
    import torch

    torch.set_num_threads(1)

    def output(model: Any, shape: list[int], count: int) -> Any:
        seed()
        return model(*(torch.rand(shape) for _ in range(count)))

    original = run(before, is_scripted=False)["model"]
    count = sum(
        parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        for parameter in inspect.signature(original.forward).parameters.values()
    )
    for shape in SHAPES:
        try:
            output(original, shape, max(count, 1))
        except Exception:
            continue
        # A model may keep state, so both start anew.
        first, second = (run(path, is_scripted=False)["model"] for path in (before, after))
        expected = output(first, shape, max(count, 1))
        return assert_same(expected, output(second, shape, max(count, 1)), is_exact=False)
    raise NoInputFits
