"""Catching warnings. The evaluator gives none, so what is recorded is unknown."""

from typing import Any

from _host import unknown


def _given() -> Any:
    return unknown("which warnings are given is not known")


class _Recorded:
    def __len__(self) -> Any:
        return len(_given())

    def __iter__(self) -> Any:
        return iter(_given())

    def __getitem__(self, index: Any) -> Any:
        return _given()


class catch_warnings:
    def __init__(self, *, record: bool = False, **_: Any) -> None:
        self._record = record

    def __enter__(self) -> Any:
        return _Recorded() if self._record else None

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> None:
        pass
