"""Suppression comments, rule selection and baselines."""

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
