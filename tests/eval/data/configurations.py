"""yacs, HyperPyYAML, OmegaConf and Hydra."""

import collections.abc
import copy
import dataclasses
from pathlib import Path
from typing import List, Optional

import hydra
from hydra.core.config_store import ConfigStore
from hydra.utils import instantiate
from hyperpyyaml import load_hyperpyyaml
from omegaconf import MISSING, DictConfig, ListConfig, OmegaConf, open_dict
from yacs.config import CfgNode

FILES = Path(__file__).parent / "files"


def raises(kind, work):
    try:
        work()
    except kind:
        return True
    return False


node = CfgNode({"HEAD": {"KIND": "flexible", "SIZES": [0], "RATE": 0.5, "WIDTH": 4}})
defaults = node.clone()
node.merge_from_file(str(FILES / "deploy.yaml"))
node.merge_from_list(["HEAD.WIDTH", "8"])
node.freeze()
assert node.HEAD == {"KIND": "linear", "SIZES": [1, 2], "RATE": 0.01, "WIDTH": 8}
assert defaults.HEAD.KIND == "flexible" and not hasattr(node, "TAIL")
assert raises(AttributeError, lambda: setattr(node.HEAD, "WIDTH", 1))
assert raises(ValueError, lambda: defaults.merge_from_list(["HEAD.RATE", 1]))
assert raises(KeyError, lambda: defaults.merge_from_other_cfg(CfgNode({"TAIL": 1})))

hyper = load_hyperpyyaml(
    f"""
width: 4
scalars: [1e-3, yes, 010]
kernel: (3, 5)
half: !ref <width> // 2
folder: !ref out/<width>
made: !new:types.SimpleNamespace
    size: !ref <half>
again: !ref <made>
copied: !copy <made>
size: !ref <made.size>
later: !name:max [9]
now: !apply:max [1, !ref <width>]
part: !include:{FILES / "part.yaml"}
    depth: !ref <width>
inner: !ref <part[twice]>
__hidden: 1
""",
    {"width": 6},
)
assert hyper["scalars"] == [0.001, "yes", 10] and hyper["kernel"] == (3, 5) and "__hidden" not in hyper
assert hyper["half"] == hyper["size"] == 3 and hyper["folder"] == "out/6"
assert hyper["again"] is hyper["made"] and hyper["copied"] is not hyper["made"]
assert hyper["later"](1) == 9 and hyper["now"] == 6 and hyper["inner"] == 12

cfg = OmegaConf.create(
    """
width: 4
rate: 1e-3
todo: ???
key: width
net:
  sizes: [1, "${width}", "${..name}"]
  name: net${..width}
  picked: ${${key}}
  first: ${net.sizes[0]}
  other: ${oc.select:absent,7}
  sum: ${add:${width}, 2}
alias: ${net}
"""
)
OmegaConf.register_new_resolver("add", lambda a, b: a + b, replace=True)
assert cfg.rate == 0.001 and cfg.net.sizes == [1, 4, "net4"] and cfg["alias"].picked == 4
assert (cfg.net.first, cfg.net.other, cfg.net.sum) == (1, 7, 6)
assert isinstance(cfg.net.sizes, ListConfig) and not isinstance(cfg.net.sizes, list)
assert isinstance(cfg, collections.abc.Mapping) and not isinstance(cfg, dict)
assert "todo" not in cfg and cfg.get("absent", 1) == 1 and not hasattr(cfg, "absent")
merged = OmegaConf.merge(cfg, {"net": {"first": 0}}, OmegaConf.from_dotlist(["width=5", "a.b=[1]"]))
assert merged.net.name == "net5" and cfg.net.name == "net4" and merged.a.b == [1] and merged.net.first == 0
assert OmegaConf.to_container(merged.net.sizes, resolve=True) == [1, 5, "net5"]
assert dict(**copy.deepcopy(cfg).net)["picked"] == 4 and [*cfg.net.sizes[:2]] == [1, 4]
assert OmegaConf.create("name") == {"name": None}
OmegaConf.set_struct(merged, True)
assert raises(AttributeError, lambda: setattr(merged.net, "new", 1))
with open_dict(merged):
    merged.net.new = 1
assert OmegaConf.select(merged, "net.new") == 1 and OmegaConf.load(FILES / "net.yaml").net.act == "relu"


@dataclasses.dataclass
class Head:
    rate: float = 0.5
    limit: Optional[float] = None
    scales: List[float] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Model:
    head: Head = dataclasses.field(default_factory=Head)
    width: int = MISSING


schema = OmegaConf.merge(OmegaConf.structured(Model), {"width": "3", "head": {"rate": 0, "limit": 1, "scales": [2]}})
assert [type(each) for each in (schema.head.rate, schema.head.limit, schema.head.scales[0])] == [float] * 3
assert OmegaConf.to_object(schema) == Model(Head(0.0, 1.0, [2.0]), 3)

ConfigStore.instance().store(name="typed", node=Head)
with hydra.initialize_config_dir(str(FILES / "conf"), version_base=None):
    plain = hydra.compose("config")
    large = hydra.compose("config", ["model=large", "width=1e3", "+new=[a,1]", "~training.optim.lr"])
    typed = hydra.compose("typed", ["rate=1"])
    wide = hydra.compose("config", ["+experiment=wide"])
assert OmegaConf.to_container(plain.model, resolve=True) == {"act": "relu", "rate": 0.1, "width": 4, "depth": 2}
assert large.model.act == "gelu" and large.width == 1000.0 and large.new == ["a", 1] and large.training.optim == {}
assert type(typed.rate) is float
assert (wide.model.width, wide.width, wide.training.optim.lr) == (64, 5, 0.1)

space = {"_target_": "types.SimpleNamespace"}
made = instantiate({**space, "inner": {**space, "n": 1}, "sizes": [1], "table": {"a": 1}}, extra=2)
assert made.inner.n == 1 and made.extra == 2
assert isinstance(made.sizes, ListConfig) and isinstance(made.table, DictConfig)
assert type(instantiate({**space, "sizes": [1], "_convert_": "all"}).sizes) is list
assert isinstance(instantiate({**space, "inner": space, "_recursive_": False}).inner, DictConfig)
assert instantiate({"_target_": "builtins.max", "_args_": [7], "_partial_": True})(3) == 7
