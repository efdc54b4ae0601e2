"""The class of the tensors on which export runs Python."""

import torch


class FakeTensor(torch.Tensor):  # type: ignore[misc]
    pass
