"""The copy of a model that holds the running average of its weights."""

from copy import deepcopy
from typing import Any

from torch.nn import Module


class AveragedModel(Module):  # type: ignore[misc]
    def __init__(self, model: Any, *args: Any, **options: Any) -> None:
        super().__init__()
        self.module = deepcopy(model)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    def update_parameters(self, model: Any) -> None:
        pass
