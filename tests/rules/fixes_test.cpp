#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "analyzer/source/path.h"
#include "tests/rules/program.h"

namespace scriptlint::tests {
namespace {

const std::vector<std::string> all_fixes{"--unsafe-fixes"};

std::string fixture_file(const std::string& name) {
  return disk().read(paths::absolute("fixtures/fixes/" + name)).value;
}

/// As in tools/check_fixes.py.
uint32_t checksum(std::string_view bytes) {
  uint32_t value = 2166136261U;
  for (const unsigned char byte : bytes) value = (value ^ byte) * 16777619U;
  return value;
}

void check_fixture(const std::string& name, bool is_safe, const nlohmann::json& recorded) {
  const std::string before = fixture_file(name + "/before.py");
  const std::string after = fixture_file(name + "/after.py");
  REQUIRE(before != after);
  std::vector<std::string> options = options_after("# options:", before);
  CHECK(Program(before, options).fixed() == (is_safe ? after : before));
  options.emplace_back("--unsafe-fixes");
  CHECK(Program(before, options).fixed() == after);

  Program result(after, options);
  const Report& report = result.check();
  INFO(listing(report));
  CHECK(report.diagnostics.empty());
  CHECK(report.entries.size() == 1);
  CHECK(report.count(Verdict::Compiles) == 1);

  INFO("python -m tools.check_fixes --write records what torch makes of it");
  REQUIRE(recorded.contains(name));
  CHECK(recorded[name]["checksum"] == checksum(before + after));
  for (const char* claim : {"after_works", "same_eager", "same_scripted"}) {
    CHECK(recorded[name][claim] == true);
  }
}

TEST_CASE("fixing before.py gives after.py, which is proved") {
  static const auto recorded = nlohmann::json::parse(fixture_file("recorded.json"));
  for (const std::string safety : {"safe", "unsafe"}) {
    const auto fixtures = disk().list(paths::absolute("fixtures/fixes/" + safety)).value;
    REQUIRE(!fixtures.empty());
    for (const FolderEntry& fixture : fixtures) {
      const std::string name = safety + '/' + fixture.name;
      DYNAMIC_SECTION(name) { check_fixture(name, safety == "safe", recorded); }
    }
  }
}

/// A module with two layers in `self.layers`, whose `forward(self, x, n: int)` has this body.
std::string module_with(const std::string& body) {
  return R"(import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, flag=False):
        super().__init__()
        self.layers = nn.ModuleList([nn.ReLU(), nn.Tanh()])
        self.flag = flag

    def forward(self, x, n: int):)" +
         body + "\n\n\ntorch.jit.script(Net())\n";
}

TEST_CASE("no fix is offered where it could change the result or lose text") {
  const std::string body = GENERATE(
      // An assertion would make every run raise.
      R"(
        return self.missing(x))",
      // An assertion would raise on runs that never read it.
      R"(
        if n > 0:
            x = self.missing(x) if n > 5 else x
        return x)",
      // It takes no list of sizes.
      R"(
        return x.transpose(*x.shape[:2]))",
      // The comment would be lost.
      R"(
        return x.view(n,  # the batch
                      *x.shape[1:]))",
      // `new` takes a list as data.
      R"(
        return x.new([1, 2]))",
      // A list never equals a tuple in Python.
      R"(
        return tuple(x.shape) == (1, 2))");
  const std::string text = module_with(body);
  Program program(text, all_fixes);
  CAPTURE(body);
  CHECK(program.check().count(Severity::Error) > 0);
  CHECK(program.fixed() == text);
}

TEST_CASE("a loop is not made one over the modules where that would change its passes") {
  const std::string body = GENERATE("x = x + 1\n            if i < 2: x = self.layers[i](x)",
                                    "x = self.layers[i](x)\n            if x.sum() > 0: break",
                                    "x = self.layers[i](x); n = n - 1");
  const std::string text =
      module_with("\n        for i in range(n):\n            " + body + "\n        return x");
  CHECK_THAT(Program(text, all_fixes).fixed(),
             Catch::Contains("for i in range(n):") && Catch::Contains("self._call_layers(i, x)"));
}

TEST_CASE("--fix leaves alone what it cannot show to be safe") {
  const auto cases = disk().list(paths::absolute("fixtures/fixes/unproved")).value;
  REQUIRE(!cases.empty());
  for (const FolderEntry& each : cases) {
    CAPTURE(each.name);
    const std::string text = fixture_file("unproved/" + each.name);
    Program program(text);
    CHECK(!program.check().diagnostics.empty());
    CHECK(program.fixed() == text);
  }
}

