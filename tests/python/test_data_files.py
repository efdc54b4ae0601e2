"""Scripts that read their settings from a file, and what settles an undetermined entry."""

import pytest

EXPORT = """\
import argparse
import json

import torch


class Net(torch.nn.Module):
    def __init__(self, norm):
        super().__init__()
        if norm:
            self.norm = torch.nn.LayerNorm(4)

    def forward(self, x):
        return self.norm(x)


parser = argparse.ArgumentParser()
parser.add_argument("--config", default="base.json")
with open(parser.parse_args().config) as file:
    torch.jit.script(Net(json.load(file)["norm"]))
"""


@pytest.fixture
def configured(project):
    project.write("export.py", EXPORT)
    project.write("base.json", '{"norm": true}')
    project.write("my conf/bare.json", '{"norm": false}')
    return project


def test_a_named_data_file_is_judged_through_the_entries_that_read_it(configured):
    assert configured.run("base.json").returncode == 0
    configured.write("base.json", '{"norm": false}')
    assert configured.rules("base.json") == ["missing-attribute"]
    assert configured.report("my conf/bare.json")["entries"] == []


def test_a_run_gives_a_script_its_arguments(configured):
    assert configured.rules() == []
    assert configured.rules("--run", "export.py --config='my conf/bare.json'") == [
        "missing-attribute"
    ]
    configured.write("scriptlint.toml", r"runs = ['python export.py --config my\ conf/bare.json']")
    assert configured.rules() == ["missing-attribute"]


@pytest.mark.parametrize("run", ["missing.py", "base.json", "export.py 'open", " "])
def test_a_faulty_run_is_refused(configured, run):
    assert configured.run("--run", run).returncode == 2


def test_undetermined_entries_are_grouped_under_the_step_that_settles_them(project):
    function = "@torch.jit.script\ndef {}(x):\n    return elsewhere.scale(x)\n"
    project.write(
        "ops.py", "import torch, elsewhere\n" + function.format("f") + function.format("g")
    )
    output = project.run().stdout
    assert "  2 entries: f, g\nhelp: install it" in output
    reason = project.report()["entries"][0]["reasons"][0]
    assert (reason["kind"], reason["subject"]) == ("missing-module", "elsewhere")


def test_a_long_report_ends_with_the_count_by_rule(project):
    function = "@torch.jit.script\ndef f{}(x):\n    return x.nelement()\n"
    project.write("ops.py", "import torch\n" + "".join(map(function.format, range(12))))
    assert "\n12  unknown-member (12 fixable)\n" in project.run().stdout
