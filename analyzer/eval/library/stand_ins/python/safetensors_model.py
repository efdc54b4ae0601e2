"""`safetensors.torch`. Weights are never read, and loading them changes no type."""

from typing import Any

import torch


def load_file(filename: Any, device: Any = "cpu") -> Any:
    return torch.load(filename)


def load_model(model: Any, filename: Any, strict: bool = True, device: Any = "cpu") -> Any:
    return model.load_state_dict(load_file(filename), strict=strict)


def save_file(*args: Any, **options: Any) -> None:
    pass


save_model = save_file
