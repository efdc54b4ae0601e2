"""What differs between systems. `./dev test-wheels` runs these on each wheel's program."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import IS_UNDER_WINE, PLATFORM, SCALE, Project, native

PEER = os.environ.get("SCRIPTLINT_PEER")
on_windows = pytest.mark.skipif(PLATFORM != "windows", reason="only Windows has this")


@pytest.mark.skipif(not PEER, reason="SCRIPTLINT_PEER names no program to compare with")
@pytest.mark.parametrize(
    "options",
    [
        "--scope scripted",
        "--scope modules --torch-version 1.6",
        "--target all",
        "--target android",
        "--target tvm",
        "--diff --unsafe-fixes",
    ],
)
def test_the_fixtures_get_the_peers_report(project, repository, options):
    shutil.copytree(repository / "fixtures", project.root, dirs_exist_ok=True)
    arguments = ["--isolated", "--output-format", "json", *options.split()]
    ours = project.run(*arguments, timeout=1800)
    theirs = Project(project.root, PEER).run(*arguments, timeout=1800)
    assert theirs.stdout.count("\n") > 1000
    report = ours.stdout.replace("/Z:/", "/") if IS_UNDER_WINE else ours.stdout
    assert report.splitlines() == theirs.stdout.splitlines()
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)


def test_any_name_and_any_depth_will_do(project):
    name = "é 模型/" + "folder-with-a-long-name/" * 12 + "scale.py"
    path = project.add_fixable(name)
    for given in (name, native(path), "é 模型"):
        assert [each["path"] for each in project.report(given)["diagnostics"]] == [name]
    assert project.run("--fix").returncode == 0
    assert path.read_text() != SCALE


def test_a_file_outside_the_working_folder_has_a_path_and_a_uri_that_open_it(project):
    path = project.add_fixable("../else where/scale.py")
    path = project.root.parent / "else where" / path.name
    (found,) = project.report(native(path))["diagnostics"]
    assert found["path"] == native(path).replace("\\", "/")
    log = json.loads(project.run("--output-format", "sarif", native(path)).stdout)
    place = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"] == {"uri": path.as_uri()}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("latin-1", "é"), ("cp1252", "€"), ("koi8-r", "ж"), ("gbk", "中"), ("shift_jis", "表")],
)
def test_a_coding_line_is_read_and_kept(project, encoding, text):
    source = f"# coding: {encoding}\n" + SCALE.replace("gain=2):", f"gain=2):  # {text}")
    path = project.write("scale.py", source.encode(encoding))
    assert f"# {text}" in project.run().stdout
    assert project.run("--fix").returncode == 0
    assert path.read_bytes() == source.replace("gain=2", "gain: int = 2").encode(encoding)


@pytest.mark.parametrize("source", [b"# coding: ascii\n'\xe9'", b"# coding: gbk\n'\x81'"])
def test_bytes_outside_the_encoding_are_an_error(project, source):
    project.write("a.py", source)
    (found,) = project.report("a.py")["diagnostics"]
    assert (found["rule"], found["start"]["line"]) == ("invalid-python", 2)


def test_endless_recursion_ends_within_the_stack(project):
    project.write(
        "deep.py",
        "import torch\n"
        "class Net(torch.nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        f"        self.inner = {'[' * 60}Net(){']' * 60}\n"
        "torch.jit.script(Net())\n",
    )
    assert [each["verdict"] for each in project.report()["entries"]] == ["undetermined"]


@on_windows
def test_a_path_may_have_backslashes_and_any_case(project):
    path = project.add_fixable("Models/scale.py")
    for given in (r"Models\scale.py", r".\MODELS\Scale.PY", native(path).lower()):
        assert [each["path"] for each in project.report(given)["diagnostics"]] == [
            "Models/scale.py"
        ]


@on_windows
def test_an_editable_install_is_found_by_its_windows_path(project):
    package = project.write("../checkout/shop/__init__.py", "def f(x):\n    return x\n").parent
    project.write(
        ".venv/Lib/site-packages/__editable___shop_finder.py",
        f"MAPPING = {{'shop': {native(package)!r}}}\n",
    )
    project.write("main.py", "import torch, shop\ntorch.jit.script(shop.f)\n")
    assert project.run("--strict").returncode == 0


@on_windows
def test_a_file_that_is_held_open_stops_every_fix(project):
    paths = [project.add_fixable(name) for name in ("a.py", "b.py")]
    project.write("../wait.bat", "@echo open 1>&2\r\n@set /p line=\r\n")
    # cmd holds b.py, for the output of a program that has none and waits for its input to end.
    command = ["wine"] * IS_UNDER_WINE + ["cmd", "/c", r"cmd /c ..\wait.bat >>b.py"]
    with subprocess.Popen(
        command, cwd=project.root, stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as holder:
        holder.stderr.readline()
        run = project.run("--fix")
    assert (run.returncode, "b.py: cannot be written" in run.stderr) == (2, True)
    assert [path.read_text() for path in paths] == [SCALE, SCALE]
    assert sorted(path.name for path in project.root.iterdir()) == [".git", "a.py", "b.py"]
