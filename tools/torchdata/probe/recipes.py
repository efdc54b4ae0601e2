"""Learns how a layer's attributes follow from its arguments, by comparing many instances.

A recipe is `form:text(items)`, where the text and the items are optional; analyzer/torch/layer.h
lists the forms. Each attribute gets the recipe that explains most instances, and then one more,
with a condition on the arguments, for each instance that is left unexplained.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from torch import nn

from .names import names
from .samples import kind_of

_MODULE_STATE = set(vars(nn.Module()))
_ABSENT = ("plain", "absent")
# Marks a module that is given as an argument. The mark survives a deep copy.
_MARK = "_given_as"
# RNN and GRU reject this keyword, even at its default.
_UNUSED = ("proj_size", "0")


@dataclass
class Trial:
    """One instance of a layer."""

    arguments: dict[str, Any]
    # The parameters whose arguments are not the typical ones.
    changed: list[str]
    module: Any
    attributes: dict[str, tuple[str, Any]]

    @property
    def condition(self) -> dict[str, str]:
        return {name: kind_of(self.arguments[name]) for name in self.changed}


def build(cls: type, arguments: dict[str, Any], changed: list[str]) -> Trial | None:
    """None when the constructor rejects the arguments."""
    for name, value in arguments.items():
        if isinstance(value, nn.Module):
            vars(value)[_MARK] = name
    given = {name: value for name, value in arguments.items() if (name, repr(value)) != _UNUSED}
    try:
        module = cls(**given)
    except Exception:
        return None
    return Trial(arguments, changed, module, attributes_of(module))


def attributes_of(module: Any, prefix: str = "") -> dict[str, tuple[str, Any]]:
    """Every attribute by its dotted path, those of the submodules that it built included."""
    plain = {k: v for k, v in vars(module).items() if k not in _MODULE_STATE and k != _MARK}
    groups = {"plain": plain, "parameter": module._parameters, "buffer": module._buffers}
    found = {prefix + k: (role, v) for role, group in groups.items() for k, v in group.items()}
    for name, child in module._modules.items():
        found[prefix + name] = ("submodule", child)
        if child is not None and _MARK not in vars(child) and not _copied_argument(child):
            found.update(attributes_of(child, f"{prefix}{name}."))
    return found


def _copied_argument(value: Any) -> str | None:
    children = list(value) if isinstance(value, nn.ModuleList) else []
    return vars(children[0]).get(_MARK) if children else None


def literal(value: Any, is_exact: bool = True) -> str:
    """The recipe for this very value or, if not `is_exact`, for any of its type."""
    if value is None:
        return "none"
    if isinstance(value, bool):
        return f"bool:{int(value)}"
    if isinstance(value, (int, float, str)):
        form = next(cls.__name__ for cls in (int, float, str) if isinstance(value, cls))
        text = repr(float(value)) if form == "float" else str(value)
        return f"{form}:{text}" if is_exact and re.fullmatch(r"[\w.+-]*", text) else form
    if isinstance(value, numpy.integer):
        return "numpy"
    if isinstance(value, (tuple, list)):
        items = ",".join(literal(item, is_exact) for item in value)
        return f"{'tuple' if isinstance(value, tuple) else 'list'}({items})"
    if isinstance(value, torch.Tensor):
        return "tensor"
    if isinstance(value, nn.Module):
        copied = _copied_argument(value)
        layer = f"layer:{names().of_class(type(value))}"
        return f"copies:num_layers(argument:{copied})" if copied else layer
    public = callable(value) and names().public(value)
    return f"symbol:{public}" if public else "unknown"


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, (tuple, list)):
        is_alike = type(left) is type(right) and len(left) == len(right)
        return is_alike and all(_same(item, right[index]) for index, item in enumerate(left))
    is_plain = isinstance(left, (int, float, str, numpy.integer))
    return left is right or (is_plain and type(left) is type(right) and bool(left == right))


def _explanations(trial: Trial, path: str) -> list[tuple[str, str]]:
    """Each role and recipe that gives this attribute of this instance, the plainest first."""
    if path not in trial.attributes:
        return [_ABSENT]
    role, value = trial.attributes[path]
    copies, repeats = [], []
    for name, argument in trial.arguments.items():
        if _same(value, argument):
            copies.append(f"argument:{name}")
        if isinstance(value, tuple):
            is_sequence = isinstance(argument, (tuple, list, str))
            if _same(value, tuple(argument) if is_sequence else (argument,) * len(value)):
                lengths = range(1, 7) if is_sequence else [len(value)]
                repeats += [f"repeat:{length}(argument:{name})" for length in lengths]
    namesake = [copy for copy in copies if copy == f"argument:{path.rpartition('.')[2]}"]
    plain = [*namesake, literal(value), *copies, *repeats, literal(value, is_exact=False)]
    if copies and isinstance(value, nn.Module):
        plain = copies
    return [(role, recipe) for recipe in dict.fromkeys(plain)]


def _special_case(trial: Trial, explanations: list[tuple[str, str]]) -> tuple[str, str]:
    """Prefers what follows from the changed argument; any other match may be a coincidence."""
    for role, recipe in explanations:
        if recipe == "none" or any(
            re.search(rf"argument:{name}\b", recipe) for name in trial.changed
        ):
            return role, recipe
    return next((e for e in reversed(explanations) if "argument:" not in e[1]), explanations[0])


def _shape(trials: list[Trial], path: str) -> str:
    values = [(trial, trial.attributes.get(path, _ABSENT)[1]) for trial in trials]
    try:
        shapes = [(t, tuple(v.shape)) for t, v in values if isinstance(v, torch.Tensor)]
    except RuntimeError:  # A lazy layer's parameters have no shape yet.
        return ""
    shapes = [(trial, shape) for trial, shape in shapes if len(shape) == len(shapes[0][1])]
    is_by_sequence = "normalized_shape" in trials[0].arguments  # It sets the rank too.
    if not shapes[0][1] or is_by_sequence or "_l0" in path:
        return ""

    def dimension(index: int) -> str:
        for name in trials[0].arguments:
            pairs = [(t.arguments[name], s[index]) for t, s in shapes]
            pairs = [pair for pair in pairs if kind_of(pair[0]) == "int"]
            is_given = kind_of(shapes[0][0].arguments[name]) == "int"
            if is_given and len(set(pairs)) > 1 and all(given == size for given, size in pairs):
                return f"argument:{name}"
        return "int"

    return f"({','.join(dimension(index) for index in range(len(shapes[0][1])))})"


def _rules(trials: list[Trial], path: str) -> list[tuple[dict[str, str], tuple[str, str]]]:
    explained = [_explanations(trial, path) for trial in trials]
    usual = max(explained[0], key=lambda recipe: sum(recipe in found for found in explained))
    rules: list[tuple[dict[str, str], tuple[str, str]]] = [({}, usual)]
    for index, trial in enumerate(trials):
        kinds = {name: kind_of(value) for name, value in trial.arguments.items()}
        predicted = [recipe for condition, recipe in rules if condition.items() <= kinds.items()]
        if predicted[-1] in explained[index]:
            continue
        typical_kinds = {name: kind_of(trials[0].arguments[name]) for name in trial.changed}
        if trial.condition == typical_kinds or any(trial.condition == c for c, _ in rules):
            # It hangs on the argument's value, not on its kind. The first instance stands for all.
            continue
        rules.append((trial.condition, _special_case(trial, explained[index])))
    return rules


def facts(trials: list[Trial]) -> list[str]:
    """The `set` facts of a layer. The first trial has the typical arguments."""
    lines = []
    for path in dict.fromkeys(path for trial in trials for path in trial.attributes):
        if re.search(r"_l[1-9]|\.[1-9]\d*(\.|$)", path):
            continue  # Further layers of a stack are like the first.
        name = path.replace("_l0", "_l{num_layers}")
        for condition, (role, recipe) in _rules(trials, path):
            shape = _shape(trials, path) if recipe == "tensor" else ""
            words = [f"{parameter}={kind}" for parameter, kind in condition.items()]
            if words or recipe != "absent":
                lines.append(" ".join(["set", name, role, recipe + shape, *words]))
    return lines
