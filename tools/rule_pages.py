"""Run the examples of docs/rules/ under real compilers, and keep the pages true to them.

    python -m tools.rule_pages [--python ENV/bin/python ...] [--write] [RULE...]

Give the releases that docs/rules/README.md lists. Without --write, it fails if a page is out of
date. Without --python, it looks only at the index.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from pathlib import Path

from .oracle import LONGEST_MESSAGE, Answer, ask
from .torchdata.tables import version_key

PAGES = Path(__file__).resolve().parent.parent / "docs" / "rules"
INDEX = PAGES / "README.md"
HEADING = "## What torch does\n"


def examples(page: Path) -> list[str]:
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


def version(answer: Answer) -> list[int]:
    return version_key(answer.release)


def run_examples(pages: list[Path], pythons: list[str]) -> dict[Path, list[tuple[Answer, Answer]]]:
    """For each page, what each release makes of its bad and its good example."""
    (imports,) = examples(INDEX)
    answers: dict[Path, list[tuple[Answer, Answer]]] = {page: [] for page in pages}
    with tempfile.TemporaryDirectory() as folder:
        cases = []
        for page in pages:
            for file in examples(page)[:-2]:
                Path(folder, file.splitlines()[0].removeprefix("# ")).write_text(file)
            for kind, example in zip(("bad", "good"), examples(page)[-2:], strict=True):
                cases.append(Path(folder, f"{page.stem}-{kind}.py"))
                cases[-1].write_text(f"{imports}\n\n{example}")
        for python in pythons:
            said = ask(python, cases)
            for page, bad, good in zip(pages, said[::2], said[1::2], strict=True):
                answers[page].append((bad, good))
    return answers


def outcome(answer: Answer) -> str:
    kind, _, words = answer.verdict["message"].partition(": ")
    if answer.is_compilers:
        lead = "refuses the bad example"
    elif words:
        lead = "compiles the bad example, which then raises"
    else:
        return f"torch {answer.release} compiles the bad example in silence. Its assertion fails."
    if len(words) >= LONGEST_MESSAGE:
        words = words.rpartition(" ")[0] + " ..."
    # One line, so that a search for any part of it finds the page.
    return f"torch {answer.release} {lead}:\n\n```text\n{kind}: {words.rstrip(': ')}\n```"


def section(page: Path, answers: list[tuple[Answer, Answer]]) -> str:
    affected = sorted(
        (bad for bad, good in answers if good.verdict["accepts"] and not bad.verdict["accepts"]),
        key=version,
    )
    newest = max((bad for bad, _ in answers), key=version)
    if not affected or (newest not in affected and "--torch-version" not in examples(page)[-2]):
        said = [(bad.release, bad.verdict, good.verdict) for bad, good in answers]
        sys.exit(f"{page.name}: torch does not tell the examples apart: {said}")

    releases = ", ".join(answer.release for answer in affected)
    return f"{HEADING}\n{outcome(affected[-1])}\n\nSeen on torch {releases}.\n"


def index_text(pages: list[Path]) -> str:
    rows = ""
    for page in pages:
        summary = " ".join(page.read_text().split("\n\n")[1].split())
        rows += f"| [{page.stem}]({page.name}) | {summary} |\n"
    return re.sub(r"(\|---\|---\|\n)(\|.*\n)*", lambda table: table[1] + rows, INDEX.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", action="append", default=[])
    parser.add_argument("--write", action="store_true")
    parser.add_argument("rules", nargs="*", help="run only these rules' examples")
    options = parser.parse_args()

    pages = sorted(page for page in PAGES.glob("*.md") if page != INDEX)
    wanted = {INDEX: index_text(pages)}
    if options.python:
        with_section = [page for page in pages if HEADING in page.read_text()]
        chosen = [page for page in with_section if page.stem in options.rules] or with_section
        for page, answers in run_examples(chosen, options.python).items():
            wanted[page] = page.read_text().partition(HEADING)[0] + section(page, answers)

    stale = [page for page, text in wanted.items() if page.read_text() != text]
    for page in stale:
        print(f"{'wrote' if options.write else 'out of date:'} {page.name}")
        if options.write:
            page.write_text(wanted[page])
    sys.exit(bool(stale) and not options.write)


if __name__ == "__main__":
    main()
