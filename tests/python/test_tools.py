"""The parts of the development tools that need no torch."""

import ast
import contextlib
from pathlib import Path
from random import Random

import pytest

from tools import oracle
from tools.differential.independence import reach
from tools.differential.mutations import MUTATIONS, Mutation
from tools.differential.program import Program
from tools.torchdata import tables
from tools.torchdata.__main__ import DATA, PARTS
from tools.torchdata.probe import schemas
from tools.torchdata.probe.feature_programs import ACCEPTED, REFUSED

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("seed", range(20))
def test_merging_keeps_each_releases_facts_in_order(seed: int) -> None:
    random = Random(seed)
    releases = ["1.1", "1.6", "1.10", "2.0", "2.14"]
    by_release = {
        release: {
            key: random.sample("abcdef", random.randint(1, 6)) for key in random.sample("xyz", 2)
        }
        for release in releases
    }
    assert tables.split(tables.merge(by_release).splitlines()[1:], releases) == by_release


@pytest.mark.parametrize("part", PARTS)
def test_every_release_has_every_part_as_the_generator_writes_it(part: str) -> None:
    path = DATA / f"{part}.txt"
    by_release = tables.read(path, tables.read_releases(DATA / "releases.txt"))
    # torch 1.1 scripts no module instance.
    lacking = [release for release, table in by_release.items() if not table]
    assert lacking == (["1.1"] if part == "scripted" else [])
    assert tables.merge(by_release) == path.read_text()


@pytest.mark.parametrize(
    ("said", "recorded"),
    [
        (
            'ok() INTERNAL ASSERT FAILED at "/b/a.h":2, please report a bug to PyTorch. No list',
            "ok() INTERNAL ASSERT FAILED: No list",
        ),
        ("no `f` in '/env/lib/python3.13/torch/hub.py'", "no `f` in 'hub.py'"),
        ("<function f at 0x7f00> has no source", "<function f> has no source"),
        ("cannot read /cases/pkg/net.py", "cannot read pkg/net.py"),
        ("x / y in a ModuleList/Sequential/tuple", "x / y in a ModuleList/Sequential/tuple"),
    ],
)
def test_a_recorded_message_is_the_same_on_every_machine(said: str, recorded: str) -> None:
    verdict = oracle.refusal(RuntimeError(said), Path("/cases"))
    assert verdict["message"] == f"RuntimeError: {recorded}"


def test_every_feature_has_a_probe() -> None:
    header = (ROOT / "analyzer/torch/feature.h").read_text().splitlines()
    features = {line.strip(" ,") for line in header if line.strip(" ,").isalpha()}
    assert features == {*ACCEPTED, *REFUSED}


def test_a_schema_keeps_only_what_decides_a_call() -> None:
    written = 'ns::f(Tensor(a!) self, SymInt[2] size=[1, 1], str string=", ") -> (Tensor(a!) out)'
    assert schemas.text_of(written) == "(Tensor self, int[2] size=_, str string=_) -> Tensor"


@pytest.mark.parametrize("mutation", MUTATIONS, ids=lambda mutation: mutation.__name__)
def test_a_mutation_makes_other_valid_programs(mutation: Mutation) -> None:
    seed = Program.read(ROOT / "fixtures/models/decoder.py")
    random = Random(0)
    made = set()
    for _ in range(10):
        with contextlib.suppress(IndexError, SyntaxError):
            made.add(ast.dump(ast.parse(seed.edited([mutation(seed, random)]))))
    assert made - {ast.dump(seed.tree)}


def test_a_fault_reaches_the_lines_that_use_its_result() -> None:
    source = b"""\
def inner(x):
    a = x + 1
    b = x + 2
    print(b)
    return a

def outer(x):
    c = inner(x)
    return x
"""
    assert reach(Program("example", source), 2) == {2, 5, 8}
