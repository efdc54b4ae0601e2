"""Saves a model for each function of torch that runs on a small matrix.

operators.py runs this under each release of torch: candidates.py FOLDER full|lite
"""

from __future__ import annotations

import contextlib
import itertools
import linecache
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import torch

MODULES = ["torch", "torch.linalg", "torch.fft", "torch.special", "torch.nn.functional"]
# `x` is a matrix that every decomposition takes.
ARGUMENTS = ["x", "x, x", "x, 1", "x, x, x", "x[0], 2", "x, 0.1, 0, torch.quint8"]
CALLS = {
    "torch.lu": "torch.lu(x)",
    "torch.stft": "torch.stft(x.flatten(), 2, 1, return_complex=False)",
    "torch.istft": "torch.istft(torch.complex(x, x), 2, 1)",
    "torch.autograd.grad": "torch.autograd.grad([x.requires_grad_().sum()], [x])",
    "torch.autograd.backward": "torch.autograd.backward([x.requires_grad_().sum()])",
    "torch.Tensor.backward": "x.requires_grad_().sum().backward()",
}
MODEL = """
class Net{number}(torch.nn.Module):
    def forward(self, x):
        x = (x @ x.t() + torch.eye(2)).reshape({shape})
        return {call}
"""
# Some kernels fail for only one number of dimensions.
SHAPES = [[2, 2], [1, 2, 2], [1, 1, 2, 2]]
NUMBERS = itertools.count()


def spellings() -> Iterator[tuple[str, list[str]]]:
    yield from ((name, [call]) for name, call in CALLS.items())
    operators = {schema.name.rpartition(":")[2] for schema in torch._C._jit_get_all_schemas()}
    for prefix in [*MODULES, "torch.Tensor"]:
        owner: Any = torch.Tensor if prefix == "torch.Tensor" else sys.modules.get(prefix)
        for name in dir(owner):
            is_operator = {name, prefix.rpartition(".")[2] + "_" + name} & operators
            if name.startswith(("_", "set_", "save")) or name[-1] == "_" or not is_operator:
                continue
            calls = [f"{prefix}.{name}({each})" for each in ARGUMENTS]
            if owner is torch.Tensor:
                calls = [f"x.{name}({each[3:]})" for each in ARGUMENTS if each[:2] in ("x", "x,")]
            yield f"{prefix}.{name}", calls


def model_of(call: str, shape: list[int]) -> Any:
    """Raises unless the call works here, both in Python and when it is scripted."""
    number = next(NUMBERS)
    name, source = f"Net{number}", MODEL.format(number=number, shape=shape, call=call)
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    scope: dict[str, Any] = {"__name__": __name__, "torch": torch}
    exec(compile(source, name, "exec"), scope)
    matrix = torch.tensor([[1.0, 0.5], [0.2, 0.3]])
    scope[name]()(matrix)
    model = torch.jit.script(scope[name]())
    model(matrix)
    return model


def main() -> None:
    warnings.simplefilter("ignore")
    folder, interpreter = sys.argv[1:]
    for (name, calls), shape in itertools.product(spellings(), SHAPES):
        for call in calls:
            with contextlib.suppress(Exception):
                model = model_of(call, shape)
                save = model._save_for_lite_interpreter if interpreter == "lite" else model.save
                save(f"{folder}/{name}.{len(shape)}d")
                break


if __name__ == "__main__":
    main()
