#include "analyzer/project/project.h"

#include <sys/stat.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "analyzer/project/environment.h"
#include "analyzer/project/ignore.h"
#include "analyzer/source/file_system.h"

namespace scriptlint {
namespace {

using Paths = std::vector<std::string>;

Overlay empty_files(const Paths& paths) {
  Overlay files;
  for (const std::string& path : paths) files.set(path, "");
  return files;
}

/// The module's file, or a namespace package's folders.
std::string shown(const std::optional<ModuleLocation>& location) {
  if (!location) return "none";
  if (!location->file.empty()) return location->file;
  std::string folders = "namespace";
  for (const std::string& folder : location->folders) folders += " " + folder;
  return folders;
}

TEST_CASE("ignore patterns mean what they mean to git") {
  const auto ignores = [](const char* patterns, const char* path) {
    return IgnoreList::from_file(patterns).covers(path);
  };
  CHECK(ignores("*_pb2.py", "a/b_pb2.py"));
  CHECK(ignores("build/\r\n", "a/build/b.py"));
  CHECK_FALSE(ignores("b.py/", "b.py"));
  CHECK_FALSE(ignores("/build", "a/build/b.py"));
  CHECK_FALSE(ignores("a/*.py", "a/b/c.py"));
  CHECK(ignores("a/**/c.py", "a/c.py"));
  CHECK(ignores("a/**/c.py", "a/b/b/c.py"));
  CHECK(ignores("a/**", "a/b/c.py"));
  CHECK_FALSE(ignores("a/**\n!a/b.py", "a/b.py"));
  CHECK(ignores("a\n!a/b.py", "a/b.py"));
  CHECK(ignores("[a-c]?.py  ", "b1.py"));
  CHECK_FALSE(ignores("#a.py", "#a.py"));
  CHECK(IgnoreList({"./a"}).covers("a/b.py"));
}

TEST_CASE("the files with a word are the same before and after they are filtered") {
  Overlay files = empty_files({"/p/empty.py"});
  files.set("/p/longer.py", "forwards = _forward = forward2 = éforward");
  // At the start, at the end, and across the blocks in which a text is read.
  files.set("/p/start.py", "forward = 1");
  for (const size_t blanks : {0, 55, 56, 60, 63})
    files.set("/p/end" + std::to_string(blanks) + ".py",
              "#" + std::string(blanks, ' ') + "forward");
  const Project project(files, {.paths = {"/p"}, .root = "/p"});
  for (int round = 0; round < 30; ++round) {
    CHECK(project.files_with_word("forward").size() == 6);
    CHECK(project.files_with_word("éforward").size() == 1);
    CHECK(project.files_with_word("forward = 1").size() == 1);
    CHECK(project.files_with_word("ward").empty());
  }
}

TEST_CASE("the whole project is found, whichever part is named") {
  Overlay files = empty_files({"/p/.git/HEAD", "/p/a/x.py", "/p/a/notes.txt", "/p/b/y.py",
                               "/p/b/y_gen.py", "/p/b/keep_gen.py", "/p/out/z.py", "/p/old/w.py",
                               "/p/env/pyvenv.cfg", "/p/env/bin/v.py", "/p/.tox/t.py", "/q/u.py"});
  files.set("/p/.gitignore", "out/\n*_gen.py\n");
  files.set("/p/b/.gitignore", "!keep_gen.py\n");

  const Project project(files, {.paths = {"/p/a/x.py"}, .root = "/p", .excludes = {"old"}});
  CHECK(project.root() == "/p");
  CHECK(project.files() == Paths{"/p/a/x.py", "/p/b/keep_gen.py", "/p/b/y.py"});
  CHECK(project.is_selected("/p/a/x.py"));
  CHECK_FALSE(project.is_selected("/p/b/y.py"));
  CHECK_FALSE(project.is_dependency("/p/b/y.py"));
  CHECK(project.is_dependency("/p/env/bin/v.py"));

  SECTION("naming a path overrules git, but not an exclusion") {
    const Project named(files,
                        {.paths = {"/p/out", "/p/b/y_gen.py", "/p/a/notes.txt", "/p/old/w.py"},
                         .root = "/p",
                         .excludes = {"old"}});
    CHECK(named.is_selected("/p/out/z.py"));
    CHECK(named.is_selected("/p/b/y_gen.py"));
    CHECK(named.is_selected("/p/a/notes.txt"));
    CHECK_FALSE(named.is_selected("/p/old/w.py"));
  }
  SECTION("a root below the repository's top still obeys its .gitignore") {
    CHECK(Project(files, {.paths = {"/p/b"}}).files() == Paths{"/p/b/keep_gen.py", "/p/b/y.py"});
  }
  SECTION("without a root, a path's own folder is the project") {
    CHECK(Project(files, {.paths = {"/q/u.py"}}).root() == "/q");
    const Project two(files, {.paths = {"/p/a", "/p/b"}, .excludes = {"b/y.py"}});
    CHECK(two.files() == Paths{"/p/a/x.py", "/p/b/keep_gen.py"});
  }
}

TEST_CASE("imports are found as Python would find them") {
  const Overlay files = empty_files(
      {"/p/.git/HEAD", "/p/util.py", "/p/both.py", "/p/both/__init__.py", "/p/space/one.py",
       "/p/data/image.png", "/p/scripts/run.py", "/p/scripts/util.py", "/p/src/lib/__init__.py",
       "/p/src/lib/types.py", "/p/src/lib/torch.py", "/p/src/lib/yaml.py", "/p/src/lib/helper.py",
       "/p/src/lib/nets/net.py", "/site/space/two.py", "/site/data.py", "/site/dep/__init__.py"});
  // An editable install puts the project itself on the search path.
  const Project project(files, {.paths = {"/p"}, .search_paths = {"/site", "/p"}});
  const auto find = [&](const char* name, const char* importer = "/p/scripts/run.py") {
    return shown(project.find_top_level(name, importer));
  };
  CHECK(find("util") == "/p/scripts/util.py");
  CHECK(find("util", "/p/src/lib/helper.py") == "/p/util.py");
  CHECK(find("both") == "/p/both/__init__.py");
  CHECK(find("lib") == "/p/src/lib/__init__.py");
  CHECK(find("data") == "/site/data.py");
  CHECK(find("space") == "namespace /p/space /site/space");
  CHECK(find("Util") == "none");
  CHECK(find("lib", "/site/dep/__init__.py") == "none");

  CHECK(find("helper", "/p/src/lib/yaml.py") == "/p/src/lib/helper.py");
  CHECK(find("yaml", "/p/src/lib/yaml.py") == "none");
  CHECK(find("types", "/p/src/lib/helper.py") == "none");
  CHECK(find("torch", "/p/src/lib/helper.py") == "none");

  const auto space = project.find_top_level("space", "/p/util.py");
  CHECK(shown(project.find_submodule(*space, "two")) == "/site/space/two.py");
  CHECK(shown(project.find_relative(1, "/p/src/lib/nets/net.py")) == "namespace /p/src/lib/nets");
  CHECK(shown(project.find_relative(2, "/p/src/lib/nets/net.py")) == "/p/src/lib/__init__.py");
  CHECK(shown(project.find_relative(9, "/p/util.py")) == "none");

  CHECK(project.module_name("/p/src/lib/nets/net.py") == "lib.nets.net");
  CHECK(project.module_name("/p/src/lib/__init__.py") == "lib");
  CHECK(project.module_name("/site/space/two.py") == "space.two");
}

TEST_CASE("a package that is named alone can import itself") {
  const Overlay files = empty_files({"/libs/pkg/__init__.py", "/libs/pkg/sub/m.py"});
  const Project project(files, {.paths = {"/libs/pkg"}});
  CHECK(shown(project.find_top_level("pkg", "/libs/pkg/sub/m.py")) == "/libs/pkg/__init__.py");
  CHECK(project.module_name("/libs/pkg/sub/m.py") == "pkg.sub.m");
}

TEST_CASE("a bad file is one problem, and its neighbours still parse") {
  using enum FileProblem::Kind;
  Overlay files;
  files.set("/p/a.py", "x = (");
  files.set("/p/b.py", "x = '\xE9'");
  files.set("/p/c.py", std::string(max_file_bytes + 1, ' '));
  files.set("/p/d.py", "x = 1");
  const Project project(files, {.paths = {"/p", "/p/missing.py"}});
  for (const std::string& path : project.files()) {
    CHECK((project.tree(path) != nullptr) == (path == "/p/a.py" || path == "/p/d.py"));
  }
  // What the program would generate is no file of the user's.
  CHECK(project.source("/tmp/generated.py") == nullptr);
  const std::vector<FileProblem> problems = project.problems();
  REQUIRE(problems.size() == 4);
  CHECK(problems[0].span.text() == "(");
  CHECK(problems[1].kind == InvalidPython);
  CHECK(problems[1].span.begin == 5);
  CHECK(problems[2].kind == OverLimit);
  CHECK(problems[3].kind == Unreadable);
}

TEST_CASE("a cache gives the same tree until the text changes") {
  Overlay files = empty_files({"/p/a.py"});
  ParseCache cache;
  const ProjectOptions options{.paths = {"/p"}, .cache = &cache};
  const Project first(files, options);
  const syntax::Tree* tree = first.tree("/p/a.py");
  CHECK(Project(files, options).tree("/p/a.py") == tree);
  files.set("/p/a.py", "x");
  CHECK(Project(files, options).tree("/p/a.py")->body.size() == 1);
  CHECK(tree->body.empty());
}

TEST_CASE("link loops and pipes on disk stop nothing") {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("scriptlint-" + std::to_string(::getpid()));
  fs::create_directories(root / ".git");
  std::ofstream(root / "good.py") << "x = 1\n";
  fs::create_directory_symlink(root, root / "loop");
  fs::create_symlink(root / "self.py", root / "self.py");
  REQUIRE(::mkfifo((root / "x.py").c_str(), 0600) == 0);

  const Project project(disk(), {.paths = {root}});
  CHECK(project.files() == Paths{root / "good.py"});
  CHECK(project.tree(root / "good.py") != nullptr);
  CHECK(project.source(root / "x.py") == nullptr);
  const std::vector<FileProblem> problems = project.problems();
  fs::remove_all(root);
  REQUIRE(problems.size() == 1);
  CHECK(problems[0].message == "Not a regular file");
}

TEST_CASE("an environment is known from its files") {
  const std::string site = "/p/.venv/lib/python3.12/site-packages";
  const std::string base = "/conda/lib/python3.12/site-packages";
  Overlay files = empty_files({"/p/.venv/bin/python", "/edited/a.py", "/mapped/pkg/a.py"});
  files.set(site + "/torch-2.5.1+cpu.dist-info/METADATA",
            "Metadata-Version: 2.1\nVersion: 2.5.1+cpu\n");
  files.set(site + "/__editable___pkg_finder.py", "MAPPING: dict = {'pkg': '/mapped/pkg'}\n");
  files.set(site + "/more.pth", "# comment\nimport os\n/edited\r\n/gone\n");
  files.set(base + "/torch-1.6.0-py3.7.egg-info/PKG-INFO", "Version: 1.6.0\n");

  const auto found = find_environment(files, {"/p"}, {.conda_prefix = "/conda"});
  REQUIRE(found);
  CHECK(found->torch_version == "2.5.1+cpu");
  CHECK(found->search_paths == Paths{site, "/mapped", "/edited"});
  CHECK(find_environment(files, {"/q"}, {.conda_prefix = "/conda"})->torch_version == "1.6.0");
  CHECK_FALSE(open_environment(files, "/edited"));

  files.set("/p/.venv/pyvenv.cfg", "home = /conda/bin\ninclude-system-site-packages = true\n");
  CHECK(open_environment(files, "/p/.venv/bin/python")->search_paths.back() == base);
}

TEST_CASE("an environment may be laid out as on Windows") {
  const std::string site = "/p/.venv/Lib/site-packages";
  const std::string base = "/conda/Lib/site-packages";
  Overlay files = empty_files({"/p/.venv/Scripts/python.exe", "/conda/python.exe", site + "/a.py"});
  files.set(base + "/torch-2.5.1.dist-info/METADATA", "Version: 2.5.1\r\n");
  CHECK(find_environment(files, {"/p"}, {})->search_paths == Paths{site});
  CHECK(open_environment(files, "/conda/python.exe")->torch_version == "2.5.1");

  files.set("/p/.venv/pyvenv.cfg", "home = /conda\r\ninclude-system-site-packages = true\r\n");
  CHECK(open_environment(files, "/p/.venv/Scripts/python.exe")->search_paths == Paths{site, base});
}

}  // namespace
}  // namespace scriptlint
