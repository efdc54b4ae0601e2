"""Folding a batch norm into the layer before it, and swapping one kind of norm for another."""

from copy import deepcopy
from typing import Any

import torch
from _host import give_up, is_unknown


def fuse_conv_bn_eval(conv: Any, bn: Any, transpose: bool = False) -> Any:
    fused = deepcopy(conv)
    fused.bias = torch.nn.Parameter(torch.empty(bn.num_features))
    return fused


def fuse_linear_bn_eval(linear: Any, bn: Any) -> Any:
    return fuse_conv_bn_eval(linear, bn)


def _fuse(model: Any, paths: Any, is_qat: bool) -> None:
    """The first place gets them all, and the others are left empty."""
    layers = [model.get_submodule(path) for path in paths]
    if any(is_unknown(layer) or layer._forward_hooks for layer in layers):
        give_up("fusing these modules is not modelled")
    if not is_qat and isinstance(layers[1], torch.nn.modules.batchnorm._BatchNorm):
        layers = [fuse_conv_bn_eval(layers[0], layers[1]), *layers[2:]]
    fused = layers[0] if len(layers) == 1 else torch.nn.Sequential(*layers)
    for path in paths:
        parent, _, name = path.rpartition(".")
        setattr(
            model.get_submodule(parent), name, fused if path == paths[0] else torch.nn.Identity()
        )


def _fuse_groups(model: Any, groups: Any, inplace: bool, is_qat: bool) -> Any:
    if is_unknown(model):
        return model
    model = model if inplace else deepcopy(model)
    for paths in [groups] if groups and isinstance(groups[0], str) else groups:
        _fuse(model, paths, is_qat)
    return model


def fuse_modules(model: Any, modules_to_fuse: Any, inplace: bool = False) -> Any:
    return _fuse_groups(model, modules_to_fuse, inplace, is_qat=False)


def fuse_modules_qat(model: Any, modules_to_fuse: Any, inplace: bool = False) -> Any:
    return _fuse_groups(model, modules_to_fuse, inplace, is_qat=True)


def convert_sync_batchnorm(module: Any, process_group: Any = None) -> Any:
    if is_unknown(module):
        return module
    if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
        return torch.nn.SyncBatchNorm(
            module.num_features,
            module.eps,
            module.momentum,
            module.affine,
            module.track_running_stats,
        ).train(module.training)
    for name, child in module.named_children():
        module.add_module(name, convert_sync_batchnorm(child))
    return module
