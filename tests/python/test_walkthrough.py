"""Follows docs/walkthrough.md: writes its files, makes its edit, and runs its commands."""

import os
import re
import shlex
import subprocess

import pytest

TORCH_PYTHON = os.environ.get("TORCH_PYTHON")
BLOCK = re.compile(r"(?P<text>.*?)```(?P<kind>\w+)\n(?P<body>.*?)```", re.DOTALL)


def side_of(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(True) if line.startswith(sign))


def check_output(output, shown):
    """A line of three dots stands for any lines."""
    assert re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), output), output


def follow(project, repository, python):
    """Returns the programs that it ran. It leaves out `python` if there is none."""
    programs = []
    for block in BLOCK.finditer((repository / "docs/walkthrough.md").read_text(encoding="utf-8")):
        kind, body = block["kind"], block["body"]
        if kind != "console":
            name = re.findall(r"`(\w+\.(?:py|toml))`", block["text"])[-1]
            if kind == "diff":
                project.edit(name, side_of(body, "-"), side_of(body, "+"))
            else:
                project.write(name, body)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", body, re.MULTILINE):
            program, *arguments = shlex.split(command)
            if program == "scriptlint":
                output = project.run(*arguments).stdout
            elif python:
                output = subprocess.check_output([python, *arguments], cwd=project.root, text=True)
            else:
                continue
            check_output(output, shown)
            programs.append(program)
    return programs


def test_scriptlint_prints_what_the_page_shows(project, repository):
    assert follow(project, repository, python=None) == ["scriptlint"] * 6


@pytest.mark.skipif(not TORCH_PYTHON, reason="`./dev test-walkthrough` installs torch")
def test_torch_saves_the_ported_model(project, repository):
    assert follow(project, repository, TORCH_PYTHON)[-1] == "python"
    assert (project.root / "tagger.pt").exists()
