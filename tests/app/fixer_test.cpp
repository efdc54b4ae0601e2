#include "app/fixer.h"

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "analyzer/source/encoding.h"

namespace scriptlint::app {
namespace {

namespace fs = std::filesystem;

struct Edited {
  Overlay files;
  SourceFile source;

  explicit Edited(const std::string& bytes) : source("/a.py", decode(bytes).text) {
    files.set(source.path(), bytes);
  }

  Edit replace(std::string_view text, const std::string& replacement) const {
    const auto begin = static_cast<uint32_t>(source.text().find(text));
    return {{&source, begin, begin + static_cast<uint32_t>(text.size())}, replacement};
  }

  std::string after(const std::vector<std::vector<Edit>>& edits) const {
    std::vector<Fix> fixes(edits.size());
    std::vector<const Fix*> pointers(edits.size());
    for (size_t i = 0; i < edits.size(); ++i) pointers[i] = &(fixes[i] = {"", edits[i]});
    const Round round = apply_fixes(pointers, files);
    return round.changes.empty() ? "unchanged" : round.changes.at("/a.py").after;
  }
};

TEST_CASE("an edit that two fixes share is made once") {
  const Edited file("a\nb\nc\n");
  const Edit import = file.replace("", "import math\n");
  CHECK(file.after({{import, file.replace("b", "B")}, {file.replace("c", "C"), import}}) ==
        "import math\na\nB\nC\n");
}

TEST_CASE("a fix that overlaps an earlier one waits, with all its edits") {
  const Edited file("f(g(x))\ny\n");
  CHECK(file.after({{file.replace("g(x)", "z")},
                    {file.replace("y", "Y"), file.replace("x", "X")}}) == "f(z)\ny\n");
}

TEST_CASE("a fix that would break the file is left out, and the others go on") {
  const Edited file("a\nb\n");
  CHECK(file.after({{file.replace("a", "(")}, {file.replace("b", "B")}}) == "a\nB\n");
  CHECK(file.after({{file.replace("a", "(")}}) == "unchanged");
  const Edited longer("a\nb\nc\n");
  CHECK(longer.after(
            {{longer.replace("a", "A")}, {longer.replace("b", "(")}, {longer.replace("c", "C")}}) ==
        "A\nb\nC\n");
}

TEST_CASE("fixes keep the encoding and the line ends") {
  const Edited latin("# coding: latin-1\r\n'\xE9'; x\r\n");
  CHECK(latin.after({{latin.replace("x", "'é'\ny")}}) ==
        "# coding: latin-1\r\n'\xE9'; '\xE9'\r\ny\r\n");
  CHECK(latin.after({{latin.replace("x", "'模'")}}) == "unchanged");
  const Edited marked("\xEF\xBB\xBFx\n");
  CHECK(marked.after({{marked.replace("", "import math\n")}}) == "\xEF\xBB\xBFimport math\nx\n");
}

TEST_CASE("a file that changed since it was checked is not fixed") {
  Edited file("a\n");
  file.files.set("/a.py", "b\n");
  CHECK(file.after({{file.replace("a", "A")}}) == "unchanged");
}

struct Scratch {
  std::string folder = fs::temp_directory_path() / "scriptlint-XXXXXX";

  Scratch() { REQUIRE(mkdtemp(folder.data()) != nullptr); }
  ~Scratch() { fs::remove_all(folder); }

  std::string create(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder + "/" + name) << bytes;
    return folder + "/" + name;
  }
};

TEST_CASE_METHOD(Scratch, "writing keeps permissions and symbolic links") {
  const std::string target = create("target.py", "old");
  const std::string link = folder + "/link.py";
  fs::permissions(target, fs::perms{0750});
  fs::create_symlink("target.py", link);
  CHECK_FALSE(write_atomically(std::vector<FileChange>{{link, "old", "new"}}).has_value());
  CHECK(fs::is_symlink(link));
  CHECK(disk().read(target).value == "new");
  CHECK(fs::status(target).permissions() == fs::perms{0750});
}

TEST_CASE_METHOD(Scratch, "when one file has changed meanwhile, none is written") {
  const std::string first = create("first.py", "old");
  const std::string second = create("second.py", "the user's");
  const std::vector<FileChange> changes{{first, "old", "new"}, {second, "old", "new"}};
  CHECK(write_atomically(changes).value().path == second);
  CHECK(disk().read(first).value == "old");
  CHECK(disk().read(second).value == "the user's");
  CHECK(disk().list(folder).value.size() == 2);
}

}  // namespace
}  // namespace scriptlint::app
