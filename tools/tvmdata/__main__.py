"""Ask TVM's TensorFlow importer which operators it converts, and TensorFlow which it makes.

    ENV/bin/python -m tools.tvmdata [NAME...]

ENV has TVM with Relay and LLVM, and TensorFlow 2. Without names, this writes the files in
analyzer/targets/tvm/data. With some, such as `math.cumsum`, it prints their rows.
"""

from __future__ import annotations

import inspect
import itertools
import logging
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tvm
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

from . import samples
from .samples import Input
from .trial import Built, Operand, Result, build_call, build_layer, has_converter, run_importer

DATA = Path(__file__).resolve().parents[2] / "analyzer" / "targets" / "tvm" / "data"
MODULES = "math nn linalg image random signal bitwise strings debugging quantization layers".split()
KERAS_MODULES = ["keras.activations", "keras.backend", "keras.layers"]
# Only a function that takes one of these first is called: the rest set things up, or use files.
FIRST_PARAMETERS = set(
    "x a input input_ inputs tensor input_tensor value values features logits labels image images "
    "data params condition indices shape dims start boxes matrix signals signal equation func "
    "num_rows lengths diagonal arr t y predictions sorted_sequence real tensors fn args "
    "scalar window_length t_list".split()
)
MOST_ATTEMPTS = 80
MOST_REFUSALS = 8

Arguments = dict[str, Any]
Builder = Callable[[Any, Arguments, bool], Built]


def public_objects() -> dict[Any, list[str]]:
    """Each function and layer with its names. A name in `v1` is listed only where it differs."""
    found: dict[str, Any] = {}
    for prefix, root, more in (("", tf, KERAS_MODULES), ("v1.", tf.compat.v1, [])):
        for path in ["", *MODULES, *more]:
            module = root
            for part in filter(None, path.split(".")):
                module = getattr(module, part, None)
            for name in dir(module) if module else []:
                each, dotted = getattr(module, name), f"{path}.{name}".lstrip(".")
                is_layer = path == "keras.layers" and hasattr(each, "call")
                is_wanted = is_layer or inspect.isfunction(each)
                if (
                    is_wanted
                    and not name.startswith(("_", "set_"))
                    and found.get(dotted) is not each
                ):
                    found[prefix + dotted] = each
    names: dict[Any, list[str]] = {}
    for dotted, each in found.items():
        names.setdefault(each, []).append(dotted)
    return names


def parameters_of(subject: Any) -> dict[str, inspect.Parameter]:
    if not inspect.isclass(subject):
        return dict(inspect.signature(subject).parameters)
    layer: Any = subject
    own = list(inspect.signature(layer.__init__).parameters.items())[1:]
    of_call = list(inspect.signature(layer.call).parameters.items())[2:]
    return dict(own + [("." + name, parameter) for name, parameter in of_call])


def usual_names(subject: Any) -> set[str]:
    """The optional parameters that are given all the same."""
    if not inspect.isclass(subject):
        # The first API has some parameters under two names.
        return samples.USUAL - ({"filters"} if "filter" in parameters_of(subject) else set())
    return {"groups"} if subject is tf.keras.layers.GroupNormalization else set()


def attempts(subject: Any) -> Iterator[Arguments]:
    is_layer = inspect.isclass(subject)
    table = samples.LAYER_ARGUMENTS if is_layer else samples.ARGUMENTS
    options = {".inputs": samples.LAYER_INPUTS} if is_layer else {}
    for name, parameter in parameters_of(subject).items():
        if parameter.kind == parameter.VAR_POSITIONAL and not is_layer:
            options["*"] = [[samples.MATRIX] * 2]
        elif parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) or name[0] == ".":
            continue
        elif parameter.default is parameter.empty or name in usual_names(subject):
            options[name] = table.get(name, samples.TENSORS)
    # Samples at the same place in their lists tend to fit each other.
    ways = itertools.islice(
        itertools.product(*(range(len(each)) for each in options.values())), 9999
    )
    for way in sorted(ways, key=lambda way: (len(set(way) - {0}), max(way, default=0)))[
        :MOST_ATTEMPTS
    ]:
        yield {name: options[name][index] for name, index in zip(options, way, strict=True)}


def is_numbers(sample: Any) -> bool:
    if isinstance(sample, list):
        return all(map(is_numbers, sample))
    return type(sample) in (int, float, np.ndarray)


