"""Projects as they are laid out, and runs on a part of one."""

import json
import shutil
import subprocess

import pytest
from conftest import SCALE

BAD_FUNCTION = "import torch\n\n@torch.jit.script\ndef plane(x):\n    return x.shape[1:].numel()\n"
BAD_MODEL = """\
from torch import nn

class Net(nn.Module):
    def forward(self, x):
        return x.shape[1:].numel()
"""
IGNORE = "numel()  # scriptlint: ignore"


def export_of(module):
    return f"import torch\nfrom {module} import Net\n\ntorch.jit.script(Net())\n"


def places(project, *arguments, **options):
    found = project.report(*arguments, **options)["diagnostics"]
    return [f"{each['path']}:{each['start']['line']}" for each in found]


def add_library(project):
    """Nothing is scripted, and the fault in ops.py shows only through the module in net.py."""
    project.write("ops.py", "def plane(x):\n    return x.shape[1:].numel()\n")
    project.write("net.py", "from ops import plane\n" + BAD_MODEL)
    project.edit("net.py", "x.shape[1:].numel()", "plane(x)")


def test_fixing_one_file_removes_only_suppressions_that_no_run_needs(project):
    add_library(project)
    project.edit("ops.py", "numel()", IGNORE + "\nsize = 1  # scriptlint: ignore")
    project.run("--fix", "ops.py")
    assert (project.root / "ops.py").read_text().endswith(IGNORE + "\nsize = 1\n")


def test_a_suppression_stays_while_a_file_is_broken(project):
    text = "size = 1  # scriptlint: ignore\n"
    path = project.write("ops.py", text)
    project.write("export.py", "import torch\ntorch.jit.script(\n")
    project.run("--fix")
    assert path.read_text() == text


def test_a_suppression_stays_that_only_the_outer_project_needs(project):
    project.write("service/scriptlint.toml", 'scope = "scripted"\n')
    path = project.write("service/net.py", BAD_MODEL.replace("numel()", IGNORE))
    project.write("export.py", export_of("service.net"))
    project.run("--fix")
    assert IGNORE in path.read_text()


def test_a_partial_baseline_keeps_what_the_whole_run_needs(project):
    add_library(project)
    project.run("--write-baseline")
    project.run("--write-baseline", "ops.py")
    assert project.run().returncode == 0
    project.edit("ops.py", ".numel()", "")
    project.run("--write-baseline", "ops.py")
    assert json.loads((project.root / "scriptlint-baseline.json").read_text())["diagnostics"] == []


def test_only_a_whole_run_rewrites_a_baseline_with_a_merge_conflict(project):
    project.write("ops.py", BAD_FUNCTION)
    project.write("scriptlint-baseline.json", "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n")
    assert "merge conflict" in project.run("--write-baseline", "ops.py").stderr
    assert project.run("--write-baseline").returncode == 0
    assert project.run().returncode == 0


@pytest.mark.parametrize("layout", ["src/vision", "vision"])
@pytest.mark.parametrize("settings", ["", "[tool.scriptlint]\n"])
def test_the_packages_of_a_monorepo_import_each_other(project, layout, settings):
    project.write("packages/vision/pyproject.toml", "")
    project.write(f"packages/vision/{layout}/__init__.py", "")
    project.write(f"packages/vision/{layout}/net.py", BAD_MODEL)
    project.write("packages/serve/pyproject.toml", settings)
    project.write("packages/serve/export.py", export_of("vision.net"))
    assert places(project) == [f"packages/vision/{layout}/net.py:5"]


def test_a_bare_pyproject_is_the_root_and_finds_an_old_baseline(project):
    shutil.rmtree(project.root / ".git")
    project.write("shop/net.py", BAD_MODEL)
    project.run("--write-baseline", "shop")
    assert (project.root / "shop/scriptlint-baseline.json").exists()
    project.write("pyproject.toml", "")
    project.write("export.py", export_of("shop.net"))
    report = project.report("shop/net.py")
    assert [each["path"] for each in report["entries"]] == ["export.py"]
    assert report["summary"]["baselined"] == 1


