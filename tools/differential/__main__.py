"""Mutate fixtures that compile, and compare scriptlint's verdict with the real compiler's.

    python -m tools.differential BINARY --python ENV/bin/python [--seed N] [--count N] [--combine]

Each disagreement is written to --output as a case, with both verdicts in a comment at its end.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from .. import oracle
from .independence import reach
from .mutations import MUTATIONS
from .program import Edit, Program

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
# Half of the mutants come from the first group, whose programs are far longer.
SEED_GROUPS = [["models"], ["classic", "language", "reports", "versions"]]
AGREES = "agrees"


@dataclass
class Mutant:
    seed: Program
    kind: str
    edits: list[Edit]

    def write(self, folder: Path, number: int) -> Path:
        path = folder / f"{self.seed.name}-{self.kind.replace('_', '-')}-{number}.py"
        path.write_bytes(self.seed.edited(self.edits))
        return path


@dataclass
class Finding:
    """What scriptlint says of one file."""

    verdict: str
    # The first and last line of each error.
    errors: list[tuple[int, int]]
    words: list[str]

    def covers(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.errors)


@dataclass
class Comparison:
    mutant: Mutant
    path: Path
    answer: oracle.Answer
    finding: Finding
    outcome: str


def lint(binary: str, path: Path, release: str) -> Finding:
    command = [binary, "--isolated", "--scope", "scripted", "--output-format", "json"]
    try:
        run = subprocess.run(
            [*command, "--torch-version", release, str(path)], capture_output=True, timeout=60
        )
        report = json.loads(run.stdout)
    except (subprocess.TimeoutExpired, json.JSONDecodeError) as error:
        return Finding("broken", [], [type(error).__name__])
    errors = [found for found in report["diagnostics"] if found["severity"] == "error"]
    verdicts = {entry["verdict"] for entry in report["entries"]}
    words = [f"line {e['start']['line']}: {e['rule']}: {e['message']}" for e in errors]
    words += [str(reason) for entry in report["entries"] for reason in entry["reasons"]]
    verdict = "fails" if errors else "compiles" if verdicts == {"compiles"} else "undetermined"
    return Finding(verdict, [(e["start"]["line"], e["end"]["line"]) for e in errors], words)


def outcome_of(answer: oracle.Answer, finding: Finding) -> str:
    if finding.verdict in ("broken", "undetermined"):
        return finding.verdict
    if answer.verdict["accepts"]:
        return AGREES if finding.verdict == "compiles" else "false-error"
    if finding.verdict == "compiles":
        return "false-pass"
    line = answer.verdict.get("line")
    return AGREES if line is None or finding.covers(line) else "wrong-line"


def find_seeds(python: str) -> list[list[Program]]:
    """For each group, the single-file fixtures that this compiler accepts."""
    groups = [
        [p for name in group for p in sorted((FIXTURES / name).glob("*.py"))]
        for group in SEED_GROUPS
    ]
    recorded = {
        path: json.loads((path.parent / "verdicts.json").read_text()).get(path.name, {})
        for group in groups
        for path in group
    }
    release = oracle.release_of(python)
    unasked = [path for path, verdicts in recorded.items() if release not in verdicts]
    for answer in oracle.ask(python, unasked):
        recorded[answer.case] = {release: answer.verdict}
    accepted = ([p for p in group if recorded[p][release]["accepts"]] for group in groups)
    return [[Program.read(path) for path in paths] for paths in accepted if paths]


def mutants(seeds: list[list[Program]], random: Random) -> Iterator[Mutant]:
    """Endless mutants that are valid Python, each unlike the others and its seed."""
    seen = {seed.source for group in seeds for seed in group}
    while True:
        seed, mutation = random.choice(random.choice(seeds)), random.choice(MUTATIONS)
        try:
            edit = mutation(seed, random)
            source = seed.edited([edit])
            compile(source, seed.name, "exec", dont_inherit=True)
        except (IndexError, SyntaxError):
            continue
        if source not in seen:
            seen.add(source)
            yield Mutant(seed, mutation.__name__, [edit])


class Run:
    def __init__(self, binary: str, python: str, folder: Path) -> None:
        self.binary, self.python, self.folder = binary, python, folder
        self.written = 0

    def compare(self, batch: list[Mutant]) -> list[Comparison]:
        """Leaves out the mutants that fail as plain Python."""
        paths = []
        for mutant in batch:
            # A folder each, so that scriptlint does not take the others for part of the project.
            self.written += 1
            (self.folder / str(self.written)).mkdir()
            paths.append(mutant.write(self.folder / str(self.written), self.written))
        comparisons = []
        for mutant, answer in zip(batch, oracle.ask(self.python, paths), strict=True):
            if answer.is_compilers:
                finding = lint(self.binary, answer.case, answer.release)
                outcome = outcome_of(answer, finding)
                comparisons.append(Comparison(mutant, answer.case, answer, finding, outcome))
        return comparisons

    def single_faults(self, supply: Iterator[Mutant], count: int) -> list[Comparison]:
        comparisons: list[Comparison] = []
        while len(comparisons) < count:
            comparisons += self.compare(
                list(islice(supply, (count - len(comparisons)) * 5 // 4 + 5))
            )
        return comparisons[:count]

    def combined_faults(
        self, supply: Iterator[Mutant], count: int, random: Random
    ) -> list[Comparison]:
        """Joins faults that each give one error when alone, and expects exactly those errors."""
        faults = [c.mutant for c in self.single_faults(supply, count * 3) if is_local_fault(c)]
        combined: dict[tuple[Edit, ...], Mutant] = {}
        for _ in range(count * 20 if faults else 0):
            mutant = combine(random.choice(faults), faults, random)
            if len(mutant.edits) > 1 and len(combined) < count:
                combined[tuple(sorted(mutant.edits))] = mutant
        comparisons = self.compare(list(combined.values()))
        for comparison in comparisons:
            mutant, finding = comparison.mutant, comparison.finding
            lines = [mutant.seed.line_at(edit.start) for edit in mutant.edits]
            finding.words.append(f"expected on lines {sorted(lines)}")
            if not all(map(finding.covers, lines)):
                comparison.outcome = "missed-fault"
            elif len(finding.errors) > len(lines):
                comparison.outcome = "follow-on-error"
        return comparisons


def is_local_fault(comparison: Comparison) -> bool:
    """Whether both sides blame the edited line alone, and the edit moves no other line."""
    seed, (edit,) = comparison.mutant.seed, comparison.mutant.edits
    line = seed.line_at(edit.start)
    return (
        line == seed.line_at(edit.stop) == comparison.answer.verdict.get("line")
        and "\n" not in edit.text
        and comparison.finding.errors == [(line, line)]
    )


def combine(first: Mutant, faults: list[Mutant], random: Random) -> Mutant:
    seed = first.seed
    candidates = [fault.edits[0] for fault in faults if fault.seed is seed]
    chosen: dict[Edit, set[int]] = {}
    for edit in [first.edits[0], *random.sample(candidates, min(len(candidates), 5))]:
        line = seed.line_at(edit.start)
        lines = reach(seed, line)
        if all(line not in chosen[e] and seed.line_at(e.start) not in lines for e in chosen):
            chosen[edit] = lines
    return Mutant(seed, "combined", list(chosen))


def save(comparison: Comparison, output: Path) -> None:
    notes = [f"compiler: {oracle.describe(comparison.answer.verdict)}"]
    notes += [f"scriptlint: {words}" for words in comparison.finding.words or ["compiles"]]
    comments = "".join(f"# {' '.join(note.split())}\n" for note in notes)
    path = output / comparison.outcome / comparison.path.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(comparison.path.read_bytes() + b"\n" + comments.encode())
    print(f"{path}\n{re.sub('(?m)^# ', '    ', comments)}", end="")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary", help="scriptlint")
    parser.add_argument("--python", required=True, help="an interpreter with torch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200, help="how many mutants to compare")
    parser.add_argument("--combine", action="store_true", help="put several faults in each")
    parser.add_argument("--output", type=Path, default=Path("build/disagreements"))
    parser.add_argument("--need", type=float, default=0, metavar="PERCENT", help="fail below it")
    options = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)

    random = Random(options.seed)
    seeds = find_seeds(options.python)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(options.binary, options.python, Path(folder).resolve())
        if options.combine:
            comparisons = run.combined_faults(mutants(seeds[:1], random), options.count, random)
        else:
            comparisons = run.single_faults(mutants(seeds, random), options.count)
        for comparison in comparisons:
            if comparison.outcome != AGREES:
                save(comparison, options.output)

    outcomes = Counter(comparison.outcome for comparison in comparisons)
    refused = sum(not comparison.answer.verdict["accepts"] for comparison in comparisons)
    percent = 100 * outcomes[AGREES] / max(len(comparisons), 1)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(
        f"{len(comparisons)} mutants, {refused} refused by the compiler: {tally} ({percent:.1f}%)"
    )
    return 1 if percent < options.need else 0


if __name__ == "__main__":
    sys.exit(main())
