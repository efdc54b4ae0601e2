"""How fixes reach the disk. What each fix says is tested with its rule."""

import fcntl
import os
import pty
import resource
import signal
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


def test_a_failed_write_leaves_every_file_whole(project: Project) -> None:
    """A limit on a file's size cuts a write short just as a full disk does."""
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


def run_until_signalled(project: Project, number: int, event: int) -> None:
    """Fixes, and has the kernel send a signal at the first such event in the project's folder."""
    folder = os.open(project.root, os.O_RDONLY)

    def watch_folder() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        fcntl.fcntl(folder, fcntl.F_SETSIG, number)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, event)

    # On a terminal a second thread draws the progress, and may be the one to get the signal.
    ours, theirs = pty.openpty()
    run = project.run("--fix", stderr=theirs, pass_fds=[folder], preexec_fn=watch_folder)
    for descriptor in (folder, ours, theirs):
        os.close(descriptor)
    assert run.returncode == -number


def contents(project: Project) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in project.root.iterdir() if path.is_file()}


@pytest.fixture
def unfixed(project: Project) -> dict[str, bytes]:
    """The contents of a project that has twenty files to fix."""
    for number in range(20):
        project.add_fixable(f"scale{number}.py")
    return contents(project)


def fixed(files: dict[str, bytes]) -> dict[str, bytes]:
    return {name: text.replace(OLD, NEW) for name, text in files.items()}


at_each_step = pytest.mark.parametrize(
    "event", [fcntl.DN_CREATE, fcntl.DN_MODIFY, fcntl.DN_RENAME], ids=["create", "write", "rename"]
)


@at_each_step
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_waits_until_the_files_are_in_place(
    project: Project, unfixed: dict[str, bytes], number: int, event: int
) -> None:
    run_until_signalled(project, number, event)
    assert contents(project) == fixed(unfixed)


@at_each_step
def test_a_kill_leaves_every_file_whole_and_the_next_run_clears_up(
    project: Project, unfixed: dict[str, bytes], event: int
) -> None:
    run_until_signalled(project, signal.SIGKILL, event)
    left = contents(project)
    assert all(left[name] in (text, text.replace(OLD, NEW)) for name, text in unfixed.items())
    assert len(left) > len(unfixed)
    assert project.run("--fix").returncode == 0
    assert contents(project) == fixed(unfixed)


def test_the_draft_of_a_run_that_goes_on_is_left_alone(project: Project) -> None:
    project.add_fixable()
    draft = project.write(f".scriptlint-draft-{os.getpid()}-abcdef", "")
    assert project.run("--fix").returncode == 0
    assert draft.exists()


def test_a_full_disk_under_the_report_is_named_and_spoils_no_fix(
    project: Project, unfixed: dict[str, bytes]
) -> None:
    with open("/dev/full", "w") as full:
        run = project.run("--fix", stdout=full)
    assert run.returncode == 2
    assert "cannot write the output" in run.stderr
    assert contents(project) == fixed(unfixed)
