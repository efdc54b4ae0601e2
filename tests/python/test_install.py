"""Each way to install gives a program that works outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import Project

pytestmark = [pytest.mark.install, pytest.mark.usefixtures("bare_machine")]

C_LIBRARY = re.compile(r"(linux-vdso|libc|libm|libdl|libpthread|/.*/ld-linux.*)\.so\.\d")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def check_program(project: Project, prefix: Path) -> None:
    project.binary = str(prefix / "bin" / "scriptlint")
    project.add_model()
    assert project.rules() == ["optional-value"]


def check_lone_program(project: Project, prefix: Path) -> None:
    check_program(project, prefix)
    if sys.platform == "linux":
        libraries = subprocess.check_output(["ldd", project.binary], text=True).splitlines()
        assert [line for line in libraries if not C_LIBRARY.fullmatch(line.split()[0])] == []


@pytest.fixture
def environment(tmp_path: Path) -> Path:
    prefix = tmp_path.resolve() / "environment"
    run(sys.executable, "-m", "venv", prefix)
    return prefix


def test_pip_installs_from_the_clone(project: Project, repository: Path, environment: Path) -> None:
    run(environment / "bin" / "pip", "install", repository)
    check_lone_program(project, environment)


def test_pip_installs_from_git(project: Project, repository: Path, environment: Path) -> None:
    run(environment / "bin" / "pip", "install", f"git+{repository.as_uri()}")
    check_lone_program(project, environment)


def test_the_sdist_builds_a_wheel_that_needs_nothing(
    project: Project, repository: Path, environment: Path, tmp_path: Path
) -> None:
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository)
    [wheel] = (tmp_path / "dist").glob("*-py3-none-*.whl")
    names = [Path(name).name for name in zipfile.ZipFile(wheel).namelist()]
    assert sorted(names) == ["METADATA", "RECORD", "THIRD-PARTY-NOTICES.txt", "WHEEL", "scriptlint"]
    if sys.platform == "linux":
        audit = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel])
        assert b'platform tag: "manylinux_' in b" ".join(audit.split())

    run(environment / "bin" / "pip", "install", "--no-index", wheel)
    check_lone_program(project, environment)
    assert project.run("--version").stdout.split() == wheel.name.split("-")[:2]


def test_cmake_installs_under_a_prefix(project: Project, repository: Path, tmp_path: Path) -> None:
    prefix = tmp_path.resolve() / "prefix"
    run("cmake", "--install", repository / "build", "--prefix", prefix)
    check_program(project, prefix)


@pytest.mark.parametrize("setting", ["variable", "file"])
def test_a_mirror_is_used_and_cannot_change_a_package(
    repository: Path, tmp_path: Path, setting: str
) -> None:
    pins = (repository / "cmake/conda-forge.txt").read_text()
    file = re.search(r"^cli11 (\S+)", pins, re.MULTILINE)[1]
    package = tmp_path / "mirror/conda-forge" / file
    package.parent.mkdir(parents=True)
    package.write_bytes(b"something else")

    serve = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]
    with subprocess.Popen(
        serve, cwd=tmp_path / "mirror", stdout=subprocess.PIPE, text=True
    ) as server:
        address = re.search(r"\((http:\S+)\)", server.stdout.readline())[1]
        (tmp_path / "condarc").write_text(f"channel_alias: {address}\n" * (setting == "file"))
        variables = {
            "CONDARC": str(tmp_path / "condarc"),
            "CONDA_CHANNEL_ALIAS": address * (setting == "variable"),
            "no_proxy": "127.0.0.1," + os.environ.get("no_proxy", ""),
        }
        download = [
            sys.executable,
            repository / "cmake/download.py",
            tmp_path / "downloads",
            "cli11",
        ]
        ran = subprocess.run(download, env=os.environ | variables, capture_output=True, text=True)
        server.terminate()
    assert ran.returncode == 1
    assert "does not have the SHA-256" in ran.stderr
    assert not (tmp_path / "downloads/cli11").exists()
