// What a verdict may rest on, and how the code that calls a compiler is found.

#include <set>

#include "analyzer/eval/explore/explorer.h"
#include "analyzer/eval/imports/outline.h"
#include "tests/judge/judged.h"

namespace scriptlint {
namespace {

using Rows = std::initializer_list<std::pair<std::string, std::string>>;

void check_verdicts(Rows rows, const std::string& path = "main.py", const Files& others = {}) {
  for (const auto& [code, expected] : rows) {
    INFO(code);
    Files files = others;
    files[path] = "import torch\nfrom models import *\n" + code;
    CHECK(Judged(files, {.scope = EntryScope::Scripted}).verdicts() == expected);
  }
}

TEST_CASE("a refusal that is expected or caught is no entry") {
  check_verdicts({
      {"try: torch.jit.script(Net(False))\nexcept RuntimeError: pass", ""},
      {"try: torch.jit.script(Net(False))\nexcept KeyError: pass", "Net fails"},
      {"try: torch.jit.script(Net())\nexcept Exception: pass", "Net compiles"},
      {"try: torch.jit.script(Net(False))\nexcept Exception: torch.jit.script(Eager())",
       "Eager fails"},
  });
  check_verdicts(
      {
          {"import pytest\ndef test_it():\n with pytest.raises(RuntimeError): "
           "torch.jit.script(Net(False))",
           ""},
          {"import pytest\n@pytest.mark.xfail\ndef test_it(): torch.jit.script(Eager())", ""},
          {"import unittest\nclass T(unittest.TestCase):\n def test_it(self):\n  with "
           "self.assertRaises(Exception): torch.jit.script(Eager())",
           ""},
      },
      "test_net.py");
}

TEST_CASE("a test runs as its runner would run it") {
  check_verdicts(
      {
          {"import pytest\n@pytest.fixture\ndef net(): return Net(False)\ndef test_it(net): "
           "torch.jit.script(net)",
           "Net fails"},
          {"import pytest\n@pytest.mark.parametrize('head', [True, False])\ndef test_it(head): "
           "torch.jit.script(Net(head))",
           "Net compiles, Net fails"},
          {"import unittest\nclass T(unittest.TestCase):\n def setUp(self): self.net = "
           "Net(False)\n def test_it(self): torch.jit.script(self.net)",
           "Net fails"},
          {"def test_scripts(net): torch.jit.script(net)\ndef test_it(): test_scripts(Net(False))",
           "Net fails"},
      },
      "test_net.py");
}

TEST_CASE("only an input is changed to reach a call") {
  check_verdicts({
      {"import argparse\np = argparse.ArgumentParser()\np.add_argument('--jit', "
       "action='store_true')\nif p.parse_args().jit: torch.jit.script(Net(False))",
       "Net fails"},
      {"for cls in [Net, Eager]:\n if cls is not Eager: torch.jit.script(cls())", "Net compiles"},
      {"m = Eager()\nif isinstance(m, Net): torch.jit.script(m)", "m undetermined"},
  });
  // An import reads this one.
  check_verdicts({{"from flags import JIT\nif JIT: torch.jit.script(Net(False))", "Net fails"},
                  {"from flags import JIT\ndef main():\n assert JIT\n torch.jit.script(Net(False))",
                   "Net fails"}},
                 "main.py", {{"flags.py", "import os\nJIT = os.environ.get('JIT', '')"}});
}

TEST_CASE("every combination of answers counts") {
  const auto asking = [](int questions, std::string_view head) {
    return fmt::format(
        "import hub\nyes = []\nfor n in range({}):\n if hub.ask(n): "
        "yes.append(n)\ntorch.jit.script(Net({}))",
        questions, head);
  };
  check_verdicts({
      {asking(3, "len(yes) >= 0"), "Net compiles"},
      {asking(3, "len(yes) > 0"), "Net undetermined"},
      {asking(12, "len(yes) > 0"), "Net undetermined"},
      {asking(12, "len(yes) == 0"), "Net undetermined"},
  });
}

TEST_CASE("tests that only guard a message cost no path") {
  check_verdicts(
      {{"import hub\nfor n in range(20):\n if hub.ask(n): print(n)\ntorch.jit.script(Net())",
        "Net compiles"}});
}

TEST_CASE("a helper's tests of unseen data cost paths only if its result matters") {
  const std::string helper =
      "import hub\ndef ask(n):\n found = []\n if hub.has(n): found.append(n)\n return len(found) < "
      "2\n";
  check_verdicts({
      {helper + "log = [ask(n) for n in range(20)]\ntorch.jit.script(Net())", "Net compiles"},
      {helper + "torch.jit.script(Net(ask(1)))", "Net compiles"},
      {helper + "torch.jit.script(Net(not ask(1)))", "Net fails"},
  });
}

TEST_CASE("filtering unseen items costs no path") {
  std::string code = "import pickle\nnet = Net()\nkept = []\n";
  for (int loop = 0; loop < 12; ++loop) {
    code += fmt::format(
        "for item in pickle.load(open('{0}.pkl', 'rb')):\n if item.score > {0}: "
        "kept.append(item)\n",
        loop);
  }
  check_verdicts({{code + "torch.jit.script(net)", "Net compiles"}});
}

TEST_CASE("a model that changes between two calls is compiled again") {
  check_verdicts({
      {"net = Net()\ntorch.jit.script(net)\ndel net.head\ntorch.jit.script(net)",
       "Net compiles, Net fails"},
      {"net = nn.Sequential(Net())\ntorch.jit.script(net)\ndel net[0].head\ntorch.jit.script(net)",
       "Sequential compiles, Sequential fails"},
  });
}

TEST_CASE("a call that is not followed casts no doubt if it cannot set an attribute") {
  const std::string model =
      "class M(nn.Module):\n def __init__(self, caches):\n  super().__init__()\n"
      "  self.caches, self.last = caches, None\n def forward(self, x):\n"
      "  if x.sum() > 0: x.add_(1); self.last = None\n  if self.caches: self.caches = False\n"
      "  return x\ndef check(m): m(torch.rand(3)); torch.jit.script(m)\n";
  check_verdicts(
      {{model + "check(M(False))", "M compiles"}, {model + "check(M(True))", "M undetermined"}});
}

TEST_CASE("a helper's callers in its own class are tried before others of that name") {
  std::string code = "class TestOther:\n def check(self, net): pass\n";
  for (int index = 0; index < 20; ++index)
    code += fmt::format(" def test_{}(self): self.check(Net())\n", index);
  code +=
      "class TestNet:\n def check(self, net): torch.jit.script(net)\n"
      " def test_it(self): self.check(Net(False))";
  check_verdicts({{code, "Net fails, net undetermined"}}, "test_net.py");
}

TEST_CASE("a test whose other side can only raise is settled") {
  check_verdicts(
      {{"import compat\nsize = 3\nis_tensor = compat.is_tensor(size)\n"
        "if is_tensor and size.requires_grad: pass\n"
        "torch.jit.script(Net(not is_tensor))",
        "Net compiles"}});
}

TEST_CASE("a script imports its neighbour, although its folder is a package of that name") {
  check_verdicts({{"from net import Wide\ntorch.jit.script(Wide(False))", "Net fails"}},
                 "net/export.py",
                 {{"net/__init__.py", ""}, {"net/net.py", "from models import Net as Wide"}});
}

TEST_CASE("an imported file may build a model from a registry") {
  check_verdicts(
      {{"from built import net\ntorch.jit.script(net)", "Net fails"}}, "main.py",
      {{"built.py", "import zoo\nnet = zoo.BUILDERS['headless']()"},
       {"zoo/__init__.py", "from .registry import BUILDERS\nfrom .nets import *"},
       {"zoo/registry.py", "BUILDERS = {}\ndef register(f):\n BUILDERS[f.__name__] = f\n return f"},
       {"zoo/nets.py",
        "from models import Net\nfrom .registry import register\n"
        "@register\ndef headless(): return Net(False)"}});
}

TEST_CASE("a long loop that builds no model is not run to its end") {
  check_verdicts({
      {"net = Net()\nfor step in range(10**6): net(torch.ones(1))\ntorch.jit.script(net)",
       "Net compiles"},
      {"net, step = Net(False), 0\nwhile step < 10**6:\n net(torch.ones(1))\n step += "
       "1\ntorch.jit.script(net)",
       "Net fails"},
      {"net = Net()\nfor step in range(10**6):\n net(torch.ones(1))\n if step == 5000: "
       "torch.jit.script(net)",
       "Net compiles"},
      {"def build():\n seen = {}\n for i in range(10**6):\n  if i % 7 not in seen: seen[i % 7] = "
       "i\n return Net()\ntorch.jit.script(build())",
       "Net compiles"},
      // This one changes the models, so every round counts.
      {"nets = [Net(False) for _ in range(12)]\nfor i in range(12):\n Net()(torch.ones(1))\n "
       "nets[i].head = torch.nn.ReLU()\ntorch.jit.script(nets[11])",
       "Net compiles"},
  });
}

TEST_CASE("a loop that gets nowhere is given up, and one that does is run to its end") {
  const Judged waiting(with_main("def wait():\n while True: print(1)\ntorch.jit.script(wait())"));
  CHECK_THAT(waiting.first().outcome.doubts.at(0).reason, Catch::Contains("does not end"));

  const auto counting = [](std::string_view start, std::string_view test, std::string_view round) {
    return fmt::format(
        "def build():\n {}\n while {} < 500: {}\n return Net({} != 500)\ntorch.jit.script(build())",
        start, test, round, test);
  };
  check_verdicts({
      {counting("n = 0", "n", "n += 1"), "Net fails"},
      {counting("seen = []", "len(seen)", "seen.append(1)"), "Net fails"},
      {counting("state = {'n': 0}", "state['n']", "state = {'n': state['n'] + 1}"), "Net fails"},
      {counting("m = Net(); m.n = 0", "m.n", "m.n += 1"), "Net fails"},
      {"def counter():\n n = 0\n def step(by):\n  nonlocal n\n  n += by\n  return n\n return "
       "step\n" +
           counting("step = counter()", "step(0)", "step(1)"),
       "Net fails"},
  });
}

TEST_CASE("a hook that a library registers is not compiled from its stand-in") {
  check_verdicts(
      {{"class L(torch.nn.modules.lazy.LazyModuleMixin, torch.nn.Module):\n def forward(self, x): "
        "return x\ntorch.jit.script(L())",
        "L undetermined"}});
}

TEST_CASE("unseen code may mend the model that it is given") {
  check_verdicts({
      {"import hub\nm = Net(False)\nhub.prepare(m)\ntorch.jit.script(m)", "Net undetermined"},
      {"import hub\nm = Net(False)\nhub.prepare(1)\ntorch.jit.script(m)", "Net fails"},
  });
}

TEST_CASE("what is read from a module after unseen or skipped code is not certain") {
  const std::string holder =
      "import hub\nclass Holder(torch.nn.Module):\n def __init__(self):\n  super().__init__()\n  "
      "self.head, self.flag = None, False\nh = Holder()\n";
  check_verdicts({
      {holder + "torch.jit.script(Net(h.head))", "Net fails"},
      {holder + "hub.prepare(h)\ntorch.jit.script(Net(h.head))", "Net undetermined"},
      {holder + "h.flag = [][0]\ntorch.jit.script(Net(h.flag))", "Net undetermined"},
  });
}

TEST_CASE("a default in a class that is built by unseen code is not certain") {
  const auto with = [](std::string_view header) {
    return fmt::format("import hub\n{}\n head = None\ntorch.jit.script(Net(Settings().head))",
                       header);
  };
  check_verdicts({
      {with("class Settings:"), "Net fails"},
      {with("class Settings(hub.Base):"), "Net undetermined"},
      {with("@hub.schema\nclass Settings:"), "Net undetermined"},
      {with("class Settings:\n def __init__(self): hub.fill(self)"), "Net undetermined"},
  });
}

TEST_CASE("a method with no caller may be called after the others") {
  const auto exporting = [](std::string_view methods) {
    return fmt::format(
        "class M(torch.nn.Module):\n def __init__(self, act=None):\n  super().__init__()\n  "
        "self.act, self.head = act, None\n def export(self): return torch.jit.script(self)\n{}",
        methods);
  };
  const std::string build = " def build(self): self.head = self.tail = torch.nn.ReLU()\n";
  const std::string calls_head = " def forward(self, x): return self.head(x)\n";
  check_verdicts({
      {exporting(calls_head), "M fails"},
      {exporting(build + calls_head), "M undetermined"},
      {exporting(build + " def forward(self, x): return self.tail(x)"), "M undetermined"},
      {exporting(build + " def forward(self, x): return self.tial(x)"), "M fails"},
      {exporting(build + " def forward(self, *x): return x"), "M fails"},
      {exporting(" def forward(self, x): return self.act(x)"), "M undetermined"},
      {exporting(build + calls_head) + "M().export()", "M fails"},
  });
}

TEST_CASE("a base class's method with no caller may be called on a subclass") {
  const auto with_forward = [](std::string_view body) {
    return fmt::format(
        "class M(torch.nn.Module):\n def export(self): return torch.jit.script(self)\n def "
        "forward(self, *x): {}\n",
        body);
  };
  const std::string subclass = "class N(M):\n def forward(self, x): return x\n";
  check_verdicts({
      {with_forward("return x"), "M fails"},
      {with_forward("return x") + subclass, "M undetermined"},
      {with_forward("raise NotImplementedError"), "M undetermined"},
      {with_forward("return x") + subclass + "M().export()", "M fails"},
  });
}

TEST_CASE("a traced run counts its choices apart from its caller's") {
  const std::string code = R"(
from typing import Optional
import hub
class M(torch.nn.Module):
    def forward(self, x, mask: Optional[torch.Tensor]): return x
def script_it():
    torch.jit.script(M())
def main():
    if hub.first: hub.first = []
    if hub.second: hub.second = []
    build = script_it
    build()
main())";
  CHECK(Judged(with_main(code), {.target = Target::Compile}).verdicts() == "M compiles");
}

TEST_CASE("a column of which nothing is known can be zipped") {
  check_verdicts(
      {{"import hub\nrest = (lambda *items: items)(*hub.items)\nempty = []\nif hub.flag: "
        "hub.fill(empty)\nlist(zip([1, 2], rest, empty, hub.items))\ntorch.jit.script(Net())",
        "Net compiles"},
       {"import hub\nlist(zip([1, 2], (x for x in hub.items if False)))\ntorch.jit.script(Net())",
        "Net compiles"}});
}

TEST_CASE("a removal of parametrizations that names no tensor is not followed") {
  check_verdicts(
      {{"net = Net()\ntorch.nn.utils.parametrize.remove_parametrizations(net)\n"
        "torch.jit.script(net)",
        "Net undetermined"}});
}

TEST_CASE("an assumed function that is called may change what a traced one returns") {
  const auto tracing = [](std::string_view step) {
    return fmt::format(
        "terms = []\ndef fit(model):\n def loss(x):\n  {}\n  return sum(terms, 0.0)\n "
        "torch.jit.trace(loss, torch.ones(1))",
        step);
  };
  check_verdicts({{tracing("pass"), "loss fails"}, {tracing("model(x)"), "loss undetermined"}});
}

TEST_CASE("an import that patches runs although no name of it is used") {
  const Files patch = {
      {"patch.py",
       "import models\ndef forward(self, x): return x\nmodels.Eager.forward = forward"}};
  check_verdicts({{"import patch\ntorch.jit.script(Eager())", "Eager compiles"},
                  {"torch.jit.script(Eager())", "Eager fails"}},
                 "main.py", patch);
}

TEST_CASE("a given file is judged through a script that imports it by value") {
  const Files files = {{"main.py",
                        "import importlib, torch\ntorch.jit.script(importlib.import_module('mod' + "
                        "'els').Net(False))"}};
  CHECK(Judged(files, {}, "/models.py").verdicts() == "Net fails");
}

TEST_CASE("a script gets the arguments that the user runs it with") {
  const Files files = with_main(
      "import argparse\np = argparse.ArgumentParser()\np.add_argument('--bare', "
      "action='store_true')\ntorch.jit.script(Net(not p.parse_args().bare))");
  CHECK(Judged(files).verdicts() == "Net compiles");
  CHECK(Judged(files, {.runs = {{"/project/main.py", {"--bare"}}}}).verdicts() == "Net fails");
}

TEST_CASE("a command gets its options from the library that reads its command line") {
  const std::string body = ":\n  torch.jit.script(Net(not bare))\n";
  const auto [definition, start] = GENERATE(table<std::string, std::string>({
      {"import click\n@click.command()\n@click.option('--bare', is_flag=True)\ndef main(bare)",
       "main()"},
      {"import typer\napp = typer.Typer()\n@app.command()\n"
       "def main(bare: bool = typer.Option(False))",
       "app()"},
      {"import tyro\ndef main(bare: bool = False)", "tyro.cli(main)"},
      {"from absl import app, flags\nflags.DEFINE_bool('bare', False, '')\ndef main(bare=False)",
       "app.run(lambda words: main(flags.FLAGS.bare))"},
  }));
  INFO(definition);
  CHECK(Judged(with_main(definition + body)).verdicts() == "Net compiles");
  const Files files = with_main(definition + body + start);
  CHECK(Judged(files).verdicts() == "Net compiles");
  CHECK(Judged(files, {.runs = {{"/project/main.py", {"--bare"}}}}).verdicts() == "Net fails");
}

TEST_CASE("a test of Abseil's runs with each of its cases") {
  const std::string cases =
      GENERATE("parameters(True, False)", "parameters([(True,), (False,)])",
               "named_parameters(('a', True), dict(testcase_name='b', head=False))");
  const Judged judged(Files{{"test_net.py", R"(
import torch
from absl.testing import parameterized
from models import Net
class NetTest(parameterized.TestCase):
    @parameterized.)" + cases + R"(
    def test_script(self, head):
        torch.jit.script(Net(head))
)"}});
  CHECK(judged.verdicts() == "Net compiles, Net fails");
}

TEST_CASE("two required options may differ") {
  CHECK(Judged(with_main("import tyro\ndef main(a: int, b: int): torch.jit.script(Net(a == b))\n"
                         "tyro.cli(main)"))
            .verdicts() == "Net undetermined");
}

TEST_CASE("gin supplies what its files bind, and anything if one is missing") {
  Files files = with_main(
      "import gin, heads\n@gin.configurable\ndef make(head=None): return Net(head)\n"
      "gin.parse_config_file('net.gin')\ntorch.jit.script(make())");
  files["heads.py"] = "import gin\n@gin.configurable\ndef wanted(value=False): return value";
  CHECK(Judged(files).first().verdict == Verdict::Undetermined);
  files["net.gin"] = "make.head = @wanted()\n";
  CHECK(Judged(files).verdicts() == "Net fails");
  files["net.gin"] += "wanted.value = True\n";
  CHECK(Judged(files).verdicts() == "Net compiles");
}

TEST_CASE("a call through a module that cannot be followed may have filled that module's tables") {
  Files files = with_main(
      "import settings\nsettings.read('net.bin')\n"
      "torch.jit.script(Net(settings.TABLE.get('net', {}).get('head')))");
  files["settings.py"] =
      "TABLE = {}\ndef bind(key, value):\n  group = TABLE.setdefault('net', {})\n"
      "  group[key] = value\ndef read(path):\n  while True: pass\n  bind('head', True)";
  CHECK(Judged(files).first().verdict == Verdict::Undetermined);
}

TEST_CASE("a callback of code that cannot be followed may have run") {
  const std::string change = GENERATE(
      "head = False\ndef set_up():\n  global head\n  head = True\nread = lambda: head",
      "table = {'head': False}\ndef set_up(): table['head'] = True\nread = lambda: table['head']",
      "class Shared: head = False\ndef set_up(): Shared.head = True\nread = lambda: Shared.head",
      "def pair():\n  head = False\n  def set_up():\n    nonlocal head\n    head = True\n"
      "  return set_up, lambda: head\nset_up, read = pair()");
  const std::string use = GENERATE("", "import timeit\ntimeit.timeit(set_up)",
                                   "import missing\nmissing.start(target=lambda: set_up())");
  INFO(change << '\n' << use);
  const Judged judged(with_main(change + "\n" + use + "\ntorch.jit.script(Net(read()))"));
  CHECK(judged.verdicts() == (use.empty() ? "Net fails" : "Net undetermined"));
}

TEST_CASE("a default is certain only if no caller that we cannot follow may replace it") {
  const auto [caller, verdict] = GENERATE(table<std::string, std::string>({
      {"", "fails"},
      {"def main(): export(1 / 0)", "fails"},
      {"def main(): export(1 / 0, True)", "undetermined"},
      {"def main(): export(1 / 0, head=True)", "undetermined"},
      {"import missing\nmissing.submit(export, 'a', True)", "undetermined"},
  }));
  INFO(caller);
  const Judged judged(
      with_main("def export(path, head=False): torch.jit.script(Net(head))\n" + caller));
  CHECK(judged.verdicts() == "Net " + verdict);
}

TEST_CASE("words that are not known may give an option any value") {
  const std::string parser =
      "import argparse, missing\np = argparse.ArgumentParser()\n"
      "p.add_argument('--head', action='store_true')\n";
  CHECK(Judged(with_main(parser + "torch.jit.script(Net(p.parse_args(missing.words).head))"))
            .verdicts() == "Net undetermined");
  CHECK(
      Judged(with_main(parser + "def main(words): torch.jit.script(Net(p.parse_args(words).head))"))
          .verdicts() == "Net fails");
}

TEST_CASE("a named entry settles a call whose model is not known") {
  const Files files = with_main("torch.jit.script(torch.load('net.pt'))");
  CHECK(Judged(files, {.named_entries = {"models:Net()"}}).verdicts() == "Net compiles");
}

TEST_CASE("the explorer plans each path once, and owns up to those past its limit") {
  const size_t limit = GENERATE(5, 8);
  eval::Explorer explorer(limit);
  std::set<std::vector<bool>> paths;
  while (const std::optional<eval::Plan> plan = explorer.next()) {
    std::vector<Choice> choices;
    std::vector<bool> answers;
    for (const uint64_t question : {2, 4, 6}) {
      answers.push_back(!plan->contains(question) || plan->at(question));
      choices.push_back({question, answers.back()});
    }
    CHECK(paths.insert(answers).second);
    explorer.record(choices);
  }
  CHECK(paths.size() == limit);
  CHECK(explorer.untried().has_value() == (limit < 8));
}

TEST_CASE("an outline has the imports of the code, and none from its comments and strings") {
  const eval::Outline outline = eval::outline_of(
      "# import a\n'''\nimport b\n'''\nfrom .c import (d as e,\n f)\ndef g():\n  import h\n");
  REQUIRE(outline.imports.size() == 2);
  CHECK(outline.imports[0].module == "c");
  CHECK(outline.imports[0].names.at(0).bound == "e");
  CHECK(outline.imports[1].is_in_function);
  CHECK(outline.actions.empty());
}

TEST_CASE("an outline's actions leave out annotations, but not what follows `else`") {
  const eval::Outline outline =
      eval::outline_of("a: t.List[int]\nif a: pass\nelse: b.c = (1,\n 2)\n");
  CHECK(outline.actions == std::vector<std::string_view>{"b.c = (1,\n 2)"});
}

}  // namespace
}  // namespace scriptlint
