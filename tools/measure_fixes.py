"""Measure how many rejected models the real compiler accepts after --fix.

    unshare -n python -m tools.measure_fixes BINARY MODELS LABELS --python ENV/bin/python

MODELS has a folder with a main.py for each model, which leaves it in `model` and scripts
it. LABELS is a table whose columns `case` and `accepts` hold the compiler's verdicts.
The models are copied, never changed. They are run, so keep this off the network.
"""

from __future__ import annotations

import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .eager import case_for
from .oracle import Answer, ask, describe


def rejected_cases(labels: Path) -> list[str]:
    with labels.open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row["case"] for row in rows if row["accepts"] == "no"]


def fix(command: list[str], main: Path) -> bool:
    """Whether the run changes the file."""
    before = main.read_bytes()
    run = subprocess.run([*command, main], capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        print(f"{main}: exit status {run.returncode}: {run.stderr.strip()}")
    return main.read_bytes() != before


def changed_by(command: list[str], cases: list[str], copies: Path, jobs: int) -> list[str]:
    with ThreadPoolExecutor(jobs) as pool:
        changes = pool.map(lambda case: fix(command, copies / case / "main.py"), cases)
        return [case for case, is_changed in zip(cases, changes, strict=True) if is_changed]


def ask_all(cases: list[Path], options: argparse.Namespace) -> list[Answer]:
    shares = [cases[start :: options.jobs] for start in range(options.jobs)]
    with ThreadPoolExecutor(options.jobs) as pool:
        said = pool.map(lambda share: ask(options.python, share), shares)
        answers = {answer.case: answer for share in said for answer in share}
    return [answers[case] for case in cases]


def compare(changed: list[str], copies: Path, options: argparse.Namespace) -> int:
    """Print, and count, the models whose output in eager mode is no longer the same."""
    cases = [
        case_for(
            copies / case / "compare.py",
            "compare_models",
            options.models / case / "main.py",
            copies / case / "main.py",
        )
        for case in changed
    ]
    same = different = 0
    for case, answer in zip(changed, ask_all(cases, options), strict=True):
        if answer.verdict["accepts"]:
            same += 1
        elif not answer.verdict["message"].startswith("NoInputFits"):
            different += 1
            print(f"{case}: differs: {describe(answer.verdict)}")
    print(f"eager output: {same} the same, {different} not, of {same + different} that could run")
    return different


def measure(options: argparse.Namespace, copies: Path) -> bool:
    command = [options.binary, "--isolated", "--scope", "scripted", "--fix"]
    command += [] if options.safe_only else ["--unsafe-fixes"]
    cases = rejected_cases(options.labels)
    for case in cases:
        shutil.copytree(options.models / case, copies / case, dirs_exist_ok=True)
    changed = changed_by(command, cases, copies, options.jobs)
    unsettled = changed_by(command, changed, copies, options.jobs)
    for case in unsettled:
        print(f"{case}: a second run changes it")

    accepted = broken = 0
    answers = ask_all([copies / case for case in changed], options)
    for case, answer in zip(changed, answers, strict=True):
        accepted += answer.verdict["accepts"]
        broken += not answer.is_compilers
        if not answer.is_compilers or (options.list and not answer.verdict["accepts"]):
            state = "still rejected" if answer.is_compilers else "broken as Python"
            print(f"{case}: {state}: {describe(answer.verdict)}")
    print(
        f"{len(cases)} rejected, {len(changed)} changed, {accepted} now accepted "
        f"({accepted / len(cases):.1%}), {broken} broken as Python, {len(unsettled)} unsettled"
    )
    sample = changed[:: options.compare] if options.compare else []
    different = compare(sample, copies, options) if sample else 0
    return not (broken or unsettled or different)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    parser.add_argument("models", type=lambda path: Path(path).resolve())
    parser.add_argument("labels", type=Path)
    parser.add_argument("--python", required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--safe-only", action="store_true", help="leave out --unsafe-fixes")
    parser.add_argument("--compare", type=int, metavar="N", help="compare every Nth in eager mode")
    parser.add_argument("--list", action="store_true", help="say why each is still rejected")
    parser.add_argument("--keep", type=Path, help="leave the fixed copies in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(options, (options.keep or Path(folder)).resolve()))


if __name__ == "__main__":
    main()
