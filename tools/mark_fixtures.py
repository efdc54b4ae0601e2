"""Write the markers of fixtures from what scriptlint says of them today.

    python -m tools.mark_fixtures BINARY CASE_OR_GROUP...

The markers copy the binary's output, right or wrong, so review them with `git diff`.
No line is added or moved: the recorded verdicts name line numbers.
"""

from __future__ import annotations

import argparse
import collections
import io
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .oracle import find_cases
from .torchdata.tables import version_key

MARKER = re.compile(
    rb"[ \t]*# (?:(?:error|warning|expect)(?:\([+-]\d+\))?: [\w-]+(?: \([^)]*\))?|<- here)"
)


class Finding(NamedTuple):
    file: str
    line: int
    kind: str
    subject: str
    # Tells apart findings of one rule on one line.
    repeat: int = 0


def runs_of(case: Path, sources: dict[str, Path]) -> list[list[str]]:
    table = case.parent / "verdicts.json"
    recorded = json.loads(table.read_bytes()).get(case.name, {}) if table.exists() else {}
    releases = [
        ["--tvm-version" if judge.startswith("tvm ") else "--torch-version", judge.split()[-1]]
        for judge in recorded
    ]
    options = [
        line.decode().split()
        for source in sources.values()
        for line in re.findall(rb"^# options:(.*)", source.read_bytes(), re.MULTILINE)
    ]
    return [a + b for a, b in itertools.product(releases or [[]], options or [[]])]


def findings_of(binary: Path, case: Path, arguments: list[str]) -> set[Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        if case.is_dir():
            shutil.copytree(case, scratch, dirs_exist_ok=True)
        else:
            shutil.copy(case, scratch)
        command = [str(binary), "--output-format", "json", "--scope", "scripted", *arguments]
        run = subprocess.run(command, cwd=scratch, env={}, capture_output=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"{case}: exit status {run.returncode}: {run.stderr.decode()}")
    report = json.loads(run.stdout)
    counts = collections.Counter(
        Finding(each["path"], each["start"]["line"], each["severity"], each["rule"])
        for each in report["diagnostics"]
    )
    found = {each._replace(repeat=n) for each, count in counts.items() for n in range(count)}
    if any(entry["verdict"] == "undetermined" for entry in report["entries"]):
        found.add(Finding("main.py" if case.is_dir() else case.name, 1, "expect", "undetermined"))
    return found


def release_in(arguments: list[str], tool: str) -> str:
    """The last release of torch or tvm that a command line names."""
    named = [b for a, b in itertools.pairwise(arguments) if a == f"--{tool}-version"]
    return named[-1] if named else ""


def conditions(runs: list[list[str]], is_found: list[bool]) -> Iterator[str]:
    """A condition for each unbroken range of releases in which a finding was made."""
    if all(is_found):
        yield ""
        return
    tool = "tvm" if len({release_in(run, "tvm") for run in runs}) > 1 else "torch"
    found_in = {release_in(run, tool): found for run, found in zip(runs, is_found, strict=True)}
    if "" in found_in:
        sys.exit(f"the runs differ, so each `# options:` line must have a --{tool}-version")
    releases = sorted(found_in, key=version_key)
    for found, group in itertools.groupby(releases, key=found_in.get):
        span = list(group)
        bounds = [f"{tool}>={span[0]}"] if span[0] != releases[0] else []
        bounds += [f"{tool}<={span[-1]}"] if span[-1] != releases[-1] else []
        if len(bounds) == 2 and len(span) == 1:
            bounds = [f"{tool}=={span[0]}"]
        if found:
            yield f" ({', '.join(bounds)})"


def markable_lines(lines: list[bytes]) -> list[int]:
    """The lines where one more comment changes nothing for the compiler."""
    ends = []
    try:
        for token in tokenize.tokenize(io.BytesIO(b"\n".join(lines)).readline):
            if token.type in (tokenize.NEWLINE, tokenize.NL):
                ends.append(token.start[0])
    except (tokenize.TokenError, SyntaxError):
        ends = list(range(1, len(lines) + 1))
    unfit = re.compile(rb"^\s*$|type:|scriptlint:|^# options:")
    return [number for number in ends if not unfit.search(lines[number - 1])]


def write_markers(source: Path, markers: list[tuple[Finding, str]]) -> None:
    old = source.read_bytes().splitlines(keepends=True)
    lines = [line.rstrip(b"\r\n") for line in old]
    endings = [whole[len(line) :] for whole, line in zip(old, lines, strict=True)]
    lines = [line if b"type:" in line else MARKER.sub(b"", line) for line in lines]
    markable = markable_lines(lines)
    for finding, condition in markers:
        _, host = min((abs(number - finding.line), number) for number in markable)
        is_beside = host == finding.line or finding.kind == "expect"
        offset = "" if is_beside else f"({finding.line - host:+})"
        lines[host - 1] += f"  # {finding.kind}{offset}: {finding.subject}{condition}".encode()
    source.write_bytes(b"".join(line + end for line, end in zip(lines, endings, strict=True)))


def mark(binary: Path, case: Path) -> None:
    sources = {case.name: case}
    if case.is_dir():
        sources = {str(path.relative_to(case)): path for path in case.rglob("*.py")}
    runs = runs_of(case, sources)
    results = [findings_of(binary, case, arguments) for arguments in runs]
    markers = [
        (finding, condition)
        for finding in sorted(set().union(*results))
        for condition in conditions(runs, [finding in result for result in results])
    ]
    for name, source in sources.items():
        write_markers(source, [marker for marker in markers if marker[0].file == name])
    said = ", ".join(finding.subject + condition for finding, condition in markers)
    print(f"{case}: {said or 'clean'}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("paths", nargs="+", type=Path, metavar="CASE_OR_GROUP")
    options = parser.parse_args()
    for case in find_cases(options.paths):
        mark(options.binary.resolve(), case)


if __name__ == "__main__":
    main()
