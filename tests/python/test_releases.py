"""Which release of torch a run judges for, and how it says so."""

import pytest
from conftest import PLATFORM, native, path_variable

SITE, PYTHON = "lib/python3.11/site-packages", "bin/python3"
if PLATFORM == "windows":
    SITE, PYTHON = "Lib/site-packages", "Scripts/python3.exe"


def environment(folder, torch=None):
    site = folder / SITE
    site.mkdir(parents=True)
    (folder / PYTHON).parent.mkdir()
    (folder / PYTHON).touch()
    if torch:
        (site / f"torch-{torch}.dist-info").mkdir()
        (site / f"torch-{torch}.dist-info/METADATA").write_text(f"Version: {torch}\n")
    return folder


def on_path(*environments):
    return path_variable(*((each / PYTHON).parent for each in environments))


def source(project, *arguments, **variables):
    (found,) = project.report(*arguments, env=variables)["summary"]["torch_sources"]
    return found["version"], found["kind"]


def test_the_hooks_own_environment_hides_no_other(project, tmp_path):
    hook, shell = environment(tmp_path / "hook"), environment(tmp_path / "shell", "2.5.1")
    variables = {"PRE_COMMIT": "1", "VIRTUAL_ENV": native(hook), **on_path(hook, shell)}
    assert source(project, **variables) == ("2.5", "installed")
    environment(project.root / ".venv", "2.1.2")
    assert source(project, **variables) == ("2.1", "installed")


def test_the_python_on_path_goes_before_a_pin(project, tmp_path):
    project.write("requirements.txt", "torch==1.13.1\n")
    path = on_path(environment(tmp_path / "opt", "2.1.2"))
    assert source(project, **path) == ("2.1", "installed")
    assert source(project, "--python", "python3", **path) == ("2.1", "installed")
    assert source(project, "--isolated", **path)[1] == "newest"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "torchvision==0.16\nTorch[x] == 2.1.2+cpu ; os_name == 'posix'\n"),
        ("requirements.txt", "torch==2.1.2 \\\r\n  --hash=sha256:0\r\n".encode("utf-16")),
        ("requirements/base.txt", "torch~=2.1.0  # for the phones\n"),
        ("pyproject.toml", "[project]\ndependencies = ['torch==2.1.*']\n"),
        ("pyproject.toml", "[dependency-groups]\ntrain = ['torch (==2.1.2)']\n"),
        ("pyproject.toml", "[tool.poetry.dependencies]\ntorch = {version = '2.1.2'}\n"),
        ("uv.lock", "[[package]]\nname = 'torch'\nversion = '2.1.2'\n"),
        ("pylock.toml", "[[packages]]\nname = 'torch'\nversion = '2.1.2'\n"),
        ("Pipfile.lock", '{"default": {"torch": {"version": "==2.1.2"}}}'),
    ],
)
def test_an_exact_pin_gives_the_release(project, name, text):
    project.add_fixable()
    project.write(name, text)
    assert f"torch 2.1 is pinned in {name}." in project.run().stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "torch>=2.1\n"),
        ("requirements.txt", "torch~=2.1\n"),
        ("requirements.txt", "# torch==2.1.2\ntorch-scatter==2.1.2\n"),
        ("requirements.txt", "torch==2.1.2; os_name == 'nt'\ntorch==2.5.1; os_name != 'nt'\n"),
        ("uv.lock", "torch = ["),
    ],
)
def test_anything_looser_does_not(project, name, text):
    project.write(name, text)
    assert source(project)[1] == "newest"
