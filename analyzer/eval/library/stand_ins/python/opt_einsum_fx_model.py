"""`opt_einsum_fx` only reorders the contractions of a graph, which changes none of its types."""

from typing import Any

import torch


def optimize_einsums_full(model: Any, example_inputs: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(model, (torch.fx.GraphModule, torch.fx.Graph)):
        return model
    return torch.fx.symbolic_trace(model)


def jitable(obj: Any) -> Any:
    graph = obj.graph if isinstance(obj, torch.fx.GraphModule) else obj
    calls = [
        node for node in graph.nodes if node.target is torch.tensordot and "dims" in node.kwargs
    ]
    for node in calls:
        node.args += (tuple(map(list, node.kwargs.pop("dims"))),)
    if calls and obj is not graph:
        obj.recompile()
    return obj
