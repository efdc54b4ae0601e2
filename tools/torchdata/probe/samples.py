"""Arguments to build torch's layers with: a typical one for each parameter, and other kinds."""

from __future__ import annotations

import inspect
import re
from typing import Any

import numpy
import torch
from torch import nn

# Distinct where the layers allow it, so that an attribute shows which argument it came from.
_REQUIRED: dict[str, Any] = {
    **dict.fromkeys(["in_channels", "in_features", "in1_features", "input_size"], 12),
    **dict.fromkeys(["out_channels", "out_features", "hidden_size", "num_embeddings"], 18),
    **dict.fromkeys(["embed_dim", "d_model", "num_channels", "num_features", "embedding_dim"], 24),
    **dict.fromkeys(["num_heads", "nhead", "num_groups", "groups"], 2),
    **dict.fromkeys(["kernel_size", "size", "upscale_factor", "downscale_factor"], 3),
    **dict.fromkeys(["output_size", "normalized_shape", "in2_features", "n_classes"], 7),
    **dict.fromkeys(["stride", "padding", "dilation", "dim", "num_layers"], 1),
    **dict.fromkeys(["norm_type", "threshold", "value"], 2.0),
    "transposed": False,
    "output_padding": 0,
    "bias": True,
    "padding_mode": "zeros",
    "mode": "LSTM",
    "num_chunks": 1,
    "cutoffs": [2, 4],
    "unflattened_size": (2, 3),
}
# Defaults that are slow to build, or that the layer rejects.
_INSTEAD_OF_DEFAULT = {
    "d_model": 24,
    "nhead": 2,
    "dim_feedforward": 10,
    "num_encoder_layers": 1,
    "num_decoder_layers": 1,
}
_STRINGS = {"padding": "same", "activation": "relu", "dim": "C"}
# A parameter here says where tensors live, and changes nothing that the compiler sees.
IGNORED = ("device", "dtype")


class NoSample(Exception):
    """The layer needs an argument that we cannot make up."""


def kind_of(value: Any) -> str:
    """The name of a kind of argument. argument_kinds.cpp tells them apart alike."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (tuple, list)):
        items = sorted({"int" if item == "zero" else item for item in map(kind_of, value)})
        return f"{'tuple' if isinstance(value, tuple) else 'list'}:{'+'.join(items)}"
    kinds = [(numpy.integer, "numpy"), (float, "float"), (str, "str"), (torch.Tensor, "tensor")]
    kinds += [(int, "int" if not isinstance(value, int) or value else "zero"), (nn.Module, "layer")]
    return next((name for cls, name in kinds if isinstance(value, cls)), "function")


def _declared(cls: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(cls.__init__).parameters.values())[1:]


def _is_starred(parameter: inspect.Parameter) -> bool:
    return parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)


def is_variadic(cls: type) -> bool:
    return any(map(_is_starred, _declared(cls))) and not issubclass(cls, nn.RNNBase)


def parameters_of(cls: type) -> list[inspect.Parameter]:
    """The constructor's parameters that have names."""
    if is_variadic(cls) or not any(map(_is_starred, _declared(cls))):
        return [parameter for parameter in _declared(cls) if not _is_starred(parameter)]
    # The recurrent layers pass their arguments on, after a `mode` of their own.
    passed_on = _declared(nn.RNNBase)[1:]
    if issubclass(cls, nn.RNN):
        own = inspect.Parameter(
            "nonlinearity", inspect.Parameter.POSITIONAL_OR_KEYWORD, default="tanh"
        )
        passed_on.insert(3, own)
    return passed_on


def _dimensions(cls: type, name: str) -> int:
    digit = re.search(r"(\d)d$", cls.__name__)
    count = int(digit.group(1)) if digit else 2
    return count * 2 if "Pad" in cls.__name__ and name == "padding" else count


def _required(cls: type, name: str) -> Any:
    if name in ("encoder_layer", "decoder_layer"):
        return getattr(nn, f"Transformer{name[:7].title()}Layer")(24, 2, 10)
    if name == "module":
        return nn.ReLU()
    if name not in _REQUIRED:
        raise NoSample(name)
    is_sequence = name in ("kernel_size", "stride", "padding", "dilation", "output_padding")
    if cls.__name__ in ("_ConvNd", "_ConvTransposeNd") and is_sequence:
        return (_REQUIRED[name],) * 2
    return _REQUIRED[name]


def typical(cls: type, parameters: list[inspect.Parameter]) -> dict[str, Any]:
    arguments = {}
    for parameter in parameters:
        name = parameter.name
        if parameter.default is parameter.empty:
            arguments[name] = _required(cls, name)
        else:
            arguments[name] = _INSTEAD_OF_DEFAULT.get(name, parameter.default)
    if "output_ratio" in arguments:
        arguments["output_size"] = _REQUIRED["output_size"]
    return arguments


def _number_near(usual: Any) -> int:
    if isinstance(usual, (tuple, list)):
        return _number_near(usual[0]) if usual else 1
    if isinstance(usual, (float, bool)):
        return 1
    return usual if isinstance(usual, int) and usual else 2 if usual is None else 1


def variants(cls: type, name: str, usual: Any) -> list[Any]:
    """Values to try for one parameter. Those of one kind go from most to least likely to fit."""
    number = _number_near(usual)
    if isinstance(usual, bool):
        return [not usual, 0, 1, None, 0.5, "x"]
    if isinstance(usual, str):
        return [None, True, False, number, *(["mean", "sum"] if name == "reduction" else [])]
    if isinstance(usual, nn.Module):
        return []
    if callable(usual) or name in ("norm", "activation", "distance_function"):
        return [None, "relu", nn.LayerNorm(24), torch.nn.functional.gelu]
    values = [number * 2, number, 0, True, False, float(number), 0.25, None, numpy.int64(number)]
    values += [-1, numpy.int64(-1)] if isinstance(usual, float) and usual < 0 else []
    values += [_STRINGS[name]] if name in _STRINGS else []
    if usual is None and "weight" in name:
        values.append(torch.ones(18, 24) if name == "_weight" else torch.ones(3))
    return [*values, (number,) * _dimensions(cls, name), (0.25,) * _dimensions(cls, name)]


def sequence_variants(ints: tuple[int, ...]) -> list[Any]:
    """More to try for a parameter that takes a tuple of ints."""
    first, rest = ints[0], ints[1:] or ints
    mixed = [(None, *rest), (float(first), *rest), (numpy.int64(first), *rest)]
    return [list(ints), [float(n) for n in ints], tuple(map(numpy.int64, ints)), *mixed]
