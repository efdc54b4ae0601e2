"""Check the fixtures of the fixes under a real torch, and record the outcome.

    python -m tools.check_fixes --python ENV/bin/python [--write] [--after-from BINARY] [NAME...]

Each after.py must compile, and leave in `result` what before.py does in eager mode:
both when it is scripted and when it is not. --after-from first writes each after.py anew.
A fixture is checked under the release that its `# options:` line names, or else the newest:
repeat --python to give several.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .eager import case_for
from .oracle import ask, describe, release_of, write_table
from .torchdata.tables import version_key

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "fixes"
RECORD = FIXTURES / "recorded.json"


def checksum(fixture: Path) -> int:
    """32-bit FNV-1a of both files, by which the tests know that a record is current."""
    value = 2166136261
    for byte in (fixture / "before.py").read_bytes() + (fixture / "after.py").read_bytes():
        value = (value ^ byte) * 16777619 % 2**32
    return value


def name_of(fixture: Path) -> str:
    return f"{fixture.parent.name}/{fixture.name}"


def options_of(fixture: Path) -> list[str]:
    line = re.match(r"# options:(.*)", (fixture / "before.py").read_text())
    return line[1].split() if line else []


def release_for(fixture: Path, newest: str) -> str:
    options = options_of(fixture)
    return options[options.index("--torch-version") + 1] if "--torch-version" in options else newest


def write_after(fixture: Path, binary: str) -> None:
    options = ["--isolated", "--fix", *options_of(fixture)]
    if fixture.parent.name == "unsafe":
        options.append("--unsafe-fixes")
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
        name = name_of(fixture)
        records[name] = {"torch": first.release, "before_works": first.verdict["accepts"]}
        for key, answer in zip(("after_works", "same_eager", "same_scripted"), rest, strict=True):
            records[name][key] = answer.verdict["accepts"]
            if not answer.verdict["accepts"]:
                print(f"{name}: not {key}: {describe(answer.verdict)}")
        records[name]["checksum"] = checksum(fixture)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", action="append", required=True)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--after-from", metavar="BINARY")
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these, as safe/is-none")
    options = parser.parse_args()

    fixtures = {name_of(path.parent): path.parent for path in FIXTURES.glob("*/*/before.py")}
    if unknown := set(options.names) - set(fixtures):
        parser.error(f"no such fixture: {', '.join(sorted(unknown))}")
    pythons = {release_of(python): python for python in options.python}
    by_release: dict[str, list[Path]] = {}
    for name in options.names or sorted(fixtures):
        release = release_for(fixtures[name], newest=max(pythons, key=version_key))
        if release not in pythons:
            parser.error(f"{name} needs a --python with torch {release}")
        by_release.setdefault(release, []).append(fixtures[name])

    records = {}
    for release, chosen in by_release.items():
        for fixture in chosen if options.after_from else []:
            write_after(fixture, options.after_from)
        records.update(check(chosen, pythons[release]))
    if options.write:
        table = {**json.loads(RECORD.read_text()), **records}
        write_table(RECORD, {name: row for name, row in table.items() if name in fixtures})
    good = sum(
        r["after_works"] and r["same_eager"] and r["same_scripted"] for r in records.values()
    )
    print(f"{good} of {len(records)} fixtures hold")
    sys.exit(good != len(records))


if __name__ == "__main__":
    main()
