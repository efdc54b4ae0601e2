"""unittest's test cases. The decorators leave pytest's marks."""

from typing import Any

from _host import end_run, expect_exception, unknown
from pytest_model import Mark, raises


def check(*_: Any, **__: Any) -> Any:
    """An assertion is taken to hold, and changes nothing."""
    return unknown("what this assertion gives is not modelled")


class TestCase:
    def __init__(self, name: str = "runTest") -> None:
        self._testMethodName = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("assert") or name in ("subTest", "addCleanup"):
            return check
        return unknown("this attribute of a test case is not known")

    @classmethod
    def setUpClass(cls) -> None:
        pass

    def setUp(self) -> None:
        pass

    def assertRaises(self, expected: Any, *call: Any, **options: Any) -> Any:
        return raises(expected, *call, **options)

    def assertRaisesRegex(self, expected: Any, _: Any, *call: Any, **options: Any) -> Any:
        return raises(expected, *call, **options) if call else expect_exception(expected)

    def skipTest(self, _: Any) -> None:
        end_run()

    def fail(self, message: Any = None) -> None:
        raise AssertionError(message)


def skip(reason: Any) -> Any:
    return Mark("skip", (), {})(reason)


def skipIf(condition: Any, _: Any) -> Mark:
    return Mark("skipif", (condition,), {})


def skipUnless(condition: Any, _: Any) -> Mark:
    return Mark("skipif", (not condition,), {})


def expectedFailure(test: Any) -> Any:
    return Mark("xfail", (), {})(test)
