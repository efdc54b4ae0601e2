"""Finds calls of torch's functions, methods and layers that work, by trying simple arguments."""

from __future__ import annotations

import contextlib
import inspect
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from .names import names

# No two sizes are equal, so that a shape shows where each of its sizes came from.
SHAPES = [(4, 8, 6, 10), (4, 8, 10), (4, 8), (4, 1, 6, 10), (4, 8, 2, 6, 10)]
DTYPES = [torch.float32, torch.int64, torch.bool]
_GENERATOR = torch.Generator()
_NUMBERS: list[Any] = [0, 1, 2, 0.5, (10,), (2, 3)]
_LAYER_ARGUMENTS: list[tuple[Any, ...]] = [
    *[(), (2,), (8,), (10,), (0.5,), (0.5, 0.5)],
    *[(8, 6), (10, 6), (2, 8), (8, 6, 3), (8, 2, 16)],
]
_LARGEST_RESULT = 1_000_000


class TooCostly(BaseException):
    """Its results are so large, as those of `kron` are, that it is left out."""


class Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def form(self) -> str:
        """A letter for each argument: T for a tensor, L for a list of them, and a dot otherwise."""
        letters = {torch.Tensor: "T", list: "L"}
        return "".join(letters.get(type(argument), ".") for argument in self.arguments)

    def run(self, **keywords: Any) -> Any:
        torch.default_generator.manual_seed(0)
        return self.function(*map(_copied, self.arguments), **keywords)

    def replacing(self, position: int, argument: Any) -> Call:
        arguments = (*self.arguments[:position], argument, *self.arguments[position + 1 :])
        return Call(self.function, arguments)


def _copied(argument: Any) -> Any:
    return argument.clone() if isinstance(argument, torch.Tensor) else argument


def tensor(shape: Sequence[int], dtype: torch.dtype = torch.float32) -> torch.Tensor:
    drawn = torch.rand(tuple(shape), generator=_GENERATOR)
    return drawn if dtype.is_floating_point else (drawn * 2).long().to(dtype)


def functions() -> dict[str, Callable[..., Any]]:
    """All that computes with tensors, by public name. None of it changes a setting or a file."""
    operators = {id(function) for function in torch.overrides.get_testing_overrides()}
    native = torch._C._VariableFunctions
    operators |= {id(getattr(native, name)) for name in dir(native)}
    found: dict[str, Callable[..., Any]] = {}
    for path, member in names().objects.items():
        module, _, name = path.rpartition(".")
        is_operator = id(member) in operators or module in ("torch.nn.functional", "torch.nn.init")
        is_public = names().public(member) == path and not name.startswith("_")
        if is_operator and is_public and inspect.isroutine(member) and path.startswith("torch."):
            found[path] = member
    for name in dir(torch.Tensor):
        member = getattr(torch.Tensor, name)
        if inspect.isroutine(member) and callable(member) and not name.startswith("_"):
            found[f"torch.Tensor.{name}"] = member
    for name in ("torch.from_file", "torch.Tensor.share_memory_", "torch.Tensor.backward"):
        del found[name]
    return found


def layers() -> dict[str, type[torch.nn.Module]]:
    classes = {name: getattr(torch.nn, name) for name in dir(torch.nn)}
    return {
        f"torch.nn.{name}": cls
        for name, cls in classes.items()
        if inspect.isclass(cls) and issubclass(cls, torch.nn.Module)
        if not name.startswith(("Lazy", "DataParallel")) and cls is not torch.nn.Transformer
    }


def _works(call: Call) -> bool:
    with contextlib.suppress(Exception):
        result = call.run()
        if isinstance(result, torch.Tensor) and result.numel() > _LARGEST_RESULT:
            raise TooCostly
        return True
    return False


def _companions(first: torch.Tensor) -> list[Any]:
    shape = first.shape
    tensors = [tensor(shape, dtype) for dtype in DTYPES]
    tensors += [tensor((4, 8, 6, 10)), tensor((8,)), tensor((8,), torch.int64), tensor(())]
    return [*tensors, *_NUMBERS]


def function_calls(function: Callable[..., Any]) -> Iterator[Call]:
    """Working calls with up to three arguments, or with four if no shorter one works."""
    _GENERATOR.manual_seed(0)
    firsts = [tensor(SHAPES[0], dtype) for dtype in DTYPES] + [tensor(s) for s in SHAPES[1:4]]
    firsts += [tensor(SHAPES[3], dtype) for dtype in DTYPES[1:]]
    lists = [[firsts[0], firsts[0]], [firsts[1], firsts[0]], [firsts[1]], [firsts[2]]]
    is_found = False
    for count in range(4):
        if count == 3 and is_found:
            break
        pools: list[tuple[Any, list[Any]]] = [(first, _NUMBERS) for first in lists + _NUMBERS]
        pools[:0] = [(first, _companions(first)) for first in firsts[: 3 if count == 3 else None]]
        for first, pool in pools:
            for rest in itertools.product(pool, repeat=count):
                call = Call(function, (first, *rest))
                if _works(call):
                    is_found = True
                    yield call
    if not is_found:
        small = [tensor(()), tensor((8,), torch.int64)]
        yield from filter(_works, (Call(function, (first,)) for first in small))


def layer_calls(cls: type[torch.nn.Module]) -> Iterator[Call]:
    """Working calls of instances in eval mode, with one tensor or else with two."""
    _GENERATOR.manual_seed(0)
    torch.default_generator.manual_seed(0)
    instances = []
    for arguments in _LAYER_ARGUMENTS:
        with contextlib.suppress(Exception):
            instances.append(cls(*arguments).eval())
    inputs = [tensor(shape, dtype) for shape in SHAPES for dtype in DTYPES[:2]]
    for count in (1, 2):
        samples = [(first, tensor(first.shape, first.dtype))[:count] for first in inputs]
        calls = [Call(layer, sample) for layer in instances for sample in samples]
        working = list(filter(_works, calls))
        yield from working
        if working:
            break
