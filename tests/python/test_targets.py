import json

from conftest import Project

BRANCH = """import torch


class Net(torch.nn.Module):
    def forward(self, x):
        return x if x.sum() > 0 else -x


torch.jit.trace(Net(), torch.ones(2))
"""


def verdicts(project, *options):
    report = json.loads(project.run("--output-format", "json", *options).stdout)
    return [(entry["target"], entry["verdict"]) for entry in report["entries"]]


def test_all_gives_a_row_with_four_verdicts_and_then_the_findings(project: Project) -> None:
    project.write("net.py", BRANCH)
    run = project.run("--target", "all", "--torch-version", "2.14")
    heading, row, blank, finding = run.stdout.splitlines()[:4]
    assert heading.split() == ["model", "script", "trace", "export", "compile", "place"]
    assert row.split() == ["Net", "compiles", "warns", "fails", "fails", "net.py:9:1"]
    assert (blank, run.returncode) == ("", 1)
    assert finding.startswith("error[")


def test_a_project_that_only_traces_is_not_judged_as_if_it_scripted(project: Project) -> None:
    project.write("net.py", BRANCH.replace("x if x.sum() > 0 else -x", "(lambda y: y + 1)(x)"))
    assert verdicts(project) == [("trace", "compiles")]
    assert verdicts(project, "--target", "lite") == [("trace", "compiles")]


def test_compile_is_undetermined_for_a_release_that_was_not_probed(project: Project) -> None:
    project.write("net.py", BRANCH)
    for release in ("2.5", "2.99"):
        found = verdicts(project, "--target", "compile", "--torch-version", release)
        assert found == [("compile", "undetermined")]
