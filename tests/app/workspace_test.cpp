#include "app/workspace.h"

#include <catch2/catch.hpp>

#include "analyzer/source/file_system.h"
#include "app/options.h"
#include "app/usage_error.h"

namespace scriptlint::app {
namespace {

using Catch::Matchers::Contains;
using Strings = std::vector<std::string>;

struct Machine {
  Overlay files;

  Machine() {
    files.set("/repo/.git/HEAD", "");
    files.set("/repo/src/model.py", "");
  }

  std::vector<Workspace> open_all(const Strings& given, std::vector<const char*> argv = {}) const {
    argv.insert(argv.begin(), "scriptlint");
    Options options = parse_options(static_cast<int>(argv.size()), argv.data());
    options.preferences.working_folder = "/repo/src";
    return open_workspaces(given, options.preferences, files);
  }

  Workspace open(std::vector<const char*> argv = {}) const {
    return open_all({"/repo/src/model.py"}, std::move(argv)).front();
  }

  void configure(const std::string& text) { files.set("/repo/scriptlint.toml", text); }
};

TEST_CASE_METHOD(Machine, "settings come from pyproject.toml, with paths relative to it") {
  files.set("/repo/vendor/ops.py", "");
  files.set("/repo/src/pyproject.toml", "not TOML, and not ours");
  files.set("/repo/pyproject.toml", R"toml(
    [tool.scriptlint]
    torch-version = "2.10"
    scope = "modules"
    target = "lite"
    entries = ["pkg:Net(depth=50)"]
    search-paths = ["vendor"]
    exclude = ["./old/", "*_test.py"]
    operators = ["my::warp(Tensor x, int n=1) -> Tensor"]
    strict = true
    per-file-ignores = {"gen/*.py" = ["invalid-python"]}
  )toml");
  const Workspace workspace = open();
  const Settings& settings = workspace.settings;
  CHECK(workspace.project.root == "/repo");
  CHECK(workspace.project.search_paths == Strings{"/repo/vendor"});
  CHECK(workspace.project.excludes == Strings{"/old/", "*_test.py"});
  CHECK(settings.torch_version.value().str() == "2.10");
  CHECK(settings.scope == EntryScope::Modules);
  CHECK(settings.target == Target::Lite);
  CHECK(settings.entries == Strings{"pkg:Net(depth=50)"});
  CHECK(settings.operators.at(0).name == "my::warp");
  CHECK(settings.strict);
  CHECK(settings.per_file_ignores.at(0).pattern == "/gen/*.py");
}

TEST_CASE_METHOD(Machine, "flags override inline settings, which override the file") {
  configure("torch-version = '1.8'\nexclude = ['a']\nignore = ['invalid-python']");
  const char* inline_version = "torch-version = '1.10'";
  CHECK(open({"--config", inline_version}).settings.torch_version->minor == 10);
  CHECK(
      open({"--torch-version", "1.6", "--config", inline_version}).settings.torch_version->minor ==
      6);
  CHECK(open({"--exclude", "b,gen/c"}).settings.excludes == Strings{"b", "/src/gen/c"});
  CHECK(open({"--extend-exclude", "b"}).settings.excludes == Strings{"a", "b"});
  CHECK(open({"--select", "ALL"}).settings.ignore.empty());
  CHECK_FALSE(open({"--isolated"}).settings.torch_version.has_value());

  files.set("/repo/src/ci.toml", "strict = true");
  const Settings named = open({"--config", "ci.toml"}).settings;
  CHECK(named.strict);
  CHECK(named.excludes.empty());
}

TEST_CASE("an option takes one value and leaves the paths alone") {
  const std::vector<const char*> argv{"scriptlint", "--entry",   "m:Net(a=1, b=[2, 3])",
                                      "src",        "--config",  "x.toml",
                                      "lib",        "--exclude", "a",
                                      "-"};
  const Options options = parse_options(static_cast<int>(argv.size()), argv.data());
  CHECK(options.paths == Strings{"src", "lib", "-"});
  CHECK(options.preferences.assignments.at(0).values == Strings{"m:Net(a=1, b=[2, 3])"});
}

TEST_CASE_METHOD(Machine, "a faulty setting is named with its line and its nearest repair") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"\ntorch_version = '2.1'",
       "toml:2: unknown setting `torch_version`; did you mean `torch-version`?"},
      {"ignore = ['invalid-pyhton']", "did you mean `invalid-python`?"},
      {"select = ['ALL', 'list-spraed']", "did you mean `list-spread`?"},
      {"scope = 'all'", "choose from auto, scripted, modules"},
      {"torch-version = 2.10", "must be a string"},
      {"torch-version = 'new'", "`new` is not a version"},
      {"exclude = 'a'", "must be a list of strings"},
      {"operators = ['warp(']", "is not a schema"},
      {"search-paths = ['nowhere']", "/repo/nowhere is not a folder"},
      {"python = 'src'", "not a Python environment"},
      {"baseline = 'gone.json'", "/repo/gone.json"},
      {"scope = ", "scriptlint.toml:1: invalid TOML"},
  }));
  configure(text);
  CHECK_THROWS_WITH(open(), Contains(message));
}

TEST_CASE_METHOD(Machine, "a file with a BOM and CRLF reads the same") {
  configure("\xEF\xBB\xBFstrict = true\r\nscope = 'modules'\r\n");
  CHECK(open().settings.strict);
}

TEST_CASE_METHOD(Machine, "the release is the configured one, else the installed one") {
  const std::string packages = "/repo/.venv/lib/python3.12/site-packages";
  files.set("/repo/.venv/pyvenv.cfg", "");
  files.set(packages + "/torch/__init__.py", "");
  files.set(packages + "/torch-2.5.1.dist-info/METADATA", "Name: torch\nVersion: 2.5.1\n");
  CHECK(open().settings.torch_version.value().str() == "2.5");
  CHECK(open().project.search_paths == Strings{packages});
  CHECK(open({"--isolated"}).project.search_paths.empty());
  CHECK(open({"--isolated", "--python", "../.venv"}).settings.torch_version.has_value());
  configure("torch-version = '1.13'");
  CHECK(open().settings.torch_version.value().str() == "1.13");
}

TEST_CASE_METHOD(Machine, "paths in different projects each get their own configuration") {
  files.set("/repo/mobile/scriptlint.toml", "target = 'lite'");
  files.set("/repo/mobile/net.py", "");
  const std::vector<Workspace> both = open_all({"/repo/mobile/net.py", "/repo/src/model.py"});
  REQUIRE(both.size() == 2);
  CHECK_FALSE(both[0].settings.target.has_value());
  CHECK(both[1].settings.target == Target::Lite);
}

TEST_CASE("a baseline of the first format opens, and a later or broken one is refused") {
  const Baseline baseline = parse_baseline(
      R"({"version": 1, "diagnostics": [{"path": "a.py", "rule": "r", "code": "x", "count": 2}]})",
      "b");
  CHECK(baseline.at({"a.py", "r", "x"}) == 2);
  CHECK(parse_baseline(baseline_text(baseline), "b") == baseline);
  CHECK_THROWS_WITH(parse_baseline(R"({"version": 2})", "b"), Contains("newer scriptlint"));
  CHECK_THROWS_AS(parse_baseline("<<<<<<< HEAD", "b"), UsageError);
}

}  // namespace
}  // namespace scriptlint::app
