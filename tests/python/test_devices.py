"""What is said of a model that goes to a phone, or of a graph that goes to TVM."""

MODEL = """\
from typing import Dict, List, Optional

import torch
from torch import Tensor, nn


class Net(nn.Module):
    def forward(self, maps: Dict[str, List[str]], sizes: List[int], name: Optional[str] = None):
        return sizes, ["cat"]

    @torch.jit.export
    def scale(self, x: Tensor) -> float:
        return 2.0


model = torch.jit.script(Net().eval())
"""

TOP_K = """\
import tensorflow as tf
from tvm import relay

traced = tf.function(lambda x: tf.math.top_k(x, 2)).get_concrete_function(tf.TensorSpec([3]))
relay.frontend.from_tensorflow(traced.graph.as_graph_def())
"""


def test_saving_for_mobile_says_what_java_passes_and_gets(project):
    project.write("export.py", MODEL + "model._save_for_lite_interpreter('model.ptl')\n")
    assert project.run().stdout.splitlines()[:9] == [
        "Calling `Net` from Java (export.py:16:9)",
        "  module.forward(maps, sizes, name)",
        "    maps: IValue.dictStringKeyFrom(non-empty Map<String, "
        "IValue.listFrom(one or more of IValue.from(String))>)",
        "    sizes: IValue.listFrom(long[])",
        "    name: IValue.from(String) or IValue.optionalNull(), or left out",
        "    returns: toTuple()[toLongList(), toList()[toStr()]]",
        '  module.runMethod("scale", x)',
        "    x: IValue.from(Tensor)",
        "    returns: toDouble()",
    ]
    (entry,) = project.report()["entries"]
    assert entry["java"][1] == {
        "method": "scale",
        "arguments": [{"name": "x", "value": "IValue.from(Tensor)", "optional": False}],
        "result": "toDouble()",
    }


def test_a_method_that_freezing_drops_is_not_offered_to_java(project):
    def methods(preserved):
        frozen = f"torch.jit.freeze(model, {preserved})._save_for_lite_interpreter('model.ptl')\n"
        project.write("export.py", MODEL + frozen)
        return [each["method"] for each in project.report()["entries"][0]["java"]]

    assert methods([]) == ["forward"]
    assert methods(["scale"]) == ["forward", "scale"]


def test_a_model_that_stays_on_the_desktop_says_nothing_of_java(project):
    project.write("export.py", MODEL + "model.save('model.pt')\n")
    assert "Java" not in project.run().stdout
    assert "java" not in project.report()["entries"][0]


def test_an_older_tensorflow_may_not_write_the_refused_attribute(project, tmp_path):
    def severities(release):
        site = tmp_path / release
        (site / f"tensorflow-{release}.dist-info").mkdir(parents=True)
        report = project.report("--search-path", str(site))
        return [each["severity"] for each in report["diagnostics"]]

    project.write("convert.py", TOP_K)
    assert severities("2.15.1") == ["error"]
    assert severities("2.9.0") == ["warning"]
