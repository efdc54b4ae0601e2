"""What takes Linux's own means to test: terminals, pipes in folders, full disks and signals."""

import fcntl
import os
import pty
import resource
import signal

import pytest
from conftest import Project
from test_fixing import NEW, OLD


def test_a_file_that_cannot_be_checked_is_named_and_the_others_go_on(project: Project) -> None:
    project.add_model()
    os.mkfifo(project.root / "pipe.py")
    os.truncate(project.write("huge.py", ""), 60 << 20)
    run = project.run()
    assert run.returncode == 2
    assert [line.split(": ")[1] for line in run.stderr.splitlines()] == ["huge.py", "pipe.py"]
    assert "optional-value" in run.stdout


@pytest.mark.parametrize(("environment", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_told_otherwise(
    project: Project, environment: dict[str, str], is_coloured: bool
) -> None:
    project.add_model()
    ours, theirs = pty.openpty()
    project.run("--output-format", "concise", stdout=theirs, env=environment)
    assert (b"\x1b[" in os.read(ours, 4096)) == is_coloured
    os.close(ours)
    os.close(theirs)


def test_a_fix_keeps_a_files_permissions(project: Project) -> None:
    path = project.add_fixable()
    path.chmod(0o750)
    assert project.run("--fix").returncode == 0
    assert path.stat().st_mode & 0o7777 == 0o750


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
