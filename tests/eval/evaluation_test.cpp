#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"
#include "tests/eval/program.h"

namespace scriptlint::eval {
namespace {

using Catch::Contains;

TEST_CASE("what holds in Python is known to hold") {
  const std::string name = GENERATE("language.py", "standard_library.py", "modules.py",
                                    "object_model.py", "frameworks.py");
  const std::string source =
      disk().read(SCRIPTLINT_SOURCE_DIR "/tests/eval/fixtures/" + name).value;
  Program program(Files{{"main.py", ""}, {name, source}});
  const syntax::Tree* const tree = program.in.project().tree("/project/" + name);
  REQUIRE(tree != nullptr);
  REQUIRE(tree->body.size() > 10);
  for (const ast::Stmt* statement : tree->body) {
    INFO(statement->header.text());
    if (const auto* assertion = statement->as<ast::Assert>()) {
      check_holds(program.in, *program.main.globals, *assertion->test);
    } else {
      CHECK_NOTHROW(execute(program.in, *program.main.globals, *statement));
    }
  }
  CHECK(program.in.path().choices.empty());
}

TEST_CASE("an unknown keeps its reason, and as much of its type as is certain") {
  Program program(R"(
import missing, random
config = missing.load().model["width"]
size = int(config) * 2
ratio = random.random() + 1
name = f"layer{size}"
sizes = [1.0 for _ in range(size)]
)");
  CHECK_THAT(program.reason("config"), Contains("`missing` was not found"));
  CHECK(program["size"]->is<Int>());
  CHECK(program["ratio"]->is<Float>());
  CHECK(program["name"]->is<Str>());
  for (const char* name : {"size", "ratio", "name"}) CHECK(is_open(*program[name]));
  CHECK_FALSE(program["sizes"]->as<List>()->is_complete);
}

TEST_CASE("a form that a model leaves out is not known, and never wrong or empty") {
  const std::string expression =
      GENERATE("'abab'.count('a', 1)", "'+1'.zfill(3)", "len(list(zip(*[iter([1, 2])] * 2)))",
               "len(list(itertools.zip_longest(*[iter([1, 2])] * 2)))",
               "next(map(str, itertools.count()), None)", "numpy.linspace(0, 1, 2, False)[1]",
               "numpy.int64(Count())");
  Program program((R"(
import itertools, missing, numpy
class Count:
    def __int__(self): return missing.count
value = )" + expression)
                      .c_str());
  INFO(expression);
  CHECK(is_open(*program["value"]));
}

TEST_CASE("a relative name is imported from the package that is given") {
  Program program(Files{
      {"main.py", R"(
from importlib import import_module
values = [import_module(name, "zoo.nets").size for name in (".", ".small", "..", "..nets.small")]
)"},
      {"zoo/__init__.py", "size = 1"},
      {"zoo/nets/__init__.py", "size = 2"},
      {"zoo/nets/small.py", "size = 3"},
  });
  CHECK(program.shown("values") == "[2, 3, 1, 3]");
}

TEST_CASE("what unknown code may have changed is no longer trusted") {
  Program program(R"(
import missing
from torch import nn
class Decorated(nn.Module):
    @missing.decorator
    def __init__(self): pass
given, kept, printed, sizes = nn.ReLU(), nn.ReLU(), nn.ReLU(), [1]
missing.patch(given, sizes)
print(printed)
decorated = Decorated()
)");
  CHECK(program["given"]->as<Instance>()->doubt);
  CHECK(program["decorated"]->as<Instance>()->doubt);
  CHECK_FALSE(program["sizes"]->as<List>()->is_complete);
  CHECK_FALSE(program["kept"]->as<Instance>()->doubt);
  CHECK_FALSE(program["printed"]->as<Instance>()->doubt);
}

TEST_CASE("a path answers each question once, and only where it matters") {
  Program program(R"(
import missing
mode, size = str(missing.mode), int(missing.size)
if size < 0: raise ValueError()
if missing.verbose: print(size)
stride = 2 if missing.wide else 1
seen = []
if mode == "a": seen.append("a")
if mode != "a" or mode == "b": seen.append("other")
if size >= 0: seen.append("size")
)");
  CHECK(program.shown("seen") == "['a', 'size']");
  REQUIRE(program.in.path().choices.size() == 1);
  CHECK(program.in.path().choices[0].description == "`mode == \"a\"` is true");
}

TEST_CASE("a statement that fails or never ends costs only its own names") {
  const auto [code, reason] = GENERATE(table<std::string, std::string>({
      {"lost = {}['key']", "KeyError"},
      {"lost = [0] * 10**12", "budget"},
      {"lost = 'ab' * 10**12", "budget"},
      {"lost = list(range(10**12))", "budget"},
      {"import itertools\nlost = list(itertools.count())", "budget"},
      {"lost = 'a'\nwhile True: lost += lost", "budget"},
      {"def f(): return f()\nlost = f()", "nested"},
      {"a, b = [], []\na.append(a)\nb.append(b)\nlost = a == b", "nested"},
  }));
  Program program((code + "\nafter = 1\n").c_str());
  CHECK_THAT(program.reason("lost"), Contains(reason));
  CHECK(program.shown("after") == "1");
}

TEST_CASE("a module runs only when one of its names is needed") {
  Program program(Files{
      {"main.py", "import package, unused\nvalue = package.wanted + len([])\n"},
      {"unused.py", ""},
      {"package/__init__.py", "from .first import *\nfrom .second import *\n"},
      {"package/first.py", "wanted = 1\n"},
      {"package/second.py", "def other(x):\n    return x.wanted + len(x)\n"},
  });
  CHECK(program.shown("value") == "1");
  CHECK(program.has_run("package/first.py"));
  CHECK_FALSE(program.has_run("package/second.py"));
  CHECK_FALSE(program.has_run("unused.py"));
}

TEST_CASE("imports resolve as in Python") {
  Program program(Files{
      {"main.py", R"(
from typing import TYPE_CHECKING
shadowed = hidden = "main"
from package import *
from package.cycle import from_cycle
from package import tool
try:
    from absent import fallback
except ImportError:
    fallback = "slow"
if TYPE_CHECKING:
    fallback = "typed"
values = shadowed, hidden, from_cycle, tool(), fallback
)"},
      {"package/__init__.py",
       "from .names import *\nfrom .cycle import *\nfrom .tool import tool\n"},
      {"package/names.py", "__all__ = ['shadowed']\nshadowed = hidden = 'names'\n"},
      {"package/cycle.py", "from . import shadowed\nfrom_cycle = shadowed\n"},
      {"package/tool.py", "def tool(): return 'function'\n"},
  });
  CHECK(program.shown("values") == "('names', 'main', 'names', 'function', 'slow')");
}

TEST_CASE("a registry is filled by the imports that mention the key") {
  Program program(Files{
      {"main.py", "import zoo\nmade = zoo.REGISTRY['small']()\n"},
      {"zoo/__init__.py", "from .registry import REGISTRY\nfrom . import a, b\n"},
      {"zoo/registry.py", "REGISTRY = {}\ndef register(f):\n    REGISTRY[f.__name__] = f\n"},
      {"zoo/a.py", "from .registry import register\n@register\ndef small(): return 1\n"},
      {"zoo/b.py", "from .registry import register\n@register\ndef large(): return 2\n"},
  });
  CHECK(program.shown("made") == "1");
  CHECK_FALSE(program.has_run("zoo/b.py"));
}

TEST_CASE("an imported module's branch on an unknown waits until its names are read") {
  Program program(Files{
      {"main.py", "import settings\nsize = settings.size\n"},
      {"settings.py", "import missing\nif missing.flag:\n    mode = 'a'\nsize = 1\n"},
  });
  CHECK(program.shown("size") == "1");
  CHECK(program.in.path().choices.empty());
  CHECK(to_repr(program.in, attribute_of(program.in, program["settings"], "mode", {})) == "'a'");
  CHECK(program.in.path().choices.size() == 1);
}

}  // namespace
}  // namespace scriptlint::eval
