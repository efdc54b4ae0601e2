"""The names that a scripted module cannot bear: methods that it refuses, and reserved words."""

from __future__ import annotations

import io
import keyword

import torch

from .isolation import isolated_map


def _survives_loading(name: str) -> bool:
    module = torch.nn.Sequential()
    module.add_module("first", torch.nn.ReLU())
    module.first.add_module(name, torch.nn.ReLU())
    archive = io.BytesIO()
    try:
        torch.jit.save(torch.jit.script(module), archive)
        archive.seek(0)
        torch.jit.load(archive)
    except Exception:
        return False
    return True


def _is_refused(module: object, name: str) -> bool:
    try:
        getattr(module, name)(None, None, None, None, None, None)
    except Exception as error:
        return "is not supported on ScriptModules" in str(error)
    return False


def probe() -> dict[str, list[str]]:
    if isolated_map(_survives_loading, ["plain"]) != [True]:
        return {}
    words = [*keyword.kwlist, "NoneType", "Ellipsis"]
    survive = isolated_map(_survives_loading, words)
    table = {word: ["reserved"] for index, word in enumerate(words) if not survive[index]}
    module = torch.jit.script(torch.nn.ReLU())
    for name in dir(torch.nn.Module):
        if not name.startswith("_") and _is_refused(module, name):
            table[name] = ["refused"]
    return table
