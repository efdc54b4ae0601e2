"""The `parameterized` package and Abseil's, whose cases are positional arguments of a test."""

import inspect
from typing import Any

from pytest_model import Mark


class parameterized:
    @staticmethod
    def expand(cases: Any, *_: Any, **__: Any) -> Mark:
        rows = cases() if callable(cases) else cases
        return Mark("expand", ([(row,) if isinstance(row, str) else row for row in rows],), {})


def _with_cases(cases: Any, first: int) -> Any:
    """A case's arguments start at `first`, after any name that it has."""
    if len(cases) == 1 and not isinstance(cases[0], (tuple, dict, str, int, float)):
        cases = cases[0]

    def decorate(test: Any) -> Any:
        parameters = list(inspect.signature(test).parameters.values())[1:]

        def row(case: Any) -> Any:
            if isinstance(case, dict):
                return tuple(case.get(each.name, each.default) for each in parameters)
            return tuple(case[first:]) if isinstance(case, (tuple, list)) else (case,)

        return parameterized.expand([row(case) for case in cases])(test)

    return decorate


def parameters(*cases: Any) -> Any:
    return _with_cases(cases, 0)


def named_parameters(*cases: Any) -> Any:
    return _with_cases(cases, 1)
