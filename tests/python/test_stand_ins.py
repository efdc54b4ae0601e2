"""The programs that test the stand-ins are right about the real libraries."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent.parent / "eval" / "data").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_assertions_hold_with_the_real_libraries(program: Path) -> None:
    # In a process of its own, since it changes `sys.path` and the libraries' tables.
    run = subprocess.run([sys.executable, "-IB", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
