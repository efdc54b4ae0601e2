"""Generate analyzer/torch/data from real installations of torch.

    python -m tools.torchdata [--only PART]... [--check] ENV/bin/python...

Each release that is named replaces its own facts in the data; the other releases keep theirs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import tables

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "analyzer" / "torch" / "data"
PARTS = ["operators", "symbols", "tensor", "features", "layers", "scripted"]
# Only asked for by name: `torch.compile` is judged for the releases that have it, and no others.
OPTIONAL_PARTS = ["dynamo"]
# For these, one installation's answer stands for every release.
SHARED_PARTS = ["python", "torchvision", "traits"]


def ask(python: str, parts: list[str]) -> tuple[str, dict[str, tables.Table]]:
    """Run the probes under `python`. Gives its release of torch, and a table for each part."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer.json"
        subprocess.run(
            [python, "-B", "-m", "tools.torchdata.probe", str(answer), *parts],
            cwd=ROOT,
            env={**os.environ, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"},
            check=True,
        )
        release, found = json.loads(answer.read_text())
    return release, found


def updated_files(release: str, found: dict[str, tables.Table]) -> dict[Path, str]:
    """The text of each data file once it holds these facts."""
    known = tables.read_releases(DATA / "releases.txt")
    is_described = any(part in found for part in PARTS)
    releases = sorted({*known, release} if is_described else known, key=tables.version_key)
    files = {DATA / "releases.txt": tables.HEADER + "".join(f"{r}\n" for r in releases)}
    for part in PARTS + OPTIONAL_PARTS:
        path = DATA / f"{part}.txt"
        by_release = tables.read(path, known)
        if part in found:
            by_release[release] = found[part]
        files[path] = tables.merge({r: by_release.get(r, {}) for r in releases})
    for part in SHARED_PARTS:
        if part in found:
            files[DATA / f"{part}.txt"] = tables.merge({release: found[part]})
    return files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pythons", nargs="+", metavar="PYTHON", help="an interpreter with torch")
    parser.add_argument(
        "--only", action="append", choices=PARTS + OPTIONAL_PARTS + SHARED_PARTS, metavar="PART"
    )
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    options = parser.parse_args()

    is_current = True
    for python in options.pythons:
        release, found = ask(python, options.only or PARTS)
        for path, text in updated_files(release, found).items():
            if path.exists() and path.read_text() == text:
                continue
            is_current = False
            print(f"torch {release}: {path.name} {'differs' if options.check else 'written'}")
            if not options.check:
                path.write_text(text)
    return 1 if options.check and not is_current else 0


if __name__ == "__main__":
    sys.exit(main())
