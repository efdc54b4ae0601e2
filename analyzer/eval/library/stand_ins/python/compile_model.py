"""What `torch.compile` wraps a module in."""

from typing import Any

from torch.nn import Module


class OptimizedModule(Module):  # type: ignore[misc]
    def __init__(self, module: Any, call: Any) -> None:
        super().__init__()
        self._orig_mod = module
        self.forward = call

    def __getattr__(self, name: str) -> Any:
        return getattr(self._orig_mod, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("_orig_mod", "forward", "training"):
            super().__setattr__(name, value)
        else:
            setattr(self._orig_mod, name, value)
