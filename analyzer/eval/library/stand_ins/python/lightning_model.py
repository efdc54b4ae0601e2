"""Lightning's module, before a `Trainer` has it. `to_torchscript` is a handler."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import torch
from _host import give_up, initializer_arguments, is_unknown, unknown
from torch.nn import Module


class AttributeDict(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class LightningModule(Module):  # type: ignore[misc]
    __jit_unused_properties__ = [  # noqa: RUF012
        "automatic_optimization",
        "current_epoch",
        "device",
        "dtype",
        "example_input_array",
        "global_rank",
        "global_step",
        "hparams",
        "hparams_initial",
        "local_rank",
        "logger",
        "on_gpu",
        "trainer",
    ]
    _jit_is_scripting = False

    def __init__(self) -> None:
        super().__init__()
        self._trainer: Any = None
        self._example_input_array: Any = None
        self._hparams: Any = AttributeDict()

    @property
    def trainer(self) -> Any:
        if self._trainer is None and not self._jit_is_scripting:
            raise RuntimeError(f"{type(self).__name__} is not attached to a `Trainer`.")
        return self._trainer

    @trainer.setter
    def trainer(self, trainer: Any) -> None:
        for child in self.children():
            if isinstance(child, LightningModule):
                child.trainer = trainer
        self._trainer = trainer

    @property
    def example_input_array(self) -> Any:
        return self._example_input_array

    @example_input_array.setter
    def example_input_array(self, example: Any) -> None:
        self._example_input_array = example

    @property
    def device(self) -> Any:
        return torch.empty(0).device

    @property
    def hparams(self) -> Any:
        return self._hparams

    @hparams.setter
    def hparams(self, given: Any) -> None:
        """The first releases have the user assign them."""
        self._hparams = AttributeDict(vars(given)) if isinstance(given, Namespace) else given

    def save_hyperparameters(self, *chosen: Any, ignore: Any = None, logger: bool = True) -> None:
        if len(chosen) == 1 and not isinstance(chosen[0], str):
            saved = vars(chosen[0]) if isinstance(chosen[0], Namespace) else chosen[0]
        elif is_dataclass(self):
            saved = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        else:
            saved = initializer_arguments(LightningModule)
        if chosen and isinstance(chosen[0], str):
            saved = {name: saved[name] for name in chosen}
        elif len(chosen) > 1:
            give_up("this call of `save_hyperparameters` is not modelled")
        if is_unknown(saved) or is_unknown(ignore):
            self._hparams = unknown("these hyperparameters are not known")
        elif isinstance(saved, dict):
            self._hparams.update(saved)
            for name in [ignore] if isinstance(ignore, str) else ignore or []:
                self._hparams.pop(name, None)
        elif saved:
            self._hparams = saved

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def freeze(self) -> Any:
        return self.requires_grad_(False).eval()

    def unfreeze(self) -> Any:
        return self.requires_grad_(True).train()

    def log(self, *args: Any, **kwargs: Any) -> None:
        pass

    def log_dict(self, *args: Any, **kwargs: Any) -> None:
        pass


@contextmanager
def _jit_is_scripting() -> Iterator[None]:
    LightningModule._jit_is_scripting = True
    try:
        yield
    finally:
        LightningModule._jit_is_scripting = False
