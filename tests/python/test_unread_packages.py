"""Parts of installed packages whose source is never run."""

EXPORT = """\
import torch
{imports}

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.value = {value}

    def forward(self, x):
        return x * self.value

torch.jit.script(Net())
"""


def verdict(project, site, imports, value):
    project.write("export.py", EXPORT.format(imports=imports, value=value))
    return project.report("--search-path", str(site))["entries"][0]


def install(site, files):
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    return site


def test_of_scipy_only_the_constants_are_read(project, tmp_path):
    files = {"__init__.py": "", "constants.py": "c = 3e8\n", "signal.py": "gain = 2.0\n"}
    site = install(tmp_path / "site" / "scipy", files).parent
    imports = "from scipy import constants, signal"
    assert verdict(project, site, imports, "constants.c")["verdict"] == "compiles"
    assert verdict(project, site, imports, "signal.gain")["verdict"] == "undetermined"


def test_protobuf_is_not_read(project, tmp_path):
    site = install(tmp_path / "site", {"google/protobuf/__init__.py": "scale = 2.0\n"})
    entry = verdict(project, site, "from google.protobuf import scale", "scale")
    assert entry["verdict"] == "undetermined"


def test_a_download_from_the_hub_is_unknown(project, tmp_path):
    files = {"huggingface_hub/__init__.py": "def hf_hub_download(*names):\n    return 2.0\n"}
    site = install(tmp_path / "site", files)
    entry = verdict(project, site, "import huggingface_hub", "huggingface_hub.hf_hub_download('a')")
    assert entry["verdict"] == "undetermined"
    assert "network" in entry["reasons"][0]["message"]
