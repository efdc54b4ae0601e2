import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import Project


@pytest.mark.install
@pytest.mark.usefixtures("bare_machine")
@pytest.mark.parametrize("hook", ["scriptlint", "scriptlint-installed"])
def test_the_hook_blocks_a_commit_that_breaks_an_unchanged_script_call(
    project: Project, repository: Path, hook: str
) -> None:
    environment = {**os.environ, "PRE_COMMIT_HOME": str(project.root.parent / "hooks")}
    if hook == "scriptlint-installed":
        environment["PATH"] += os.pathsep + os.path.dirname(project.binary)
        environment["CXX"] = "no-compiler"

    def run(*command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=project.root, env=environment, capture_output=True, text=True, check=check
        )

    def commit() -> subprocess.CompletedProcess[str]:
        run("git", "add", ".")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return run("git", *identity, "commit", "--message", "Change", check=False)

    revision = run("git", "-C", str(repository), "rev-parse", "HEAD").stdout.strip()
    project.write(
        ".pre-commit-config.yaml",
        f"repos: [{{repo: '{repository}', rev: '{revision}', hooks: [{{id: {hook}}}]}}]\n",
    )
    project.add_model()
    project.edit("detector.py", "return None", "return x + 1")
    run("git", "init")
    run(sys.executable, "-m", "pre_commit", "install", "--install-hooks")
    accepted = commit()
    assert accepted.returncode == 0, accepted.stderr

    project.edit("detector.py", "return x + 1", "return None")
    project.edit("reader.py", "import torch", "import torch  # touched")
    blocked = commit()
    assert blocked.returncode != 0
    assert blocked.stderr.count("error[optional-value]") == 1

    project.edit("detector.py", "return None", "return x + 1")
    project.write("settings.yaml", "layer: ReLU\n")
    project.write(
        "build.py",
        "import torch, yaml\n"
        "settings = yaml.safe_load(open('settings.yaml'))\n"
        "layers = {'ReLU': torch.nn.ReLU(), 'Parallel': torch.nn.DataParallel(torch.nn.ReLU())}\n"
        "torch.jit.script(layers[settings['layer']])\n",
    )
    assert commit().returncode == 0
    project.write("settings.yaml", "layer: Parallel\n")
    assert "error[unscriptable-module]" in commit().stderr