TEST_CASE("callers and assignments in other files count") {
  const std::string scale =
      "import torch\n@torch.jit.script\ndef scale(x, gain=2):\n    return x * gain\n";
  const auto fixed_beside = [&](const std::string& use) {
    Program program(scale);
    program.add_file("train.py", "import functools, main\nfrom main import scale\n" + use);
    return program.fixed();
  };
  CHECK(fixed_beside("def f(x): return scale(x, x.size(0) + 1)") != scale);
  const std::string use = GENERATE(
      "def f(x): return scale(x, 2.5)", "def f(x): return main.scale(x, gain=x.std())",
      "def f(x, options): return scale(x, **options)", "half = functools.partial(scale, gain=0.5)",
      "other = scale\ndef f(x, gain=0.5): return other(x, gain)");
  CAPTURE(use);
  CHECK(fixed_beside(use) == scale);
}

TEST_CASE("a module's callers are found through its instances") {
  const std::string use =
      GENERATE("Net()(x, 0.5)", "net = torch.jit.script(Net().eval())\nnet(x, 0.5)",
               "def build(): return Net()\nfor net in [build()]: net(x, gain=0.5)");
  const std::string text = R"(import torch
class Net(torch.nn.Module):
    def forward(self, x, gain=2):
        return x * gain
torch.jit.script(Net())
x = torch.ones(1)
)" + use + "\n";
  CAPTURE(use);
  CHECK(Program(text).fixed() == text);
  CHECK_THAT(Program(text, all_fixes).fixed(), Catch::Contains("gain: float = 2"));
}

TEST_CASE("a fix that adds an error is taken back, and the others stay") {
  const std::string text = fixture_file("unproved/none-default-wakes-dead-branch.py");
  const std::string other = "\n\n@torch.jit.script\ndef count(x):\n    return x.";
  CHECK(Program(text + other + "nelement()\n").fixed() == text + other + "numel()\n");
}

TEST_CASE("a fix is taken back for an entry in another file") {
  std::string text = fixture_file("unproved/none-default-wakes-dead-branch.py");
  text.erase(text.find("def export():"));
  const std::string other = "@torch.jit.script\ndef count(x):\n    return x.";
  Program program(text + other + "nelement()\n");
  program.add_file("export.py", "from main import *\ntorch.jit.script(MaskedMean())\n");
  CHECK(program.fixed() == text + other + "numel()\n");
}

TEST_CASE("an import that another file takes from this one is kept") {
  Program program(fixture_file("safe/drop-variable/before.py"));
  program.add_file("train.py", "from main import *\nVariable(1)\n");
  CHECK_THAT(program.fixed(), Catch::Contains("import Variable") && Catch::Contains(".detach()"));
}

TEST_CASE("Python keeps a gradient of the user's own, and the code says where else it is lost") {
  std::string text = fixture_file("unsafe/true-derivative/before.py");
  text.replace(text.find("return gradient"), 15, "return -gradient");
  CHECK(Program(text).fixed() == text);
  CHECK_THAT(Program(text, all_fixes).fixed(),
             Catch::Contains("is_scripting() else Swish.apply(x)") &&
                 Catch::Contains("# Scripted for inference only"));
}

TEST_CASE("no port is offered where the code around it needs what it would change") {
  struct Case {
    const char* fixture;
    std::string from;
    const char* to;
    const char* kept;
  };
  const Case each = GENERATE(values<Case>({
      // The result depends on `ctx`.
      {"forward-for-inference", "clamp(min=bound)", "clamp(min=ctx.bound)", "y = LowerBound.apply"},
      {"forward-for-inference", "inputs.clamp(min=bound)", "_C.clamp(inputs)",
       "y = LowerBound.apply"},
      // The gradient is no multiple of the result's.
      {"scaled-gradient", "neg() * gain", "neg() * gradient", "only: `Reverse.backward`"},
      {"scaled-gradient", "gain, None", "gain, gradient.sum()", "only: `Reverse.backward`"},
      {"distributions", "return coin.sample() +", "return coin.variance +", "coin = Bernoulli("},
      {"dropout-as-argument", "nn.Dropout(0.5)", "nn.Dropout2d(0.5)", "= dropout(weights)"},
      {"members-by-name", "\nresult =", "\nprint(Net().norm)\nresult =", "@property"},
      {"members-by-name", "()).device", "()).grad.device", "next(self.parameters())"},
      {"sizes-as-tuples-and-tensors", "None, stride)", "None, stride * 2)", "= 1):"},
      {"variadic-as-list", "\nresult =", "\nNet().blank(1, 2)\nresult =", "*sizes"},
      // The loop would overwrite `i`.
      {"expressions-to-statements", "dim for dim in range(x.dim()) if dim",
       "i for i in range(x.dim()) if i", "dims = [i for"},
  }));
  std::string text = fixture_file(std::string("unsafe/") + each.fixture + "/before.py");
  text.replace(text.find(each.from), each.from.size(), each.to);
  CAPTURE(each.fixture, each.to);
  CHECK_THAT(Program(text, all_fixes).fixed(), Catch::Contains(each.kept));
}

