#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "tests/eval/program.h"

namespace scriptlint::eval {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

/// The files under a folder of the disk, by their paths within it.
Files files_under(const fs::path& folder) {
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().extension() != ".pyc")
      files[entry.path().lexically_relative(folder)] = disk().read(entry.path()).value;
  }
  return files;
}

TEST_CASE("what holds with the real libraries is known to hold with their stand-ins") {
  const std::string name =
      GENERATE("files.py", "formats.py", "text.py", "options.py", "commands.py", "bindings.py",
               "configurations.py", "packages.py", "schemas.py");
  Files files = files_under(SCRIPTLINT_SOURCE_DIR "/tests/eval/data");
  files["main.py"] = "";
  // Of these packages only two classes each have stand-ins.
  files["gymnasium/__init__.py"] = files["gymnasium/spaces/__init__.py"] = "";
  files["gymnasium/spaces/box.py"] = "class Box: ...";
  files["gymnasium/spaces/space.py"] = "class Space: ...";
  files["mmengine/__init__.py"] = "";
  files["mmengine/config/__init__.py"] = "from .config import Config, ConfigDict";
  files["mmengine/config/config.py"] = "class Config: ...\nclass ConfigDict: ...";
  Program program(files);
  Interpreter& in = program.in;
  const syntax::Tree* const tree = in.project().tree("/project/" + name);
  REQUIRE(tree != nullptr);
  REQUIRE(tree->body.size() > 10);
  for (const ast::Stmt* statement : tree->body) {
    INFO(statement->header.text());
    if (const auto* assertion = statement->as<ast::Assert>()) {
      check_holds(in, *program.main.globals, *assertion->test);
    } else {
      Value failure = contained(in, [&]() -> Value {
        execute(in, *program.main.globals, *statement);
        return nullptr;
      });
      if (failure) FAIL_CHECK(failure->as<Unknown>()->doubt.reason);
    }
  }
  CHECK(in.path().choices.empty());
}

const Doubt& doubt_of(Value value) {
  REQUIRE(value->is<Unknown>());
  return value->as<Unknown>()->doubt;
}

std::string place_of(Span span) {
  REQUIRE(span);
  return span.file->path() + ":" + std::to_string(span.file->position(span.begin).line);
}

TEST_CASE("a value from a data file has its place there") {
  Program program(Files{
      {"main.py", R"(
import configparser, json, tomllib, yaml
from omegaconf import OmegaConf
from_json = json.load(open("a.json"))["rate"]
from_yaml = yaml.safe_load(open("a.yaml"))["rate"]
from_omegaconf = OmegaConf.merge({"rate": 1}, OmegaConf.load("a.yaml")).rate
from_toml = tomllib.load(open("a.toml", "rb"))["rate"]
ini = configparser.ConfigParser()
ini.read("a.ini")
from_ini = ini.getint("é", "rate")
)"},
      {"a.json", "\xEF\xBB\xBF{\"é\": [],\r\n \"rate\": 25}"},
      {"a.yaml", "\xEF\xBB\xBFé: []\r\nrate: 25  # é"},
      {"a.toml", "\"é\" = []\r\nrate = 25"},
      {"a.ini", "[é]\r\nrate = 25\r\n"},
  });
  for (const char* name : {"from_json", "from_yaml", "from_omegaconf", "from_toml", "from_ini"}) {
    INFO(name);
    CHECK(program.shown(name) == "25");
    CHECK(place_of(program[name]->origin).ends_with(":2"));
    CHECK(program[name]->origin.text() == (name == std::string("from_ini") ? "rate = 25" : "25"));
  }
  CHECK(program.in.libraries().files_read.contains("/project/a.toml"));
}

