"""What the tests of the binary share: the binary itself, and a small project to run it on."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

# What the binary is built for: linux, linux-arm64, macos or windows. tools/wheels.sh sets it.
HOST = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
PLATFORM = os.environ.get("SCRIPTLINT_PLATFORM", HOST)
IS_UNDER_WINE = PLATFORM == "windows" and HOST != "windows"

collect_ignore = [] if PLATFORM.startswith("linux") else ["test_linux.py"]

DETECTOR = """\
import torch


class Detector(torch.nn.Module):
    def forward(self, x):
        if x.size(0) == 0:
            return None
        return x
"""

READER = """\
import torch

from detector import Detector


class Reader(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.detector = Detector()

    def forward(self, x):
        boxes = self.detector(x)
        return boxes.shape[0]
"""

EXPORT = """\
import torch

from reader import Reader

torch.jit.script(Reader())
"""

SCALE = """\
import torch


@torch.jit.script
def scale(x, gain=2):
    return x * gain
"""


def pytest_itemcollected(item: pytest.Function) -> None:
    if "project" in item.fixturenames:
        item.add_marker("binary")


def native(path: Path) -> str:
    """As a user of the binary's platform writes it."""
    return "Z:" + str(path).replace("/", "\\") if IS_UNDER_WINE else str(path)


def path_variable(*folders: Path) -> dict[str, str]:
    separator = ";" if PLATFORM == "windows" else ":"
    return {"WINEPATH" if IS_UNDER_WINE else "PATH": separator.join(map(native, folders))}


class WinePath(type(Path())):
    def as_uri(self) -> str:
        return super().as_uri().replace("file://", "file:///Z:", 1)


class Project:
    """A folder to run the binary in."""

    def __init__(self, root: Path, binary: str) -> None:
        self.root = WinePath(root) if IS_UNDER_WINE else root
        self.binary = binary

    def write(self, name: str, text: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def add_model(self) -> None:
        """Three files, with an `optional-value` error at reader.py:13:16."""
        for name, text in {"detector": DETECTOR, "reader": READER, "export": EXPORT}.items():
            self.write(f"{name}.py", text)

    def add_fixable(self, name: str = "scale.py") -> Path:
        """One error, whose safe fix gives `gain: int = 2`."""
        return self.write(name, SCALE)

    def run(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[Any]:
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        options = {**defaults, "cwd": self.root, "env": {}, "timeout": 60, **options}
        return subprocess.run([self.binary, *arguments], check=False, **options)

    def report(self, *arguments: str, **options: Any) -> Any:
        return json.loads(self.run("--output-format", "json", *arguments, **options).stdout)

    def rules(self, *arguments: str) -> list[str]:
        return [each["rule"] for each in self.report(*arguments)["diagnostics"]]


@pytest.fixture
def repository() -> Path:
    return REPOSITORY


@pytest.fixture
def bare_machine(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    """Hides conda, and every library of the system's from CMake."""
    programs = tmp_path / "programs"
    programs.mkdir()
    for folder in map(Path, os.get_exec_path()):
        for program in folder.glob("*") if folder.is_absolute() else ():
            link = programs / program.name
            if program.name not in ("conda", "mamba", "micromamba") and not link.is_symlink():
                link.symlink_to(program)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("CMAKE_ARGS", "-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local")
    # One name for each compiler in every test, so that ccache serves all builds but the first.
    monkeypatch.setenv("CC", os.environ.get("CC", "/usr/bin/cc"))
    monkeypatch.setenv("CXX", os.environ.get("CXX", "/usr/bin/c++"))


@pytest.fixture
def project(tmp_path: Path) -> Project:
    root = tmp_path.resolve() / "project"
    (root / ".git").mkdir(parents=True)
    binary = os.environ.get("SCRIPTLINT", str(REPOSITORY / "build" / "scriptlint"))
    return Project(root, os.path.abspath(shutil.which(binary) or binary))
