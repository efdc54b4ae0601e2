"""How fixes reach the disk. What each fix says is tested with its rule."""

import subprocess

import pytest
from conftest import Project

OLD, NEW = b"gain=2", b"gain: int = 2"


@pytest.mark.parametrize(
    ("head", "line_end"),
    [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"# coding: latin-1\n# caf\xe9\n", b"\r")],
)
def test_a_fix_changes_nothing_else(project: Project, head: bytes, line_end: bytes) -> None:
    before = (head + project.add_fixable().read_bytes()).replace(b"\n", line_end)
    path = project.write("scale.py", before)
    run = project.run("--fix")
    assert (run.returncode, "1 fixed" in run.stdout) == (0, True)
    assert path.read_bytes() == before.replace(OLD, NEW)
    assert project.run("--diff").returncode == 0


def test_a_diff_writes_nothing_and_applies(project: Project) -> None:
    before = project.add_fixable("my scale.py").read_bytes().replace(b"\n", b"\r\n")
    path = project.write("my scale.py", before)
    run = project.run("--diff", encoding=None)
    assert (run.returncode, path.read_bytes()) == (1, before)
    subprocess.run(["git", "apply", "-p0"], input=run.stdout, cwd=project.root, check=True)
    assert path.read_bytes() == before.replace(OLD, NEW)


def test_fixed_standard_input_goes_to_standard_output(project: Project) -> None:
    path = project.add_fixable()
    before = path.read_bytes()
    run = project.run("--fix", "--stdin-filename", "scale.py", input=before, encoding=None)
    assert run.stdout == before.replace(OLD, NEW)
    assert path.read_bytes() == before


@pytest.mark.parametrize("folder", ["../site", "."])
def test_a_dependency_or_an_unnamed_file_is_reported_but_not_edited(
    project: Project, folder: str
) -> None:
    before = b"def scale(x, gain=2):\n    return x * gain\n"
    path = project.write(f"{folder}/library.py", before)
    project.write("main.py", "import torch\nimport library\ntorch.jit.script(library.scale)\n")
    assert project.run("--fix", "--search-path", folder, "main.py").returncode == 1
    assert path.read_bytes() == before
