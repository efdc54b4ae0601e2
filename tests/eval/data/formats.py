"""JSON, TOML, INI and PyYAML."""

import collections
import configparser
import json
import re
import tomllib
import types
from pathlib import Path

import yaml

FILES = Path(__file__).parent / "files"


def typed(values):
    return [(type(value), value) for value in values]


def raises(kind, work):
    try:
        work()
    except kind:
        return True
    return False


run = json.loads((FILES / "run.json").read_text(encoding="utf-8"))
assert run["name"] == "café" and run["big"] == -1250.0
assert typed(run["model"].values()) == typed([4, 0, 1e-5, [3, 5], True, None])
assert json.loads('{"a": {"b": 1}}', object_hook=lambda d: types.SimpleNamespace(**d)).a.b == 1
assert json.loads(json.dumps(run["model"])) == run["model"]
assert json.loads('{"a": 1, "a": "\\u00e9\\n"}') == {"a": "é\n"}
assert raises(json.JSONDecodeError, lambda: json.loads("{a}")) and raises(ValueError, lambda: json.loads(""))

with open(FILES / "run.toml", "rb") as file:
    table = tomllib.load(file)
assert list(table) == ["title", "model"] and list(table["model"]) == ["width", "rate", "layers", "bias"]
assert typed(table["model"].values()) == typed([16, 0.0, [{"kind": "conv"}, {"kind": "relu"}], False])

ini = configparser.ConfigParser()
ini.read(FILES / "run.ini")
assert ini.sections() == ["model"] and ini["model"]["width"] == "8" and ini.getint("model", "WIDTH") == 8
assert ini["model"].getfloat("rate") == 0.5 and ini.getboolean("model", "bias") is True
assert ini.get("model", "weights") == "/data/w.pt" and ini["model"]["layers"] == "conv\nrelu"
assert ini.get("model", "depth", fallback=3) == 3 and "depth" not in ini["model"]
assert raises(configparser.NoSectionError, lambda: ini.get("other", "depth"))

assert typed(yaml.safe_load("[1e-3, 1.0e-3, 1.0e3, 1., .5, -.5, 1_0.0, 1:30.5, -.inf]")) == typed(
    ["1e-3", 0.001, "1.0e3", 1.0, 0.5, "-.5", 10.0, 90.5, float("-inf")]
)
assert typed(yaml.safe_load("[0, -7, +7, 010, 09, 0x1F, 0b11, 0o7, 1_000, 1:30, '1']")) == typed(
    [0, -7, 7, 8, "09", 31, 3, "0o7", 1000, 90, "1"]
)
assert typed(yaml.safe_load("[yes, No, ON, y, tRue, ~, null, None, '', !!str 1, !!float 1e-3]")) == typed(
    [True, False, True, "y", "tRue", None, None, "None", "", "1", 0.001]
)
assert yaml.safe_load("") is None and yaml.safe_load("a:\nb: |\n  x\n") == {"a": None, "b": "x\n"}
with open(FILES / "net.yaml", encoding="utf-8") as file:
    net = yaml.load(file, Loader=yaml.FullLoader)
assert list(net["net"].items()) == [("width", 8), ("act", "relu")] and net["same"] is net["base"]
assert yaml.safe_load("<<: [{a: 1}, {a: 2, b: 2}]\n'<<': 3") == {"a": 1, "b": 2, "<<": 3}
assert list(yaml.safe_load_all("1\n---\n2")) == [1, 2]
assert yaml.full_load("a: !!python/tuple [1, 2]") == {"a": (1, 2)}
assert raises(yaml.constructor.ConstructorError, lambda: yaml.safe_load("!!python/tuple [1]"))
assert yaml.unsafe_load("!!python/object/apply:max [1, 2]") == 2


class Own(yaml.SafeLoader):
    pass


Own.add_constructor("!join", lambda loader, node: "".join(map(str, loader.construct_sequence(node))))
Own.add_multi_constructor("!times:", lambda loader, n, node: int(n) * loader.construct_scalar(node))
Own.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(
        """^(?:
        [-+]?(?:[0-9][0-9_]*)\\.[0-9_]*(?:[eE][-+]?[0-9]+)?  # with a dot
        |[-+]?(?:[0-9][0-9_]*)(?:[eE][-+]?[0-9]+))$""",
        re.X,
    ),
    list("-+0123456789."),
)
assert yaml.load("[!join [a, 1], !times:2 ab, 1e-3, '1e-3']", Own) == ["a1", "abab", 0.001, "1e-3"]
assert yaml.safe_load("1e-3") == "1e-3" and yaml.load("a: [1]", yaml.BaseLoader) == {"a": ["1"]}
yaml.add_constructor(
    yaml.resolver.BaseResolver.DEFAULT_MAPPING_TAG,
    lambda loader, node: collections.OrderedDict(loader.construct_pairs(node)),
    Own,
)
assert type(yaml.load("a: 1", Own)) is collections.OrderedDict
