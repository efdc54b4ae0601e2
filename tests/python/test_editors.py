"""Applies the patterns and the set-up in editors/ to real output."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import PLATFORM, Project

needs_neovim = pytest.mark.skipif(
    PLATFORM != "linux" or not shutil.which("nvim"), reason="`./dev test` installs Neovim"
)


def vscode_pattern(repository: Path) -> Any:
    manifest = json.loads((repository / "editors/vscode/package.json").read_text())
    return manifest["contributes"]["problemMatchers"][0]["pattern"]


def github_pattern(repository: Path) -> Any:
    matchers = json.loads((repository / "editors/github/matcher.json").read_text())
    return matchers["problemMatcher"][0]["pattern"][0]


@pytest.fixture
def diagnostics(project: Project) -> list[Any]:
    """An error and a warning."""
    project.add_model()
    project.write("my models/é.py", "x = 1  # scriptlint: ignore\n")
    found = project.report()["diagnostics"]
    assert {each["severity"] for each in found} == {"error", "warning"}
    return found


def run_neovim(project: Project, *commands: str) -> Any:
    """Runs the commands, the last of which sets g:result."""
    save = "call writefile([json_encode(g:result)], 'result.json')"
    arguments = [part for command in (*commands, save, "qa!") for part in ("-c", command)]
    path = os.path.dirname(project.binary) + os.pathsep + os.environ["PATH"]
    subprocess.run(
        ["nvim", "--headless", "--clean", "-n", *arguments],
        cwd=project.root,
        env={"PATH": path, "HOME": str(project.root.parent)},
        stdin=subprocess.DEVNULL,
        timeout=60,
        check=True,
    )
    return json.loads((project.root / "result.json").read_bytes())


@pytest.mark.parametrize("read_pattern", [vscode_pattern, github_pattern])
def test_problem_matchers(
    project: Project, repository: Path, diagnostics: list[Any], read_pattern: Callable[[Path], Any]
) -> None:
    pattern = read_pattern(repository)
    lines = project.run("--output-format", "concise", "-v").stdout.splitlines()
    matches = filter(None, (re.search(pattern["regexp"], line) for line in lines))
    fields = ["file", "line", "column", "severity", "code", "message"]
    assert [[match[pattern[field]] for field in fields] for match in matches] == [
        [d["path"], *map(str, d["start"].values()), d["severity"], d["rule"], d["message"]]
        for d in diagnostics
    ]


@needs_neovim
def test_vim_compiler(project: Project, repository: Path, diagnostics: list[Any]) -> None:
    found = run_neovim(
        project,
        f"let &runtimepath .= ',{repository}/editors/vim'",
        "compiler scriptlint",
        "silent make!",
        "let g:result = map(getqflist(), {_,e -> [bufname(e.bufnr),e.lnum,e.col,e.type,e.text]})",
    )
    assert found == [
        [d["path"], *d["start"].values(), d["severity"][0], f"[{d['rule']}] {d['message']}"]
        for d in diagnostics
    ]


@needs_neovim
def test_neovim_shows_the_servers_diagnostics(project: Project) -> None:
    project.add_model()
    found = run_neovim(
        project,
        "edit reader.py",
        "lua vim.lsp.buf_attach_client(0, vim.lsp.start_client{cmd={'scriptlint', '--server'}})",
        "lua vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end)",
        "lua d = vim.diagnostic.get(0)[1]; vim.g.result = {d.code, d.lnum, d.col}",
    )
    assert found == ["optional-value", 12, 15]
