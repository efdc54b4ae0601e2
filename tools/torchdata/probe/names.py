"""Walks the modules that models use, and picks one public name for each object in them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import os
import pkgutil
import sys
import types
from typing import Any

import torch

# Modules whose attributes are the same in every build of a release, so that a name not listed
# does not exist. A trailing `.*` takes in the submodules.
_COMPLETE = """
    torch torch.nn torch.nn.functional torch.nn.init torch.nn.parameter torch.nn.modules.*
    torch.nn.utils torch.nn.utils.rnn torch.fft torch.linalg torch.special torch.jit
    torch.functional
"""
_PARTIAL = """
    torch._C._nn torch._C._fft torch._C._linalg torch._C._special torch._VF
    torch._jit_internal torch._six torch._utils torch.types torch.version torch.random torch.sparse
    torch.nn._reduction torch.nn._VF torch.nn.common_types torch.nn.grad torch.nn.parallel
    torch.nn.parallel.data_parallel torch.nn.parallel.distributed torch.nn.attention
    torch.nn.utils.weight_norm torch.nn.utils.spectral_norm torch.nn.utils.clip_grad
    torch.nn.utils.parametrize torch.nn.utils.parametrizations torch.nn.utils.prune
    torch.nn.utils.fusion torch.jit.annotations torch.autograd torch.autograd.function
    torch.autograd.variable torch.autograd.grad_mode torch.autograd.profiler torch.profiler
    torch.cuda torch.cuda.amp torch.cpu torch.cpu.amp torch.amp torch.backends torch.backends.cudnn
    torch.onnx torch.onnx.operators torch.fx torch.overrides torch.compiler torch.export
    torch.distributed torch.distributions.* torch.hub torch.utils torch.utils.checkpoint
    torch.utils.model_zoo torch.utils.mobile_optimizer torch.quantization torch.nn.quantized
    torch.ao torch.ao.nn torch.ao.nn.quantized torch.ao.quantization
"""
# Modules of Python whose meaning to the compiler changes with the release of torch.
_BOUND_TO_TORCH = "math cmath warnings collections"
_PYTHON = """
    builtins typing abc collections.abc contextlib copy dataclasses enum functools inspect itertools
    logging numbers operator os os.path random re sys time types numpy numpy.random numpy.linalg
"""
# In any other module, private names are listed but not examined.
_PRIVATE_IN_USE = ("torch.nn", "torch._", "torch.functional")
_PRIVATE_ELSEWHERE = """
    torch._assert torch.jit._unwrap_optional torch.jit._overload torch.jit._overload_method
    torch.jit._script_if_tracing torch._C._get_tracing_state torch._C._log_api_usage_once
    torch._C._is_tracing torch._C._set_grad_enabled torch._C._VariableFunctions
"""
_DUNDERS = ["__version__", "__build_class__", "__import__"]


def _import_all(patterns: str) -> dict[str, types.ModuleType]:
    modules = {}
    for pattern in patterns.split():
        name = pattern.rstrip(".*")
        try:
            modules[name] = importlib.import_module(name)
        except ImportError:
            # Some are attributes only, as `torch._C._nn` once was; the rest this release lacks.
            with contextlib.suppress(AttributeError):
                if name.startswith("torch."):
                    module = functools.reduce(getattr, name.split(".")[1:], torch)
                    modules.update({name: module} if inspect.ismodule(module) else {})
            continue
        if pattern.endswith("*"):
            modules.update(_import_all(" ".join(f"{name}.{s}" for s in submodules(modules[name]))))
    return modules


def submodules(module: types.ModuleType) -> list[str]:
    return [found.name for found in pkgutil.iter_modules(vars(module).get("__path__", []))]


def _attribute_names(name: str, module: types.ModuleType) -> list[str]:
    names = set(dir(module))
    if name.endswith("._VF"):
        names |= set(dir(torch._C._VariableFunctions))
    # Names that a module's `__getattr__` serves.
    for table in ("_deprecated_attrs", "_lazy_modules"):
        names |= set(vars(module).get(table, ()))
    return sorted(n for n in names if n.isidentifier() and (n[:2] != "__" or n in _DUNDERS))


def is_private(path: str) -> bool:
    return path.rpartition(".")[2].startswith("_")


class Names:
    """Every listed path, the object at it, and each object's public name."""

    def __init__(self) -> None:
        self.complete = _import_all(_COMPLETE)
        self.of_torch = {**self.complete, **_import_all(f"{_PARTIAL} {_BOUND_TO_TORCH}")}
        self.of_python = _import_all(_PYTHON)
        self.modules = {**self.of_torch, **self.of_python}
        self.objects: dict[str, Any] = {}
        for name, module in self.modules.items():
            for attribute in _attribute_names(name, module):
                self._add(f"{name}.{attribute}", module)
        for path in _PRIVATE_ELSEWHERE.split():
            self._add(path, sys.modules[path.rpartition(".")[0]])

        self._public: dict[int, str] = {}
        named = [path for path, found in self.objects.items() if self._has_identity(found)]
        for path in sorted(named, key=self._rank):
            self._public.setdefault(id(self.objects[path]), path)

    def _add(self, path: str, module: types.ModuleType) -> None:
        attribute = path.rpartition(".")[2]
        if attribute in vars(module).get("_lazy_modules", ()) and attribute not in vars(module):
            return
        with contextlib.suppress(Exception):
            self.objects[path] = getattr(module, attribute)

    def _rank(self, path: str) -> tuple[Any, ...]:
        """The path that ranks lowest is the one that users write."""
        found = self.objects[path]
        parts = path.split(".")
        home = str(getattr(found, "__module__", None) or "").split(".")
        is_borrowed = parts[0] == "torch" and home[0] not in ("torch", "")
        return (
            is_borrowed,
            any(part.startswith("_") for part in parts),
            parts[0] != home[0].lstrip("_"),
            parts[:-1] != home[: len(parts) - 1],
            not path.startswith("torch.overrides.has_"),
            len(parts) > 2 and not path.startswith("torch.nn.functional."),
            len(parts),
            parts[-1] != getattr(found, "__name__", str(getattr(found, "_name", ""))),
            path,
        )

    def public(self, found: Any) -> str | None:
        """The one name of an object. None for a plain value, which many names may share."""
        if inspect.ismodule(found):
            listed = (name for name, module in self.modules.items() if module is found)
            return "os.path" if found is os.path else next(listed, found.__name__)
        if isinstance(found, (torch.dtype, torch.layout)):
            return str(found) if str(found) in self.objects else None
        return self._public.get(id(found)) if self._has_identity(found) else None

    def of_class(self, cls: type) -> str:
        return self.public(cls) or f"{cls.__module__}.{cls.__name__}"

    @staticmethod
    def _has_identity(found: Any) -> bool:
        is_named = callable(found) or type(found).__module__ == "typing"
        return is_named and not inspect.ismodule(found)

    @staticmethod
    def is_examined(path: str) -> bool:
        return (
            not is_private(path)
            or path.rpartition(".")[0].startswith(_PRIVATE_IN_USE)
            or path in _PRIVATE_ELSEWHERE.split()
        )


@functools.lru_cache(maxsize=None)
def names() -> Names:
    return Names()