TEST_CASE("a file that is not read is unknown, and never empty") {
  const std::string expression = GENERATE(
      "json.load(open('gone.cfg')).get('rate', 1)", "yaml.safe_load(open('gone.cfg'))['rate']",
      "Path('gone.cfg').read_text()", "OmegaConf.merge({'a': 1}, OmegaConf.load('gone.cfg')).a",
      "runpy.run_path('gone.cfg')['rate']", "torch.load('gone.cfg')['settings']", "from_yacs()",
      "from_ini()", "from_exec()", "from_spread()", "from_defaults()");
  Program program(Files{{"main.py", R"(
import argparse, configparser, json, runpy, torch, yaml
from pathlib import Path
from omegaconf import OmegaConf
from yacs.config import CfgNode
def from_yacs():
    cfg = CfgNode({"HEAD": {"RATE": 1}})
    cfg.merge_from_file("gone.cfg")
    return cfg.HEAD.RATE
def from_ini():
    parser = configparser.ConfigParser({"rate": 1})
    parser.read("gone.cfg")
    return parser.getint("DEFAULT", "rate")
def from_spread():
    settings = {"rate": 1}
    settings.update(**json.load(open("gone.cfg")))
    return settings["rate"]
def from_defaults():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rate", default=1)
    parser.set_defaults(**json.load(open("gone.cfg")))
    return parser.parse_args().rate
def from_exec():
    names = {"rate": 1}
    exec(open("gone.cfg").read(), names)
    return names["rate"]
value = )" + expression}});
  INFO(expression);
  const Doubt& doubt = doubt_of(program["value"]);
  CHECK(doubt.kind == Doubt::Kind::UnreadFile);
  CHECK(doubt.subject == "/project/gone.cfg");
  CHECK_THAT(doubt.reason, Contains("`gone.cfg`"));
  CHECK(doubt.span.file->path() == "/project/main.py");
}

TEST_CASE("what is not in the repository may be there when the program runs") {
  Program program(Files{{"checkpoints/.gitkeep", ""}, {"main.py", R"(
import glob, os
there = os.path.exists("checkpoints/best.pt")
outside = os.path.isdir("/data")
counted = len(os.listdir("checkpoints"))
matched = len(glob.glob("checkpoints/*.pt"))
)"}});
  for (const char* name : {"there", "outside", "counted", "matched"})
    CHECK(is_open(*program[name]));
}

TEST_CASE("a file that the program has rewritten is not read from the disk") {
  Program program(Files{{"a.json", "1"}, {"b.json", "2"}, {"main.py", R"(
import json, missing, shutil
shutil.copy("other/b.json", ".")
copied = json.load(open("b.json"))
with open("a.json", "w") as file:
    json.dump(missing.settings, file)
value = json.load(open("a.json"))
)"}});
  CHECK_THAT(program.reason("value"), Contains("written by the program"));
  CHECK_THAT(program.reason("copied"), Contains("written by the program"));
}

TEST_CASE("a malformed or hostile file gives a reason at its place") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string name = "a" + std::to_string(level);
    bomb += name + ": &" + name + " [";
    for (int copy = 0; copy < 9; ++copy) bomb += "*a" + std::to_string(level - 1) + ",";
    bomb += "]\n";
  }
  std::string dotted;
  for (int part = 0; part < 100'000; ++part) dotted += "a.";
  const std::string deep(100'000, '[');
  using Row = std::tuple<std::string, std::string, std::string, int>;
  const auto [reader, text, reason, line] = GENERATE_COPY(values<Row>({
      {"yaml.safe_load", "a: 1\nb: c: d\n", "is not read as YAML: mapping values", 2},
      {"yaml.safe_load", bomb, "more than a million values", 7},
      {"yaml.safe_load", "a: &a [*a]", "an alias", 1},
      {"yaml.safe_load", deep, "nested too deeply", 1},
      {"json.load", "{\n\"a\": secret}", "is not read as JSON: invalid literal", 2},
      {"json.load", deep, "nested too deeply", 1},
      {"tomllib.load", "a = 1\na = 2", "is not read as TOML", 2},
      {"tomllib.load", dotted + "a = 1", "nested too deeply", 1},
  }));
  Program program(Files{
      {"data", text}, {"main.py", "import json, tomllib, yaml\nx = " + reader + "(open('data'))"}});
  const Doubt& doubt = doubt_of(program["x"]);
  CHECK_THAT(doubt.reason, Contains(reason) && !Contains("secret"));
  CHECK(doubt.kind == Doubt::Kind::UnreadFile);
  CHECK(place_of(doubt.span) == "/project/data:" + std::to_string(line));
}

TEST_CASE("only regular files in the project are read, once links are resolved") {
  std::string pattern = fs::temp_directory_path() / "scriptlint-XXXXXX";
  const fs::path top = mkdtemp(pattern.data());
  const fs::path root = top / "project";
  fs::create_directories(root / "recipes");
  std::ofstream(top / "outside.txt") << "outside";
  std::ofstream(root / "inside.txt") << "inside";
  std::ofstream(root / "recipes/beside.txt") << "beside";
  std::ofstream(root / "binary.txt") << "\xFF\xFE";
  std::ofstream(root / "large.txt").seekp(max_file_bytes) << "large";
  fs::create_symlink("inside.txt", root / "link.txt");
  fs::create_symlink("../outside.txt", root / "escape.txt");
  fs::create_directory_symlink("..", root / "up");
  REQUIRE(mkfifo((root / "pipe.txt").c_str(), 0600) == 0);
  std::ofstream(root / "recipes/main.py") << "def read(path): return open(path).read()";

  const Project project(disk(), {.paths = {root}, .root = root});
  const torch::Release& release = *torch::known_releases().back();
  Interpreter in(project, release, release.version());
  Value read = look_up(in, *run_as_main(in, root / "recipes/main.py").globals, "read");
  const auto outcome = [&](const std::string& path) {
    Value text = call(in, read, {in.string(path)});
    return text_of(text) ? *text_of(text) : doubt_of(text).reason;
  };
  CHECK(outcome("inside.txt") == "inside");
  CHECK(outcome("link.txt") == "inside");
  CHECK(outcome("beside.txt") == "beside");
  for (const char* path : {"../outside.txt", "escape.txt", "up/outside.txt"})
    CHECK_THAT(outcome(path), Contains("is outside the project"));
  CHECK_THAT(outcome("pipe.txt"), Contains("is not a regular file"));
  CHECK_THAT(outcome("binary.txt"), Contains("could not be read"));
  CHECK_THAT(outcome("large.txt"), Contains("16 MiB"));
  fs::remove_all(top);
}

}  // namespace
}  // namespace scriptlint::eval
