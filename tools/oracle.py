#!/usr/bin/env python3
"""Ask real TorchScript compilers for their verdict on cases, and record it.

    oracle.py --python ENV/bin/python [--python ...] [--write] CASE_OR_FOLDER...

A case is a Python file, or a folder with a main.py, that scripts something when
run. With --write, the verdicts are merged into verdicts.json beside each case.
Runs on Python 3.7 and later, so that it can run under old releases of torch.
A Python that has TVM and no torch judges the cases that import a TensorFlow graph.
"""

from __future__ import annotations

import argparse
import gc
import importlib.util
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

SECONDS_PER_CASE = 60
LONGEST_MESSAGE = 160
# Functions of torch.jit that are running whenever the compiler is.
COMPILING = ("script", "script_method", "interface", "init_then_script", "define", "trace")


class Answer(NamedTuple):
    case: Path
    release: str
    # As verdicts.json holds it: `accepts`, and for a refusal `message` and maybe `file` and `line`.
    verdict: dict[str, Any]
    # False when the case failed as plain Python, outside the compiler.
    is_compilers: bool


def find_cases(paths: Iterable[str | Path]) -> Iterator[Path]:
    for path in map(Path, paths):
        if path.is_file() or (path / "main.py").exists():
            yield path.resolve()
        else:
            yield from find_cases(
                p for p in sorted(path.iterdir()) if p.suffix == ".py" or p.is_dir()
            )


def portable(text: str, folder: Path) -> str:
    """Leave out what differs between machines and runs: folders and addresses."""
    text = text.replace(str(folder) + os.sep, "")
    text = re.sub(r"(?<=ASSERT FAILED) at \S+( please report a bug to PyTorch\.)?", ":", text)
    text = re.sub(r" \(of Python compilation unit at: \w+\)| at 0x[0-9a-f]+", "", text)
    return re.sub(r"""(?<![^\s'"(\[])/(?:[\w.+@-]+/)+""", "", text)


def refusal(error: BaseException, folder: Path) -> dict[str, Any]:
    text = str(error)
    place = re.search(r'File "([^"]+)", line (\d+)', text)
    words = " ".join(text[: place.start() if place else None].split())
    message = f"{type(error).__name__}: {portable(words, folder)[:LONGEST_MESSAGE]}"
    verdict: dict[str, Any] = {"accepts": False, "message": message}
    if place and folder in Path(place.group(1)).parents:
        verdict["file"] = str(Path(place.group(1)).relative_to(folder))
        verdict["line"] = int(place.group(2))
    return verdict


def run_case(case: Path) -> tuple[dict[str, Any], bool]:
    """Run one case in this process; say whether it raised, and whether the compiler did."""
    main = case / "main.py" if case.is_dir() else case
    sys.path.insert(0, str(main.parent))
    sys.argv = [str(main)]
    try:
        runpy.run_path(str(main), run_name="__main__")
    except BaseException as error:
        is_compilers = any(
            (frame.name in COMPILING and Path(frame.filename).parent.name == "jit")
            or Path(frame.filename).parent.name == "_dynamo"
            for frame in traceback.extract_tb(error.__traceback__)
        )
        return refusal(error, main.parent), is_compilers
    return {"accepts": True}, True


def import_judge() -> str:
    """Import torch, or else TVM, and give the key of its verdicts: "2.14" or "tvm 0.19"."""
    name = "torch" if importlib.util.find_spec("torch") else "tvm"
    # With TVM first, a TensorFlow session crashes.
    for module in ("tensorflow", "keras", "tvm.relay") if name == "tvm" else ():
        importlib.import_module(module)
    release = ".".join(importlib.import_module(name).__version__.split(".")[:2])
    return release if name == "torch" else f"{name} {release}"


def serve(cases: list[str]) -> None:
    """Import torch once, then run each case in a fork so that none sees another."""
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    release = import_judge()
    gc.freeze()  # A collection in a child would copy every page.
    for case in cases:
        reader, writer = os.pipe()
        if os.fork() == 0:
            signal.alarm(SECONDS_PER_CASE)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(1, 2)
            os.write(writer, json.dumps(run_case(Path(case))).encode())
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            answer = pipe.read()
        os.wait()
        crashed = [{"accepts": False, "message": "crash or time-out"}, False]
        print(json.dumps([release, *(json.loads(answer) if answer else crashed)]), flush=True)


def ask(python: str, cases: list[Path]) -> list[Answer]:
    """The verdict on each case of the compiler that is installed for `python`."""
    output = subprocess.check_output(
        [python, __file__, "--serve"], input=json.dumps(list(map(str, cases))), text=True
    )
    lines = output.splitlines()
    return [Answer(case, *json.loads(lines[index])) for index, case in enumerate(cases)]


def release_of(python: str) -> str:
    """The release of torch that is installed for `python`, such as "2.14"."""
    return ask(python, [Path(os.devnull)])[0].release


def write_table(path: Path, table: dict[str, Any]) -> None:
    """JSON with a line for each case, so that a change to one is a change to one line."""
    rows = (f" {json.dumps(name)}: {json.dumps(table[name])}" for name in sorted(table))
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def record(answer: Answer) -> None:
    folder = answer.case.parent
    table_path = folder / "verdicts.json"
    table = json.loads(table_path.read_text()) if table_path.exists() else {}
    table.setdefault(answer.case.name, {})[answer.release] = answer.verdict
    write_table(table_path, {name: row for name, row in table.items() if (folder / name).exists()})


def describe(verdict: dict[str, Any]) -> str:
    if verdict["accepts"]:
        return "accepts"
    return f"line {verdict.get('line', '?')}: {verdict['message']}"


def main() -> None:
    if sys.argv[1:] == ["--serve"]:
        return serve(json.load(sys.stdin))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", action="append", required=True)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("paths", nargs="+")
    options = parser.parse_args()
    cases = list(find_cases(options.paths))
    for python in options.python:
        for answer in ask(python, cases):
            print(f"{answer.case.name}  {answer.release}  {describe(answer.verdict)}")
            if options.write:
                record(answer)


if __name__ == "__main__":
    main()
