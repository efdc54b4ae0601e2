"""The private helpers that copies of torch's Transformer layers go on importing."""

from copy import deepcopy
from typing import Any

import torch


def _get_clones(module: Any, N: int) -> Any:  # noqa: N803
    return torch.nn.ModuleList(deepcopy(module) for _ in range(N))


def _get_activation_fn(activation: str) -> Any:
    if activation not in ("relu", "gelu"):
        raise RuntimeError(f"there is no activation {activation}")
    return getattr(torch.nn.functional, activation)
