"""Write this installation's release and the tables asked for as JSON: `probe OUTPUT PART...`."""

from __future__ import annotations

import importlib
import json
import sys
import warnings
from pathlib import Path

import torch

from . import features, layers, operators, scripted, symbols, tensor
from .isolation import in_child

PROBES = {
    "operators": operators.probe,
    "symbols": symbols.probe_torch,
    "tensor": tensor.probe,
    "features": features.probe,
    "layers": layers.probe,
    "scripted": scripted.probe,
    "python": symbols.probe_python,
    "torchvision": operators.probe_torchvision,
    # These need a recent torch, even to be imported.
    "traits": lambda: importlib.import_module(f"{__package__}.traits").probe(),
    "dynamo": lambda: importlib.import_module(f"{__package__}.dynamo").probe(),
}


def main() -> None:
    warnings.simplefilter("ignore")
    output, *parts = sys.argv[1:]
    # Importing more of torch registers more operators, so each part starts from a bare import.
    found = {part: in_child(PROBES[part]) for part in parts}
    release = ".".join(torch.__version__.split(".")[:2])
    Path(output).write_text(json.dumps([release, found]))


if __name__ == "__main__":
    main()
