"""How fixes reach the disk. What each fix says is tested with its rule."""

import resource
import subprocess

import pytest

OLD, NEW = b"gain=2", b"gain: int = 2"


@pytest.mark.parametrize(
    ("head", "line_end"),
    [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"# coding: latin-1\n# caf\xe9\n", b"\r")],
)
def test_a_fix_changes_nothing_else(project, head, line_end):
    before = (head + project.add_fixable().read_bytes()).replace(b"\n", line_end)
    path = project.write("scale.py", before)
    run = project.run("--fix")
    assert (run.returncode, "1 fixed" in run.stdout) == (0, True)
    assert path.read_bytes() == before.replace(OLD, NEW)
    assert project.run("--diff").returncode == 0


def test_a_diff_writes_nothing_and_applies(project):
    before = project.add_fixable("my scale.py").read_bytes().replace(b"\n", b"\r\n")
    path = project.write("my scale.py", before)
    run = project.run("--diff", encoding=None)
    assert (run.returncode, path.read_bytes()) == (1, before)
    subprocess.run(["git", "apply", "-p0"], input=run.stdout, cwd=project.root, check=True)
    assert path.read_bytes() == before.replace(OLD, NEW)


def test_fixed_standard_input_goes_to_standard_output(project):
    path = project.add_fixable()
    before = path.read_bytes()
    run = project.run("--fix", "--stdin-filename", "scale.py", input=before, encoding=None)
    assert run.stdout == before.replace(OLD, NEW)
    assert path.read_bytes() == before


@pytest.mark.parametrize("folder", ["../site", "."])
def test_a_dependency_or_an_unnamed_file_is_reported_but_not_edited(project, folder):
    before = b"def scale(x, gain=2):\n    return x * gain\n"
    path = project.write(f"{folder}/library.py", before)
    project.write("main.py", "import torch\nimport library\ntorch.jit.script(library.scale)\n")
    assert project.run("--fix", "--search-path", folder, "main.py").returncode == 1
    assert path.read_bytes() == before


def test_a_failed_write_leaves_every_file_whole(project):
    small = project.add_fixable("a.py")
    large = project.write("b.py", small.read_bytes() + b"# padding\n" * 200)
    before = small.read_bytes(), large.read_bytes()
    run = project.run(
        "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert run.returncode == 2
    assert "b.py: cannot be written" in run.stderr
    assert "2 errors" in run.stdout
    assert (small.read_bytes(), large.read_bytes()) == before
    assert sorted(path.name for path in project.root.iterdir()) == [".git", "a.py", "b.py"]
