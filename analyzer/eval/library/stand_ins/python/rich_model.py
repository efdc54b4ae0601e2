"""What Rich prints, which it leaves as it was."""

from typing import Any


def print(*args: Any, **options: Any) -> None:
    pass


def track(sequence: Any, *args: Any, **options: Any) -> Any:
    return sequence


class Console:
    __init__ = print = log = rule = print_json = print


pprint = print_json = install = print