TEST_CASE("declarations are made together, however many") {
  std::string init;
  std::string forward;
  for (int index = 0; index < 150; ++index) {
    init += "        self.last" + std::to_string(index) + " = None\n";
    forward += "        self.last" + std::to_string(index) + " = x\n";
  }
  Program program(
      "import torch\nclass Net(torch.nn.Module):\n    def __init__(self):\n"
      "        super().__init__()\n" +
      init + "    def forward(self, x):\n" + forward + "torch.jit.script(Net())\n");
  program.fixed();
  CHECK(program.check().count(Verdict::Compiles) == 1);
}

TEST_CASE("a flag that is assigned outside __init__ is not made Final") {
  const std::string text = module_with(R"(
        if self.flag:
            x = self.missing(x)
        return x

    def enable(self):
        self.flag = True)");
  CHECK(Program(text).fixed() == text);
}

/// A module whose `__init__(self, flag=True)` and `forward(self, x)` end in these lines.
std::string module_with(const std::string& init, const std::string& forward) {
  return R"(import torch
from collections import OrderedDict
from typing import Optional
from torch import nn


class Net(nn.Module):
    gain: Optional[float]

    def __init__(self, flag=True):
        super().__init__()
        )" +
         init + "\n\n    def forward(self, x):\n        " + forward +
         "\n\n\ntorch.jit.script(Net())\n";
}

TEST_CASE("a local copy is safe only if every instance has the attribute") {
  const std::string forward = "if x.dim() > 1 and self.gain is not None: return x * self.gain";
  const std::string sometimes = module_with("if flag: self.gain = 2.0", forward);
  CHECK(Program(sometimes).fixed() == sometimes);
  CHECK(Program(sometimes, all_fixes).fixed() != sometimes);
  const std::string always = module_with("self.gain = 2.0", forward);
  CHECK(Program(always).fixed() != always);
}

TEST_CASE("only a flat list of modules is made a ModuleList") {
  const std::string init = GENERATE("self.layers = {name: nn.ReLU() for name in 'ab'}",
                                    "layers = OrderedDict(a=nn.ReLU()); self.layers = layers",
                                    "self.layers = [[nn.ReLU()], [nn.Tanh()]]",
                                    "self.layers = [[nn.ReLU()] for _ in range(2)]");
  const std::string text = module_with(init, "return x * len(self.layers)");
  Program program(text, all_fixes);
  CAPTURE(init);
  CHECK(program.check().count(Severity::Error) > 0);
  CHECK(program.fixed() == text);
}

TEST_CASE("NumPy is kept where its own kind of number is needed") {
  const std::string value =
      GENERATE("np.ceil(x.dim()).astype('int')", "(2 * np.log(x.dim())).item()");
  const std::string text = "import numpy as np\n" + module_with("pass", "return x * " + value);
  Program program(text, all_fixes);
  CHECK(program.check().count(Severity::Error) > 0);
  CHECK(program.fixed() == text);
}

TEST_CASE("an import goes after what must come first, and never takes a name that is in use") {
  const std::string function = R"(
@torch.jit.script
def f(x):
    sizes = []
    sizes.append(x.dim())
)";
  const auto imports_after_fixing = [&](const std::string& imports) {
    const std::string fixed = Program(imports + function).fixed();
    return fixed.substr(0, fixed.find("\n@"));
  };
  CHECK(imports_after_fixing("#!/usr/bin/env python\n# coding: utf-8\nimport torch\n") ==
        "#!/usr/bin/env python\n# coding: utf-8\nfrom typing import List\n\nimport torch\n");
  CHECK(imports_after_fixing("'''Doc.'''\nfrom __future__ import division\n\nimport torch\n") ==
        "'''Doc.'''\nfrom __future__ import division\n\nfrom typing import List\n\nimport torch\n");
  CHECK(imports_after_fixing("from typing import Dict, Tuple  # noqa\nimport torch\n") ==
        "from typing import Dict, List, Tuple  # noqa\nimport torch\n");
  CHECK(imports_after_fixing("from typing import *\nimport torch\n") ==
        "from typing import *\nimport torch\n");
  CHECK(imports_after_fixing("import torch\nList = [1]\n") == "import torch\nList = [1]\n");
}

TEST_CASE("added lines are indented as the file is") {
  const auto with_tabs = [](std::string text) {
    for (size_t at = 0; (at = text.find("    ")) != std::string::npos;) text.replace(at, 4, "\t");
    return text;
  };
  for (const std::string name : {"unsafe/loop-over-modules", "unsafe/else-raises",
                                 "safe/final-flag", "unsafe/forward-for-inference"}) {
    CHECK(Program(with_tabs(fixture_file(name + "/before.py")), all_fixes).fixed() ==
          with_tabs(fixture_file(name + "/after.py")));
  }
}

}  // namespace
}  // namespace scriptlint::tests
