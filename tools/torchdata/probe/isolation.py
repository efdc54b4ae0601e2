"""Runs questions in forked children, since the compiler keeps state and sometimes crashes."""

from __future__ import annotations

import gc
import json
import os
import traceback
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_PROBE_FAILED = 70


def _serve(
    ask: Callable[[Item], Answer], items: Sequence[Item], spoils: Callable[[Item, Answer], bool]
) -> list[Any]:
    """The answers that one child gives, and a None for the item that killed it, if any."""
    gc.freeze()  # A collection in the child would copy every page.
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        status = 0
        try:
            with os.fdopen(writer, "w") as pipe:
                for item in items:
                    answer = ask(item)
                    print(json.dumps(answer), file=pipe, flush=True)
                    if spoils(item, answer):
                        break
        except BaseException:
            traceback.print_exc()
            status = _PROBE_FAILED
        os._exit(status)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answers = [json.loads(line) for line in pipe]
    _, status = os.waitpid(child, 0)
    if os.WIFSIGNALED(status):
        return [*answers, None]
    if os.WEXITSTATUS(status) != 0:
        raise RuntimeError(f"the probe failed on {items[len(answers)]}")
    return answers


def isolated_map(
    ask: Callable[[Item], Answer],
    items: Sequence[Item],
    spoils: Callable[[Item, Answer], bool] = lambda item, answer: True,
) -> list[Answer | None]:
    """Each item's answer, or None for a crash. A new child follows an answer that `spoils` one."""
    answers: list[Answer | None] = []
    while len(answers) < len(items):
        answers += _serve(ask, items[len(answers) :], spoils)
    return answers


def in_child(ask: Callable[[], Answer]) -> Answer:
    (answer,) = isolated_map(lambda function: function(), [ask])
    if answer is None:
        raise RuntimeError(f"{ask.__module__} crashed")
    return answer
