"""The wrapper in which a model is trained on several devices, and out of which it is exported."""

from contextlib import nullcontext
from typing import Any

from torch.nn import Module


class DistributedDataParallel(Module):  # type: ignore[misc]
    def __init__(self, module: Any, *args: Any, **options: Any) -> None:
        super().__init__()
        self.module = module

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def no_sync(self) -> Any:
        return nullcontext()
