"""Notebooks: their magics, their places in each output format, and their fixes."""

import json

import pytest

SCALE = """\
@torch.jit.script
def scale(x, mask=None, gain=2):
    return x if mask is None else x * gain"""


def notebook(*cells, language="python"):
    """As Jupyter saves it, with a cell of text first."""
    outputs = [{"output_type": "display_data", "data": {"source": ["é"]}, "metadata": {"n": 1e-05}}]
    code = [
        {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": cell.splitlines(True)}
        for cell in cells
    ]
    document = {
        "cells": [{"cell_type": "markdown", "metadata": {}, "source": "# Title ("}, *code],
        "metadata": {"language_info": {"name": language}},
        "nbformat": 4,
    }
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n!pip install torch \\\n  --quiet (\ntorch.ones?",
        "%%bash\necho (",
        "pip install torch",
        "\n  size = 1\n  if size:\n      !ls",
        "%timeit with torch.no_grad(): torch.ones(1)\n%time for _ in range(2): pass\n%time !ls",
        "if True:\n    %cd ..\nfiles = !ls",
        "size = (7\n        % 2)\ntext = '''\n!'''",
    ],
)
def test_magics_are_no_syntax_errors(project, cell):
    project.write("a.ipynb", notebook("import torch", cell, SCALE))
    assert "unannotated-default" in project.rules()
    assert "invalid-python" not in project.rules()


@pytest.mark.parametrize("lead", ["%time ", "%%time\n", "model = %time "])
def test_timed_code_is_checked(project, lead):
    project.add_model()
    (project.root / "export.py").unlink()
    header = "import torch\nfrom reader import Reader"
    project.write("reader.ipynb", notebook(header, lead + "torch.jit.script(Reader())"))
    (entry,) = project.report()["entries"]
    assert (entry["path"], entry["cell"], entry["verdict"]) == ("reader.ipynb", 3, "fails")


def test_each_format_names_the_cell(project):
    project.write("a.ipynb", notebook("import torch", "\n" + SCALE))
    only = ("--select", "unannotated-default")
    for form in ("full", "concise", "github", "sarif"):
        assert "a.ipynb:cell 3:3:" in project.run(*only, "--output-format", form).stdout
    assert "\n3 | def scale" in project.run(*only).stdout.replace("\n 3 |", "\n3 |")
    (found,) = project.report(*only)["diagnostics"]
    assert (found["cell"], found["start"]["line"]) == (3, 3)


def test_a_fix_changes_only_the_sources_that_it_must(project):
    path = project.write("a.ipynb", notebook("%pwd\nimport torch", "!ls\n" + SCALE))
    assert project.run("--fix").returncode == 0
    fixed = SCALE.replace("mask=None, gain=2", "mask: Optional[torch.Tensor] = None, gain: int = 2")
    assert path.read_bytes() == notebook(
        "from typing import Optional\n\n%pwd\nimport torch", "!ls\n" + fixed
    )


def test_other_languages_are_passed_over_and_broken_files_are_not(project):
    project.write("a.ipynb", notebook("x <- c(1 2)", language="R"))
    assert project.rules() == []
    project.write("a.ipynb", '{"cells": [')
    assert project.rules() == ["invalid-python"]
