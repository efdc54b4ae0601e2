"""How the results of torch's functions and layers follow from their arguments, found by experiment.

Each fact is the form of a call (see `Call.form`), and then the words that held for all its samples.
"""

from __future__ import annotations

import contextlib
import copy
import logging
import math
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import torch

from . import calls
from .calls import Call
from .isolation import isolated_map

Sample = tuple[Call, list[torch.Tensor]]
_ELEMENTS = ["bool", "int", "float"]
_MOST_SECONDS = 10
_FILLINGS = [0, 1, 2, -1, 0.5, math.nan, math.inf, -math.inf]


def _element(value: Any) -> str:
    if not isinstance(value, torch.Tensor):
        return type(value).__name__
    if value.dtype == torch.bool:
        return "bool"
    return "complex" if value.is_complex() else "float" if value.is_floating_point() else "int"


def _promoted(*values: Any) -> str:
    return max((e for e in map(_element, values) if e in _ELEMENTS), key=_ELEMENTS.index)


def _tensors(values: Any) -> list[torch.Tensor]:
    if isinstance(values, (tuple, list)):
        return [tensor for value in values for tensor in _tensors(value)]
    return [values] if isinstance(values, torch.Tensor) else []


def _reduced(call: Call) -> tuple[int, ...]:
    if call.form[1:2] != ".":
        return ()
    axes = call.arguments[1] if isinstance(call.arguments[1], tuple) else (call.arguments[1],)
    return tuple(size for axis, size in enumerate(call.arguments[0].shape) if axis not in axes)


def _sized(call: Call) -> tuple[int, ...]:
    sizes = call.arguments[call.form.index(".") :]
    return sizes[0] if isinstance(sizes[0], tuple) else sizes


# The first law that fits every sample is the one recorded.
_SHAPE_LAWS: dict[str, Callable[[Call, torch.Size], bool]] = {
    "same": lambda call, shape: shape == call.arguments[0].shape,
    "broadcast": lambda call, shape: (
        shape == torch.broadcast_shapes(*(tensor.shape for tensor in _tensors(call.arguments)))
    ),
    "reduced": lambda call, shape: shape == _reduced(call),
    "sized": lambda call, shape: shape == _sized(call),
    "batch": lambda call, shape: shape[0] == call.arguments[0].shape[0],
}
_ELEMENT_LAWS: dict[str, Callable[[Call], str]] = {
    "bool": lambda call: "bool",
    "int": lambda call: "int",
    "float": lambda call: "float",
    "first": lambda call: _element(_tensors(call.arguments)[0]),
    "last": lambda call: _element(call.arguments[-1]),
    "counted": lambda call: _promoted(0, call.arguments[0]),
    "promoted": lambda call: _promoted(*_tensors(call.arguments)),
    "widest": lambda call: _promoted(*call.arguments),
}


def _holds(test: Callable[..., Any], *arguments: Any) -> bool:
    with contextlib.suppress(Exception):
        return bool(test(*arguments))
    return False


def _laws(samples: list[Sample]) -> Iterator[str]:
    # The evaluator takes a tensor of known shape for a dense one.
    is_dense = all(part.layout == torch.strided for _, parts in samples for part in parts)
    for word, fits in _SHAPE_LAWS.items():
        if is_dense and all(
            _holds(fits, call, part.shape) for call, parts in samples for part in parts
        ):
            yield f"shape={word}"
            break
    for word, law in _ELEMENT_LAWS.items():
        if all(_holds(lambda c, p, law=law: law(c) == _element(p[0]), *each) for each in samples):
            yield f"element={word}"
            break
    if all(len(parts) == 2 and parts[1].dtype == torch.int64 for _, parts in samples):
        yield "with-indices"


def _summary(result: Any) -> Any:
    """Equal for results with equal contents."""
    if isinstance(result, (tuple, list)):
        return [_summary(part) for part in result]
    if isinstance(result, torch.Tensor):
        return tuple(result.shape), result.detach().contiguous().numpy().tobytes()
    return result if isinstance(result, (bool, int, float)) else None


def _refilled(call: Call, positions: list[int]) -> list[Any]:
    """The results when these arguments hold other numbers."""
    results = []
    with contextlib.suppress(Exception):
        results.append(call.replacing(positions[0], call.arguments[positions[0]].flip(-1)).run())
    for filling in _FILLINGS:
        with contextlib.suppress(Exception):
            changed = call
            for position in positions:
                old = call.arguments[position]
                changed = changed.replacing(position, torch.full_like(old, filling))
            results.append(changed.run())
    return results


def _dependence(call: Call) -> Iterator[str]:
    result = call.run()
    positions = [position for position, letter in enumerate(call.form) if letter == "T"]
    varied = _refilled(call, positions)
    for position in positions:
        others = _refilled(call, [position])
        varied += others
        if others and all(_summary(other) == _summary(result) for other in others):
            yield f"ignores={position}"
    if not _tensors(result):
        if any(_summary(other) != _summary(result) for other in varied):
            yield "reveals"
    elif any(_tensors(other)[0].shape != _tensors(result)[0].shape for other in varied):
        yield "selects"


def _is_random(call: Call) -> bool:
    call.run()
    return not torch.equal(torch.get_rng_state(), torch.Generator().manual_seed(0).get_state())