def test_the_nearest_configuration_governs_a_file(project):
    project.write("service/scriptlint.toml", 'exclude = ["vendor/"]\nignore = ["unknown-member"]\n')
    theirs = project.add_fixable("service/vendor/theirs.py")
    ours = project.add_fixable("service/ours.py")
    project.write("service/ops.py", BAD_FUNCTION)
    project.write("ops.py", BAD_FUNCTION)
    assert places(project, "--fix") == ["ops.py:5"]
    assert theirs.read_text() == SCALE
    assert ours.read_text() != SCALE


def test_a_nested_project_shares_the_repositorys_baseline(project):
    project.write("service/ops.py", BAD_FUNCTION)
    project.run("--write-baseline")
    project.write("service/scriptlint.toml", "")
    assert places(project) == places(project, "service/ops.py") == []
    project.run("--write-baseline")
    assert places(project) == []


@pytest.mark.parametrize("version", ["2", "4"])
@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_gitignore_does_not_hide_a_tracked_file(project, version, hashes):
    project.write(".gitignore", "models/\n")
    for name in ("a" * 200, "deep/tracked", "untracked"):
        project.write(f"models/{name}.py", BAD_FUNCTION)
    for command in (
        ["init", "--quiet", f"--object-format={hashes}"],
        ["add", "--force", f"models/{'a' * 200}.py", "models/deep/tracked.py"],
        ["update-index", "--index-version", version],
    ):
        subprocess.run(["git", *command], cwd=project.root, check=True)
    assert places(project) == [f"models/{'a' * 200}.py:5", "models/deep/tracked.py:5"]
    assert len(places(project, "models")) == 3


def test_a_dangling_link_is_passed_over(project):
    (project.root / "local.py").symlink_to("nowhere.py")
    assert project.run().returncode == 0
    assert project.run("local.py").returncode == 2


@pytest.mark.parametrize(
    "broken",
    [
        "def draft(x):\n    return x +\n",
        "@torch.jit.script\ndef draft(x):\n    y = (x,\n    return y\n",
        "class Draft:\n    def run(self:\n        pass\n\n    size = 1\n",
        "sizes = [1,\n",
        "if True\n    pass\nelse:\n    pass\n",
        "def draft():\n    '''\ntext\n'''\n      pass\n",
    ],
)
def test_a_syntax_error_hides_only_its_function_or_statement(project, broken):
    project.write("ops.py", "import torch\n" + broken + BAD_FUNCTION)
    assert project.rules() == ["invalid-python", "unknown-member"]


def test_each_syntax_error_is_shown_and_what_it_hides_is_unknown(project):
    project.write(
        "ops.py",
        "import torch\ndef draft(x):\n    return x +\nsize = = 2\n"
        "@torch.jit.script\ndef f(x):\n    return draft(x) + size\n",
    )
    assert places(project) == ["ops.py:3", "ops.py:4"]
    assert [each["verdict"] for each in project.report()["entries"]] == ["undetermined"]


@pytest.mark.parametrize(
    "text", ["[tool.scriptlint]\n".encode("utf-16"), b"[tool.scriptlint]\n" + b"a." * 200_000]
)
def test_an_unreadable_configuration_is_refused(project, text):
    project.write("pyproject.toml", text)
    run = project.run()
    assert run.returncode == 2
    assert "pyproject.toml" in run.stderr


def test_paths_for_github_start_at_the_repositorys_top(project):
    project.write("service/ops.py", BAD_FUNCTION)
    inside = project.root / "service"
    assert "file=service/ops.py," in project.run("--output-format", "github", cwd=inside).stdout
    run = json.loads(project.run("--output-format", "sarif", cwd=inside).stdout)["runs"][0]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "service/ops.py"
    assert run["tool"]["driver"]["rules"][0]["fullDescription"]["text"]


def test_a_named_entry_is_not_asked_of_nested_projects(project):
    project.write("net.py", BAD_MODEL)
    project.write("service/scriptlint.toml", "")
    assert project.run("--entry", "net:Net()").returncode == 1


def test_a_note_never_points_at_another_reader_of_a_dtype(project):
    project.write(
        "net.py",
        "import torch\nOTHER = torch.float16\nHALF = torch.float16\n"
        "@torch.jit.script\ndef narrow(x):\n    return x.to(HALF)\n",
    )
    shown = project.run("net.py").stdout
    assert "cannot read the global `HALF`" in shown
    assert "OTHER" not in shown
