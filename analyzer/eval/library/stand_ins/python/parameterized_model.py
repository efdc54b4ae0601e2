"""The `parameterized` package, whose cases are positional arguments of a test."""

from typing import Any

from pytest_model import Mark


class parameterized:
    @staticmethod
    def expand(cases: Any, *_: Any, **__: Any) -> Mark:
        rows = cases() if callable(cases) else cases
        return Mark("expand", ([(row,) if isinstance(row, str) else row for row in rows],), {})
