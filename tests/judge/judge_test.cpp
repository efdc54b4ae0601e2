#include "analyzer/judge/judge.h"

#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "analyzer/judge/memory.h"
#include "analyzer/judge/text_search.h"
#include "analyzer/project/project.h"
#include "tests/judge/judged.h"

namespace scriptlint {
namespace {

using Catch::Contains;

TEST_CASE("every way into the compiler is an entry") {
  const auto [code, expected] = GENERATE(table<std::string, std::string>({
      {"torch.jit.script(Net())", "Net compiles"},
      {"m = Net(False).eval().to('cpu')\ntorch.jit.script(obj=m)", "Net fails"},
      {"from torch.jit import script as build\nbuild(Net())", "Net compiles"},
      {"import torch.jit as J\nconvert = J.script\nconvert(Net())", "Net compiles"},
      {"list(map(torch.jit.script, [Net(), Eager()]))", "Net compiles, Eager fails"},
      {"@torch.jit.script\ndef f(x): return x", "f compiles"},
      {"@torch.jit.script_if_tracing\ndef f(*x): return x", "f fails"},
      {"def maybe(f): return torch.jit.script(f)\n@maybe\ndef g(x): return x", "g compiles"},
      {"def main(): torch.jit.script(Net(False))", "Net fails"},
      {"class Tool:\n def run(self): torch.jit.script(Net())", "Net compiles"},
      {"def export(model: Net): torch.jit.script(model)", "Net compiles"},
      {"def main(jit=False):\n if not jit: return\n torch.jit.script(Net())", "Net compiles"},
      {"import click\n@click.command()\ndef main(): torch.jit.script(Net())", "Net compiles"},
      {"def main(path=None):\n open(path + '.pt')\n torch.jit.script(Net())", "Net compiles"},
      {"class S(torch.jit.ScriptModule):\n @torch.jit.script_method\n def forward(self, *x): pass",
       "S fails"},
      {"import lightning as L\nclass M(L.LightningModule):\n def forward(self, *x): "
       "pass\nM().to_torchscript()",
       "M fails"},
      {"import lightning as L\nclass M(L.LightningModule): "
       "pass\nM().to_torchscript(method='trace')",
       "M undetermined"},
      {"torch.jit.trace(Eager(), torch.ones(1))", "Eager compiles"},
      {"# torch.jit.script(Eager())\ndef script(x): pass\nscript(Eager())", ""},
  }));
  INFO(code);
  CHECK(Judged(with_main(code), {.scope = EntryScope::Scripted}).verdicts() == expected);
}

TEST_CASE("the state at the call is what counts") {
  CHECK(Judged(with_main(
                   "m = Net(False)\ntorch.jit.script(m)\nm.head = nn.ReLU()\ntorch.jit.script(m)"))
            .verdicts() == "Net fails, Net compiles");
}

TEST_CASE("a real caller goes before the defaults") {
  const Judged judged(
      {{"tools.py",
        "import torch, models\ndef build(head=True):\n return torch.jit.script(models.Net(head))"},
       {"train.py", "from tools import build\ndef main():\n build(head=False)"}});
  CHECK(judged.verdicts() == "Net fails");
}

TEST_CASE("another file's name for the compiler is followed") {
  CHECK(Judged({{"compat.py", "from torch.jit import script as compile_model"},
                {"main.py", "import compat, models\ncompat.compile_model(models.Eager())"}})
            .verdicts() == "Eager fails");
}

TEST_CASE("a subject that cannot be resolved is undetermined, and says why") {
  const Judged judged(with_main(GENERATE("import hub\nmodel = hub.load()\ntorch.jit.script(model)",
                                         "def export(model): torch.jit.script(model)",
                                         "model = Net(1, 2, 3)\ntorch.jit.script(model)")));
  CHECK(judged.verdicts() == "model undetermined");
  CHECK_THAT(judged.first().outcome.doubts.at(0).reason,
             Contains("is not known, since") || Contains("does not reach this call"));
}

TEST_CASE("the scopes choose the entries") {
  const Files files = with_main("torch.jit.script(Net())");
  const Judged automatic(files);
  CHECK(automatic.verdicts() == "Net compiles");
  CHECK(automatic.judgement.unchecked_modules == 1);
  CHECK(Judged(files, {.scope = EntryScope::Modules}).verdicts() == "Net compiles, Eager fails");

  const Judged without_calls({});
  CHECK(without_calls.judgement.fell_back_to_modules);
  CHECK(without_calls.verdicts() == "Net compiles, Eager fails");
  CHECK(Judged({}, {.scope = EntryScope::Scripted}).judgement.unchecked_modules == 2);
}

TEST_CASE("a single file gets the entries that reach it") {
  Files files = with_main("torch.jit.script(Eager())");
  files["other.py"] = "import torch\n@torch.jit.script\ndef f(x): return x";
  CHECK(Judged(files, {}, "/models.py").verdicts() == "Eager fails");
  CHECK(Judged(files, {}, "/other.py").verdicts() == "f compiles");
}

TEST_CASE("an entry can be named") {
  CHECK(Judged({}, {.named_entries = {"models:Net(head=False)"}}).verdicts() == "Net fails");
  CHECK(Judged({}, {.named_entries = {"models.py:Net"}}).verdicts() == "Net compiles");
  const std::string wrong = GENERATE("models", "models:Absent", "absent:Net", "models:Net(");
  CHECK(Judged({}, {.named_entries = {wrong}}).judgement.usage_errors.size() == 1);
}

TEST_CASE("a refusal that hangs on an unknown argument has a condition") {
  const auto judged_with = [](const std::string& parameters, const std::string& setup,
                              const std::string& result) {
    return Judged(
        {{"models.py", fmt::format("import torch\nfrom torch import nn\nclass M(nn.Module):\n"
                                   " def __init__(self, {}):\n  super().__init__()\n  {}\n"
                                   " def forward(self, x):\n  return {}\n",
                                   parameters, setup, result)}});
  };
  const auto condition = [](const Judged& judged) {
    CHECK(judged.verdicts() == "M undetermined");
    return judged.first().outcome.findings.at(0).condition;
  };
  CHECK(condition(judged_with("act", "if act: self.f = nn.ReLU()", "self.f(x)")) ==
        "when `act` is false");
  CHECK(condition(judged_with("n", "if n is not None: self.f = nn.ReLU()", "self.f(x)")) ==
        "when `n` is None");
  CHECK_THAT(condition(judged_with("p: int", "self.p = p", "nn.functional.dropout(x, self.p)")),
             Contains("assumed"));

  CHECK(judged_with("act", "if act: self.f = nn.ReLU()", "self.g(x)").verdicts() == "M fails");
  CHECK(judged_with("act", "if act: self.f = nn.ReLU()\n  else: raise ValueError", "self.f(x)")
            .verdicts() == "M compiles");
  CHECK(
      judged_with("n, **options", "self.f = nn.Conv2d(n, n, **options)", "self.f(x)").verdicts() ==
      "M compiles");

  const Judged looped =
      judged_with("n", "self.f = nn.Sequential(*[nn.Linear(n, n) for _ in range(n)])", "self.f(x)");
  CHECK(looped.verdicts() == "M compiles");
  CHECK(looped.first().assumptions.at(0) == "`n` is an int");
}

TEST_CASE("globals that hang on an unknown are made again for each answer") {
  // The constructor meets the test first, and the lazy import then relies on its answer.
  const Judged judged({{"flags.py", "import absent\nFAST = absent.probe()"},
                       {"kernels.py", R"(
from flags import FAST
if FAST:
    def run(x): return x
else:
    def run(*x): return x
)"},
                       {"models.py", R"(
from torch import nn
import flags, kernels
class M(nn.Module):
    def __init__(self):
        super().__init__()
        if flags.FAST:
            self.tag = 1
    def forward(self, x):
        return kernels.run(x)
)"}});
  CHECK(judged.verdicts() == "M undetermined");
  CHECK(judged.first().outcome.findings.at(0).condition == "when `flags.FAST` is false");
}

TEST_CASE("what an import took an unknown to equal holds on every run that shares the import") {
  const Judged judged({{"flags.py", R"(
import absent
MODE = str(absent.mode())
if MODE == "a":
    def run(x): return x
else:
    def run(x): return x + 1
)"},
                       {"models.py", R"(
from torch import nn
import flags
class M(nn.Module):
    def __init__(self, wide):
        super().__init__()
        self.run = flags.run
        self.f = nn.ReLU()
        if wide:
            self.g = nn.ReLU()
        if flags.MODE == "a":
            if flags.MODE == "b":
                del self.f
    def forward(self, x):
        return self.f(x)
)"}});
  CHECK(judged.verdicts() == "M compiles");
}

TEST_CASE("a file's modules share compiled code, but not what sets them apart") {
  const std::string shared = R"(
from torch import nn
def helper(x): return x
def broken(*x): return x
class Part(nn.Module):
    def __init__(self, scale=2):
        super().__init__()
        self.scale = scale
    def forward(self, x):
        return helper(x) * self.scale
)";
  const auto user = [](std::string_view name, std::string_view setup) {
    return fmt::format(
        "class {}(nn.Module):\n def __init__(self):\n  super().__init__()\n  {}\n"
        " def forward(self, x):\n  return self.part(x)\n",
        name, setup);
  };
  const auto judged = [&](std::string_view first, std::string_view second) {
    return Judged({{"models.py", shared + user("A", first) + user("B", second)}});
  };

  SECTION("an attribute's type") {
    CHECK(judged("self.part = Part()", "self.part = Part({1})").verdicts() ==
          "Part compiles, A compiles, B fails");
  }
  SECTION("a patch that comes between") {
    const auto patch = GENERATE("global helper; helper = broken", "Part.forward = broken");
    CHECK(judged("self.part = Part()", fmt::format("{}; self.part = Part()", patch)).verdicts() ==
          "Part compiles, A compiles, B fails");
  }
  SECTION("the place of a finding") {
    const std::string chain = "self.part = nn.Sequential(nn.LSTM(1, 1), nn.ReLU())";
    const Judged both = judged(chain, chain);
    REQUIRE(both.verdicts() == "Part compiles, A fails, B fails");
    const EntryResult& second = both.judgement.entries.at(2);
    CHECK(second.outcome.findings.at(0).span.begin > second.span.begin);
  }
  SECTION("a finding that both reach") {
    const std::string part = "self.part = broken";
    CHECK(judged(part, part).verdicts() == "Part compiles, A fails, B fails");
  }
}

TEST_CASE("after an edit, a new caller is found") {
  Overlay files = in_memory(
      {{"tools.py",
        "import torch, models\ndef build(head=True):\n return torch.jit.script(models.Net(head))"},
       {"train.py", ""}});
  Project project(files, {.paths = {"/project"}, .root = "/project"});
  judging::Memory memory;
  const auto verdict = [&] {
    return judge(project, {.torch_version = {2, 14}, .memory = &memory}).entries.at(0).verdict;
  };
  const auto edit = [&](const std::string& text) {
    files.set("/project/train.py", text);
    memory.forget("/project/train.py");
    project.forget("/project/train.py");
  };
  CHECK(verdict() == Verdict::Compiles);
  edit("from tools import build\nbuild(head=False)");
  CHECK(verdict() == Verdict::Fails);
  edit("");
  CHECK(verdict() == Verdict::Compiles);
}

TEST_CASE("what is done with the result implies the target") {
  const std::string scripted = "m = torch.jit.script(Net())\n";
  CHECK(Judged(with_main(scripted + "m.save('a')")).first().target == Target::Script);
  CHECK(Judged(with_main(scripted + "m.eval()._save_for_lite_interpreter('a')")).first().target ==
        Target::Lite);
  CHECK(Judged(with_main("torch.export.export(Net(), (torch.ones(1),))")).first().target ==
        Target::Export);
}

TEST_CASE("an endless constructor and cycles of imports cost one entry") {
  const Judged judged({{"a.py", "from b import B\nclass A(B):\n def forward(self): pass"},
                       {"b.py", "from a import A\nclass B(A):\n def forward(self): pass"},
                       {"endless.py",
                        "from torch import nn\nclass E(nn.Module):\n def __init__(self):\n"
                        "  while True: pass\n def forward(self): pass"}});
  CHECK(judged.verdicts() ==
        "A undetermined, B undetermined, E undetermined, Net compiles, Eager fails");
}

TEST_CASE("a search of the text passes over comments and strings") {
  CHECK(judging::mentions("x = 'a\\'' + script", "script"));
  CHECK_FALSE(judging::mentions("# script\n'''\n' script\n''' + \"script\" + scripted", "script"));
  CHECK_FALSE(judging::may_call_compiler("@torch.jit.export\ndef description(): pass"));
}

}  // namespace
}  // namespace scriptlint
