"""Ask PyTorch's Java binding for its verdict on cases, and record it.

    python -m tools.android --python ENV/bin/python --runtime pytorch_android:1.13.1 \\
        --cache FOLDER [--write] CASE_OR_FOLDER...

A case saves its model as `__file__ + ".pt"`, and gives the app's call in a comment:

    # java: module.forward(IValue.from(floats(2, 3)))

It is accepted if torch saves it, and the binding loads it and returns from the call. ENV must
have the runtime's release of torch. Needs x86-64 Linux, a JDK 17, Maven, cc and nm.
"""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from ..oracle import ask, describe, find_cases, record
from .calling import call_from_java
from .runtime import install


def java_call(case: Path) -> str:
    lines = re.findall(r"^# java:(.*)", case.read_text(), re.MULTILINE)
    if not lines:
        sys.exit(f"{case.name} has no `# java:` line")
    return " ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--python", required=True)
    parser.add_argument("--runtime", required=True, help="an artifact of org.pytorch, and version")
    parser.add_argument("--cache", required=True, type=Path, help="where runtimes are unpacked")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("paths", nargs="+")
    options = parser.parse_args()

    runtime = install(options.runtime, options.cache)
    cases = list(find_cases(options.paths))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        answers = ask(options.python, [Path(shutil.copy(case, folder)) for case in cases])
        if answers and f":{answers[0].release}." not in options.runtime:
            sys.exit(f"{options.python} has torch {answers[0].release}, not the runtime's release")
        saved = [answer.case for answer in answers if answer.verdict["accepts"]]
        calls = {Path(f"{case}.pt"): java_call(case) for case in saved}
        called = dict(zip(saved, call_from_java(runtime, calls, folder), strict=True))
    for case, answer in zip(cases, answers, strict=True):
        verdict = called.get(answer.case, answer.verdict)
        print(f"{case.name}  {answer.release}  {verdict.get('returns') or describe(verdict)}")
        if options.write:
            record(answer._replace(case=case, verdict=verdict))


if __name__ == "__main__":
    main()
