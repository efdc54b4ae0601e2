"""Suppression comments, rule selection and baselines."""

import json

import pytest
from conftest import Project

FAULT = "        return boxes.shape[0]"


@pytest.fixture(autouse=True)
def model(project: Project) -> None:
    project.add_model()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FAULT, FAULT + "  # scriptlint: ignore[optional-value]"),
        (FAULT, FAULT + "  # noqa  # scriptlint: ignore"),
        (FAULT, "        #scriptlint:ignore[ optional-value ] never empty\n\n" + FAULT),
        ("import torch", '"""A reader."""\n# scriptlint: ignore[optional-value]\nimport torch'),
    ],
)
def test_a_comment_hides_the_diagnostic_but_not_the_verdict(
    project: Project, old: str, new: str
) -> None:
    project.edit("reader.py", old, new)
    report = project.report()
    assert report["diagnostics"] == []
    assert [(each["verdict"], each["diagnostics"]) for each in report["entries"]] == [("fails", [])]
    assert project.run().returncode == 0


GATE = """\
import torch


@torch.jit.script
def gate(x, mask=None):
    if x.dim() > 1:
        return x + mask
    return x * mask
"""

TOTAL = """\
import torch


@torch.jit.script
def gate(x):
    total = 0
    for row in x:
        total += row.sum()
    return total
"""


@pytest.mark.parametrize("means", ["comment", "baseline", "ignore"])
@pytest.mark.parametrize(
    ("text", "line", "warning", "error"),
    [
        (GATE, "mask=None):", "untyped-none-default", "undefined-tensor"),
        (TOTAL, "row.sum()", "tensor-becomes-number", "tensor-not-a-number"),
    ],
)
def test_what_hides_a_warning_hides_the_error_that_it_becomes(
    project: Project, means: str, text: str, line: str, warning: str, error: str
) -> None:
    calls = "\n\ngate(torch.ones(2))\ngate(torch.ones(2, 2))\n"
    project.write("gate.py", text + calls)
    assert set(project.rules("gate.py")) == {error}
    assert set(project.rules("gate.py", "--select", warning)) == {error}
    assert all(each["fix"] for each in project.report("gate.py")["diagnostics"])

    project.write("gate.py", text)
    assert project.rules("gate.py") == [warning]
    if means == "comment":
        text = text.replace(line, f"{line}  # scriptlint: ignore[{warning}]")
    elif means == "baseline":
        project.run("--write-baseline")
    else:
        project.write("scriptlint.toml", f'ignore = ["{warning}"]')
    project.write("gate.py", text + calls)
    report = project.report("gate.py")
    assert report["diagnostics"] == []
    assert [each["verdict"] for each in report["entries"]] == ["fails"]


def test_a_baseline_knows_a_decorated_header_by_its_def(project: Project) -> None:
    project.write(
        "sign.py",
        """\
        import torch

        @torch.jit.script
        def sign(n):
            # type: (int) -> int
            if n > 0:
                return 1
        """,
    )
    (diagnostic,) = project.report("sign.py")["diagnostics"]
    assert (diagnostic["rule"], diagnostic["start"]["line"]) == ("missing-return", 3)
    assert diagnostic["fix"]
    record = {"path": "sign.py", "rule": "missing-return", "code": "def sign(n):", "count": 1}
    project.write("scriptlint-baseline.json", json.dumps({"version": 1, "diagnostics": [record]}))
    assert project.rules("sign.py") == []


def test_a_string_is_no_comment(project: Project) -> None:
    project.edit("reader.py", FAULT, FAULT + ', "# scriptlint: ignore"')
    assert project.rules() == ["optional-value"]


def test_an_unused_comment_is_reported(project: Project) -> None:
    project.edit("reader.py", FAULT, FAULT + "  # scriptlint: ignore[optinal-value]")
    error, unused = project.report()["diagnostics"]
    assert (error["rule"], unused["rule"]) == ("optional-value", "unused-suppression")
    assert "did you mean `optional-value`?" in unused["help"]


def test_fixing_keeps_a_comment_that_is_partly_used(project: Project) -> None:
    project.edit(
        "reader.py", FAULT, FAULT + "  # scriptlint: ignore[invalid-python, optional-value]"
    )
    project.run("--fix", "--unsafe-fixes")
    assert project.rules() == ["unused-suppression"]


def test_fixing_removes_an_unused_comment_only_when_all_was_seen(project: Project) -> None:
    project.edit("reader.py", FAULT, FAULT + "  # scriptlint: ignore[optional-value]")
    (project.root / "detector.py").rename(project.root / "away.py")
    project.run("--fix")
    assert project.rules() == ["unused-suppression"]
    project.write("detector.py", (project.root / "away.py").read_text().replace("None", "x"))
    project.run("--fix")
    assert "scriptlint" not in (project.root / "reader.py").read_text()


def test_rule_selection(project: Project) -> None:
    project.add_fixable()
    assert project.rules("--select", "optional-value") == ["optional-value"]
    assert project.rules("--ignore", "optional-value") == project.rules("scale.py")
    assert project.rules("--exclude", "scale.py") == ["optional-value"]


@pytest.mark.parametrize(("pattern", "left"), [("read*.py", []), ("other/*", ["optional-value"])])
def test_per_file_ignores(project: Project, pattern: str, left: list[str]) -> None:
    project.write("scriptlint.toml", f'[per-file-ignores]\n"{pattern}" = ["optional-value"]')
    assert project.rules() == left


def test_a_baseline_holds_when_lines_move_and_lets_new_faults_through(project: Project) -> None:
    assert project.run("--write-baseline").returncode == 0
    project.edit("reader.py", "import torch", "import math\n\nimport torch")
    run = project.run()
    assert run.returncode == 0
    assert "1 in the baseline" in run.stdout
    project.add_fixable()
    assert [each["path"] for each in project.report()["diagnostics"]] == ["scale.py"]


def test_writing_a_baseline_for_one_file_keeps_the_others(project: Project) -> None:
    project.run("--baseline", "known.json", "--write-baseline")
    project.add_fixable()
    project.run("--baseline", "known.json", "--write-baseline", "scale.py")
    assert project.rules("--baseline", "known.json") == []
    assert len(project.rules()) == 2


def test_a_file_that_is_no_baseline_is_not_overwritten(project: Project) -> None:
    before = (project.root / "reader.py").read_bytes()
    assert project.run("--write-baseline", "--baseline", "reader.py").returncode == 2
    assert (project.root / "reader.py").read_bytes() == before


def test_hooks_with_one_remedy_are_one_diagnostic_but_each_is_recorded(project):
    layer = "    torch.nn.utils.weight_norm(torch.nn.Linear(2, 2)),\n"
    project.write("net.py", f"import torch\ntorch.jit.script(torch.nn.Sequential(\n{layer * 3}))\n")
    (shown,) = project.report("net.py")["diagnostics"]
    assert "2 other places" in shown["notes"][-1]["message"]
    project.run("--write-baseline")
    assert project.report("net.py")["summary"]["baselined"] == 3
