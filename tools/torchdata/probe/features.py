"""One small program for each `Feature` of analyzer/torch/feature.h, put to the compiler."""

from __future__ import annotations

import runpy
import tempfile
import textwrap
from pathlib import Path

from .feature_programs import ACCEPTED, REFUSED
from .isolation import isolated_map

_PRELUDE = """
import dataclasses, enum, torch
from typing import *
from torch import Tensor, nn
from torch.jit import script
"""


def _compiles(program: str) -> bool:
    program = textwrap.dedent(program).strip()
    future = "from __future__ import annotations"
    source = (future if future in program else "") + _PRELUDE + program.replace(future, "") + "\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "probe.py"
        path.write_text(source)
        try:
            runpy.run_path(str(path), run_name="__main__")
        except Exception:
            return False
    return True


def probe() -> dict[str, list[str]]:
    table = {}
    for name, program in ACCEPTED.items():
        if isolated_map(_compiles, [program]) == [True]:
            table[name] = ["yes"]
    for name, (control, program) in REFUSED.items():
        if isolated_map(_compiles, [control, program]) == [True, False]:
            table[name] = ["yes"]
    return table