def _aliasing(call: Call) -> set[str]:
    first = call.arguments[0].clone()
    version = first._version
    result = call.function(first, *copy.deepcopy(call.arguments[1:]))
    if first._version != version:
        return {"in-place"} if first.shape == call.arguments[0].shape else {"in-place", "resizes"}
    if result is first:
        return {"itself"}
    return {"view"} if _tensors(result)[0]._base is first else set()


def _is_copy(call: Call) -> bool:
    first = call.arguments[0]
    spread = (first - 0.5) * 1000 if first.is_floating_point() else first
    return bool(torch.equal(call.replacing(0, spread).run(), spread))


def _is_differentiable(call: Call) -> bool:
    return bool(
        _tensors(call.replacing(0, call.arguments[0].clone().requires_grad_()).run())[0].grad_fn
    )


def _takes_any_size(call: Call) -> bool:
    """Whether it runs when the first size of its operands is a symbol with no known value."""
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    mode = FakeTensorMode(shape_env=ShapeEnv(), allow_non_fake_inputs=True)
    with mode:
        size = torch.empty(9, dtype=torch.bool).nonzero().size(0)

        def faked(value: Any) -> Any:
            if isinstance(value, list):
                return [faked(item) for item in value]
            if not isinstance(value, torch.Tensor) or value.shape[:1] != (4,):
                return value
            return torch.empty(size, *value.shape[1:], dtype=value.dtype)

        call.function(*map(faked, call.arguments))
    return True


def _hangs_on_mode(call: Call) -> bool:
    layer = copy.deepcopy(call.function)
    assert isinstance(layer, torch.nn.Module)
    return bool(_summary(Call(layer.train(), call.arguments).run()) != _summary(call.run()))


def _words(working: list[Call]) -> Iterator[str]:
    results = [call.run() for call in working]
    samples = [(call, _tensors(result)) for call, result in zip(working, results, strict=True)]
    filled = [call for call, parts in samples if all(part.numel() for part in parts)]
    some = filled[:: 1 + len(filled) // 12]
    if all(isinstance(result, torch.Tensor) for result in results):
        yield "tensor"
    dependence: list[set[str]] = []
    for call in some:
        with contextlib.suppress(Exception):
            dependence.append(set(_dependence(call)))
    words = {word for each in dependence for word in each if "=" not in word}
    if dependence:
        words |= set.intersection(*dependence)
    if all(parts for _, parts in samples):
        yield from (law for law in _laws(samples) if "selects" not in words or "shape" not in law)
    aliasing: list[set[str]] = []
    for call in working:
        with contextlib.suppress(Exception):
            aliasing.append(_aliasing(call))
    words = words.union(*aliasing)
    if not all("in-place" in each for each in aliasing):
        words -= {"in-place", "resizes"}
    yield from sorted(words)
    tests = {"random": _is_random, "differentiable": _is_differentiable}
    if isinstance(working[0].function, torch.nn.Module):
        tests["mode"] = _hangs_on_mode
    yield from (word for word, test in tests.items() if any(_holds(test, c) for c in working))
    if all(_holds(_is_copy, call) for call in working) and working[0].form == "T":
        yield "copy"
    if _holds(_takes_any_size, working[0]):
        yield "any-size"


def _facts(found: Iterator[Call]) -> list[str]:
    by_form = defaultdict(list)
    for call in found:
        by_form[call.form].append(call)
    facts: dict[str, str] = {}
    for form in sorted(by_form, key=len):
        words = " ".join(_words(by_form[form]))
        # A call has the traits of the longest form that it starts with.
        shorter = [other for other in facts if form.startswith(other)]
        if not shorter or facts[shorter[-1]] != words:
            facts[form] = words
    return [f"{form} {words}".strip() for form, words in facts.items()]


def _types() -> dict[str, list[str]]:
    """The elements that each name of a type stands for, and their size in bytes."""
    dtypes = {"builtins.bool": torch.bool, "builtins.int": torch.int64}
    dtypes["builtins.float"] = torch.float64
    for owner in (torch, torch.cuda):
        for name, member in vars(owner).items():
            if isinstance(member, (torch.dtype, type(torch.FloatTensor))):
                dtypes[f"{owner.__name__}.{name}"] = getattr(member, "dtype", member)
    for name, member in vars(numpy).items():
        with contextlib.suppress(Exception):
            if issubclass(member, numpy.generic):
                dtypes[f"numpy.{name}"] = torch.from_numpy(numpy.zeros(1, member)).dtype
    table = {}
    for name, dtype in dtypes.items():
        with contextlib.suppress(Exception):
            element = _element(torch.zeros(1, dtype=dtype))
            if element in _ELEMENTS:
                table[name] = [f"type {element} {dtype.itemsize}"]
    return table


def probe() -> dict[str, list[str]]:
    logging.disable()
    # This fills what `empty` gives, so that its contents can be compared.
    torch.use_deterministic_algorithms(True, warn_only=True)
    _holds(_takes_any_size, Call(torch.relu, (torch.ones(4),)))  # Children share its imports.
    functions, layers = calls.functions(), calls.layers()

    def ask(name: str) -> list[str]:
        signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)  # Some samples never end.
        is_layer = name in layers
        found = (
            calls.layer_calls(layers[name]) if is_layer else calls.function_calls(functions[name])
        )
        with contextlib.suppress(Exception, calls.TooCostly):
            return _facts(found)
        return []

    subjects = sorted({*functions, *layers})
    answers = isolated_map(ask, subjects, lambda name, answer: False)
    return {
        **{name: facts for name, facts in zip(subjects, answers, strict=True) if facts},
        **_types(),
    }
