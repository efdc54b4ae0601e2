"""The programs that test the evaluator are right about Python itself."""

import runpy
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent.parent / "eval" / "fixtures"


@pytest.mark.parametrize(
    "name", ["language.py", "standard_library.py", "object_model.py", "frameworks.py"]
)
def test_assertions_hold_in_cpython(name: str) -> None:
    assert runpy.run_path(str(FIXTURES / name))["__doc__"]
