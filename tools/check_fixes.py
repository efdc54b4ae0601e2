"""Check the fixtures of the fixes under a real torch, and record the outcome.

    python -m tools.check_fixes --python ENV/bin/python [--write] [--after-from BINARY]

Each after.py must compile, and leave in `result` what before.py does in eager mode:
both when it is scripted and when it is not. --after-from first writes each after.py anew.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .eager import case_for
from .oracle import ask, describe

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "fixes"
RECORD = FIXTURES / "recorded.json"


def checksum(fixture: Path) -> int:
    """32-bit FNV-1a of both files, by which the tests know that a record is current."""
    value = 2166136261
    for byte in (fixture / "before.py").read_bytes() + (fixture / "after.py").read_bytes():
        value = (value ^ byte) * 16777619 % 2**32
    return value


def write_after(fixture: Path, binary: str) -> None:
    options = [
        "--isolated",
        "--fix",
        *(["--unsafe-fixes"] if fixture.parent.name != "safe" else []),
    ]
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(fixture / "before.py", Path(folder, "main.py"))
        subprocess.run([binary, *options, copy], capture_output=True, check=False)
        shutil.copy(copy, fixture / "after.py")


def check(fixtures: list[Path], python: str) -> dict[str, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        cases = []
        for number, fixture in enumerate(fixtures):
            before, after = fixture / "before.py", fixture / "after.py"
            cases += [before, after]
            for is_scripted in (False, True):
                path = Path(folder, f"{number}-{is_scripted}.py")
                cases.append(case_for(path, "compare_results", before, after, is_scripted))
        answers = ask(python, cases)

    records = {}
    for number, fixture in enumerate(fixtures):
        first, *rest = answers[4 * number : 4 * number + 4]
        name = f"{fixture.parent.name}/{fixture.name}"
        records[name] = {"torch": first.release, "before_works": first.verdict["accepts"]}
        for key, answer in zip(("after_works", "same_eager", "same_scripted"), rest, strict=True):
            records[name][key] = answer.verdict["accepts"]
            if not answer.verdict["accepts"]:
                print(f"{name}: not {key}: {describe(answer.verdict)}")
        records[name]["checksum"] = checksum(fixture)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", required=True)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--after-from", metavar="BINARY")
    options = parser.parse_args()

    fixtures = sorted(path.parent for path in FIXTURES.glob("*/*/before.py"))
    for fixture in fixtures if options.after_from else []:
        write_after(fixture, options.after_from)
    records = check(fixtures, options.python)
    if options.write:
        rows = ",\n".join(f" {json.dumps(name)}: {json.dumps(records[name])}" for name in records)
        RECORD.write_text(f"{{\n{rows}\n}}\n")
    good = sum(
        r["after_works"] and r["same_eager"] and r["same_scripted"] for r in records.values()
    )
    print(f"{good} of {len(records)} fixtures hold")
    sys.exit(good != len(records))


if __name__ == "__main__":
    main()
