"""Paths, files and modules found by path."""

import ast
import glob
import importlib.resources
import importlib.util
import io
import os
import pkgutil
import pydoc
import runpy
import string
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
FILES = HERE / "files"
folder = os.path.join(os.path.dirname(__file__), "files")

assert os.path.join("a", "b/", "c") == "a/b/c" and os.path.join("a", "/b", "") == "/b/"
assert os.path.split("/a") == ("/", "a") and os.path.split("a//b") == ("a", "b")
assert os.path.splitext("a.b/c.tar.gz") == ("a.b/c.tar", ".gz")
assert os.path.splitext("a.b/.c") == ("a.b/.c", "") and os.path.splitext("..") == ("..", "")
assert os.path.normpath("../a/./b/../c//") == "../a/c" and os.path.normpath("/../a") == "/a"
assert os.path.relpath("/a/b/c", "/a/d") == "../b/c" and os.path.relpath("/a", "/a") == "."
assert os.path.isdir(folder) and not os.path.isfile(folder) and os.path.exists(FILES / "run.json")
assert not os.path.exists(FILES / "absent.py") and not os.path.exists(FILES / "run.json" / "x")

path = Path("a/./b//c.tar.gz")
assert str(path) == "a/b/c.tar.gz" and f"{path.parent}" == "a/b" and path.parts[0] == "a"
assert (path.name, path.stem, path.suffix) == ("c.tar.gz", "c.tar", ".gz")
assert path.with_suffix(".json") == Path("a/b/c.tar.json") and path.parents[1] == Path("a")
assert "x" / path.relative_to("a") == Path("x/b/c.tar.gz") and path.match("b/*.gz")
assert isinstance(path, os.PathLike) and not isinstance(path, str) and Path().name == ""
assert (FILES / "conf" / "..").resolve() == FILES.resolve()

assert sorted(os.listdir(FILES / "presets")) == ["large.json", "small.json"]
assert [found.stem for found in sorted((FILES / "presets").glob("*.json"))] == ["large", "small"]
assert sorted(found.name for found in (FILES / "plugins").rglob("t*.py")) == ["two.py"]
assert len(glob.glob(folder + "/conf/**/*.yaml", recursive=True)) == 6
assert len(glob.glob(folder + "/conf/*/s*.yaml")) == 2 and len(glob.glob(folder + "/conf/*/")) == 3
assert sum(len(names) for _, _, names in os.walk(FILES / "conf")) == 6

with open(FILES / "part.yaml") as file:
    first = file.readline()
    others = list(file)
assert first == "depth: 2\n" and others == ["twice: !ref <depth> * 2\n"]
assert (FILES / "part.yaml").read_bytes().decode().splitlines()[0] == "depth: 2"
buffer = io.StringIO()
buffer.write("a\n")
buffer.write("b")
buffer.seek(0)
assert buffer.readlines() == ["a\n", "b"] and buffer.getvalue() == "a\nb"

settings = runpy.run_path(os.path.join(folder, "settings.py"))
assert settings["width"] == 16 and settings["rate"] == 0.2 and "depth" not in settings
names = {"depth": 1}
exec((FILES / "settings.py").read_text(), names)
exec("depth += width", names)
assert names["depth"] == 17
spec = importlib.util.spec_from_file_location("chosen", FILES / "settings.py")
chosen = importlib.util.module_from_spec(spec)
spec.loader.exec_module(chosen)
assert chosen.width == 16 and chosen.__name__ == "chosen"

with tempfile.TemporaryDirectory() as scratch:
    with open(os.path.join(scratch, "made.py"), "w") as file:
        file.write(string.Template("def $name(x):\n    return ${n} * x\n").substitute(name="f", n=3))
    made = runpy.run_path(scratch + "/made.py")
assert made["f"](2) == 6

sys.path.insert(0, folder)
sys.path.append(str(FILES / "recipes"))
import plugins
import tiny_recipe

sys.path.pop()
assert tiny_recipe.DEPTH == 3 and pydoc.locate("plugins.deep.two.SIZE") == 2
assert pydoc.locate("plugins.absent") is None and pydoc.locate("int") is int
assert [(m.name, m.ispkg) for m in pkgutil.iter_modules(plugins.__path__)] == [("deep", True), ("one", False)]
assert [m.name for m in pkgutil.walk_packages(plugins.__path__, "plugins.")][1] == "plugins.deep.two"
assert importlib.resources.files("plugins").joinpath("one.py").read_text() == "SIZE = 1\n"

assert sys.version_info >= (3, 6) and sys.version_info[0] == 3 and sys.version_info[:2] > (3, 5)
assert sys.version_info.minor >= 7 and not sys.version_info < (3,) and sys.version_info < (4, 0)
assert ast.literal_eval(" [(1, -2.5), {'a': None}]") == [(1, -2.5), {"a": None}]


def calling_file():
    return sys._getframe(1).f_code.co_filename


assert calling_file().endswith("files.py") and __import__("plugins.deep").NAME == "plugins"
assert __import__("plugins.deep", fromlist=["two"]).NAME == "deep"
