"""MMEngine's configurations, Gymnasium's spaces, versions and progress bars."""

from pathlib import Path

import numpy as np
from gymnasium.spaces.box import Box
from gymnasium.spaces.space import Space
from mmengine.config import Config, ConfigDict
from packaging import version
from packaging.requirements import Requirement
from tqdm import tqdm, trange

cfg = Config.fromfile(Path(__file__).parent / "files/mm/net.py")
cfg.merge_from_dict({"model.blocks.0.k": 5})
assert cfg.model.head == {"type": "Linear", "size": 3, "width": 4} and cfg.model.neck == {"b": 2}
assert cfg["model"].blocks[0].k == 5 and cfg.get("absent") is None and "width" in cfg
assert isinstance(cfg.model, ConfigDict) and type(cfg.model.to_dict()["head"]) is dict

assert version.parse("1.10.0") > version.parse("1.9") and version.parse("2.0") == version.Version("2.0.0")
assert version.parse("2.1.0.dev1") < version.parse("2.1.0rc1") < version.parse("2.1.0") < version.parse("2.1.0+cpu")
assert version.parse("2.5.1+cu121").base_version == "2.5.1" and version.parse("2.5").minor == 5
assert [2 * n for n in tqdm([1, 2], desc="layers")] == [2, 4] and list(trange(2)) == [0, 1]

assert Box(-1, 1.0, [3, 2]).shape == (3, 2) and Box(0, 1).shape == (1,) and isinstance(Box(0, 1), Space)
assert Box(np.zeros(4, np.float32), 1.0).high.shape == (4,) and Space().shape is None

assert Requirement("torch_sparse").name == "torch_sparse" and "0.1" in Requirement("a").specifier
assert "2.1.0+cpu" in Requirement("torch >= 2.1, <2.10").specifier and "2.10" not in Requirement("torch<2.10").specifier
assert not Requirement("a!=1.0").specifier.contains(version.Version("1")) and not Requirement("a").extras