def variations(subject: Any, usual: Arguments) -> Iterator[tuple[str, Arguments]]:
    is_layer = inspect.isclass(subject)
    for name, parameter in parameters_of(subject).items():
        label = name.lstrip(".")
        choices = samples.CHOICES.get(name, [])
        if label in samples.LAYER_FLAGS if is_layer else isinstance(parameter.default, bool):
            choices = [not parameter.default]
        for choice in choices:
            yield f"{label}={choice}".lower(), {name: choice}
        if is_layer:
            if name == "groups":
                yield "groups=several", {name: 2}
            continue
        if name == "axis" and parameter.default is not parameter.empty:
            yield "axis=none", {name: parameter.default}
        if name in ("axis", "axes"):
            yield f"{name}=several", {name: [1, 2]}
        numbers = usual.get(name, samples.NUMBERS.get(name, [None])[0])
        if is_numbers(numbers):
            for kind in ("computed", "fed", "input"):
                yield f"{name}={kind}", {name: Operand(kind, numbers)}
                for mode in ("reflect", "symmetric") if name == "paddings" else ():
                    yield f"mode={mode} {name}={kind}", {name: Operand(kind, numbers), "mode": mode}
                if type(numbers) is int and name in ("axis", "num_or_size_splits"):
                    listed = [numbers] if name == "axis" else [1, 3]
                    yield f"{name}={kind}-list", {name: Operand(kind, listed)}


def try_to_build(subject: Any, arguments: Arguments, is_open: bool = False) -> Built | None:
    build: Builder = build_layer if inspect.isclass(subject) else build_call
    try:
        return build(subject, arguments, is_open)
    except Exception:
        return None


def faults(result: Result) -> tuple[list[str], str]:
    return [each for each in result.operators if not has_converter(each)], result.refused


def usual_call(subject: Any) -> tuple[Arguments, Result] | None:
    """A converter may raise for a sample that TensorFlow should not have taken, so try a few."""
    refused = []
    for arguments in attempts(subject):
        if built := try_to_build(subject, arguments):
            result = run_importer(built)
            if not result.refused:
                return arguments, result
            refused.append((arguments, result))
            if len(refused) == MOST_REFUSALS:
                break
    return refused[0] if refused else None


def results_of(subject: Any) -> Iterator[tuple[str, Result]]:
    """The usual call, and each variation that the importer takes otherwise."""
    is_layer = inspect.isclass(subject)
    if not is_layer:
        # A generated wrapper makes just one node.
        made = re.search(r'_apply_op_helper\(\s*"(\w+)"', inspect.getsource(subject))
        if made and not has_converter(made[1]):
            yield "usual", Result((made[1],))
            return
        if next(iter(parameters_of(subject)), "") not in FIRST_PARAMETERS:
            return
    if not (found := usual_call(subject)):
        return
    usual, plain = found
    yield "usual", plain
    tried = {}
    for label, change in variations(subject, usual):
        if built := try_to_build(subject, usual | change):
            # A named choice is listed in any case, since one that is not listed was not tried.
            is_named = label.startswith("training=") or all(type(v) is str for v in change.values())
            tried[label] = run_importer(built), is_named
    for label, (result, is_named) in tried.items():
        # One number and a list of them share a row where they fare alike.
        as_number, as_list = (tried.get(label.removesuffix("-list") + end) for end in ("", "-list"))
        if as_number and as_list and faults(as_number[0]) != faults(as_list[0]):
            label += "" if label.endswith("-list") else "-scalar"
        elif label.endswith("-list") and as_number:
            continue
        else:
            label = label.removesuffix("-list")
        if is_named or (faults(result), result.message) != (faults(plain), plain.message):
            yield label, result
    has_input = any(isinstance(each, Input | list) for each in usual.values())
    if has_input and not faults(plain)[0] and (built := try_to_build(subject, usual, True)):
        for label, gives_shapes in (("batch=open", False), ("batch=given", True)):
            result = run_importer(built, gives_shapes)
            if faults(result) != faults(plain):
                yield label, result


def rows(wanted: list[str]) -> Iterator[str]:
    for subject, names in sorted(public_objects().items(), key=lambda pair: pair[1]):
        if wanted and not set(wanted) & set(names):
            continue
        if results := list(results_of(subject)):
            positional = itertools.takewhile(
                lambda each: each[0][0] != "." and each[1].kind == each[1].POSITIONAL_OR_KEYWORD,
                parameters_of(subject).items(),
            )
            yield f"{' '.join(names)}\t{' '.join(name for name, _ in positional)}".rstrip()
        for label, (operators, *refusal) in results:
            yield "\t".join(["", label, " ".join(operators), *refusal]).rstrip()


def converted_operators() -> list[str]:
    listed = op_def_pb2.OpList()
    listed.ParseFromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    return sorted(operator.name for operator in listed.op if has_converter(operator.name))


def write(name: str, legend: str, lines: list[str]) -> None:
    versions = f"TVM {'.'.join(tvm.__version__.split('.')[:2])} and TensorFlow {tf.__version__}"
    head = f"# Generated by tools/tvmdata from {versions}. Do not edit.\n# {legend}\n"
    (DATA / name).write_text(head + "\n".join(lines) + "\n")


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    if sys.argv[1:]:
        print(*rows(sys.argv[1:]), sep="\n")
        return
    write("converters.txt", "The operators that the importer takes.", converted_operators())
    legend = "Names, parameters; then for each call: operators, the one refused, why, attribute."
    write("functions.txt", legend, list(rows([])))


if __name__ == "__main__":
    main()
