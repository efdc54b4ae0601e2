"""Pruning. Which weights go does not matter to a compiler, but the hook that masks them does."""

from typing import Any

import torch
from _host import is_unknown


class BasePruningMethod:
    _tensor_name = ""

    @classmethod
    def apply(cls, module: Any, name: str, *args: Any, **options: Any) -> Any:
        _prune(cls, module, name)


class Identity(BasePruningMethod):
    pass


class RandomUnstructured(BasePruningMethod):
    pass


class L1Unstructured(BasePruningMethod):
    pass


class RandomStructured(BasePruningMethod):
    pass


class LnStructured(BasePruningMethod):
    pass


class CustomFromMask(BasePruningMethod):
    pass


def _hooks_of(module: Any) -> dict[str, int]:
    hooks = module._forward_pre_hooks.items()
    return {hook._tensor_name: key for key, hook in hooks if isinstance(hook, BasePruningMethod)}


def _prune(method: Any, module: Any, name: str) -> Any:
    # A second round only changes the mask.
    if is_unknown(module) or name in _hooks_of(module):
        return module
    weight = getattr(module, name)
    delattr(module, name)
    module.register_parameter(name + "_orig", weight)
    module.register_buffer(name + "_mask", torch.ones_like(weight))
    setattr(module, name, torch.empty_like(weight))
    hook = object.__new__(method)
    hook._tensor_name = name
    module.register_forward_pre_hook(hook)
    return module


def identity(module: Any, name: str) -> Any:
    return _prune(Identity, module, name)


def random_unstructured(module: Any, name: str, amount: Any) -> Any:
    return _prune(RandomUnstructured, module, name)


def l1_unstructured(module: Any, name: str, amount: Any, importance_scores: Any = None) -> Any:
    return _prune(L1Unstructured, module, name)


def random_structured(module: Any, name: str, amount: Any, dim: Any) -> Any:
    return _prune(RandomStructured, module, name)


def ln_structured(module: Any, name: str, *args: Any, **options: Any) -> Any:
    return _prune(LnStructured, module, name)


def custom_from_mask(module: Any, name: str, mask: Any) -> Any:
    return _prune(CustomFromMask, module, name)


def global_unstructured(parameters: Any, *args: Any, **options: Any) -> None:
    for module, name in parameters:
        _prune(CustomFromMask, module, name)


def is_pruned(module: Any) -> bool:
    return any(_hooks_of(part) for part in module.modules())


def remove(module: Any, name: str) -> Any:
    if is_unknown(module):
        return module
    key = _hooks_of(module).get(name)
    if key is None:
        raise ValueError(f"`{name}` is not pruned")
    del module._forward_pre_hooks[key]
    weight = getattr(module, name + "_orig")
    for suffix in ("", "_orig", "_mask"):
        delattr(module, name + suffix)
    module.register_parameter(name, weight)
    return module
