"""Each way to install gives a program that works outside the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import Project

pytestmark = pytest.mark.install


def run(*command: str | Path) -> None:
    subprocess.run([str(part) for part in command], check=True)


def check_installation(project: Project, prefix: Path) -> None:
    project.binary = str(prefix / "bin" / "scriptlint")
    project.add_model()
    assert project.rules() == ["optional-value"]
    if sys.platform == "linux":
        libraries = subprocess.check_output(["ldd", project.binary], text=True).splitlines()
        [utf8proc] = [line for line in libraries if "libutf8proc" in line]
        assert str(prefix) in utf8proc


@pytest.fixture
def environment(tmp_path: Path) -> Path:
    prefix = tmp_path.resolve() / "environment"
    run(sys.executable, "-m", "venv", prefix)
    return prefix


def test_the_wheel_holds_the_program_and_needs_nothing(
    project: Project, repository: Path, environment: Path, tmp_path: Path
) -> None:
    pip = environment / "bin" / "pip"
    run(pip, "wheel", "--wheel-dir", tmp_path / "wheels", repository)
    [wheel] = (tmp_path / "wheels").iterdir()
    assert "-py3-none-" in wheel.name
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".py")]

    run(pip, "install", "--no-index", wheel)
    check_installation(project, environment)
    assert project.run("--version").stdout.split() == wheel.name.split("-")[:2]


def test_pip_installs_from_git(project: Project, repository: Path, environment: Path) -> None:
    run(environment / "bin" / "pip", "install", f"git+{repository.as_uri()}")
    check_installation(project, environment)


def test_cmake_installs_under_a_prefix(project: Project, repository: Path, tmp_path: Path) -> None:
    prefix = tmp_path.resolve() / "prefix"
    run("cmake", "--install", repository / "build", "--prefix", prefix)
    check_installation(project, prefix)
