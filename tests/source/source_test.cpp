#include <catch2/catch.hpp>
#include <vector>

#include "analyzer/source/encoding.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/source_file.h"
#include "analyzer/source/text.h"

namespace scriptlint {
namespace {

using Catch::Contains;

std::string text_of(const std::string& bytes) {
  const Decoded decoded = decode(bytes);
  return decoded.error ? "error: " + decoded.error->message : decoded.text;
}

std::string rewritten(std::string_view bytes, const std::vector<Replacement>& replacements) {
  return rewrite(bytes, replacements).value_or("refused");
}

TEST_CASE("columns count code points") {
  const SourceFile file("/a.py", "a\né😀b\n");
  CHECK(file.position(8).line == 2);
  CHECK(file.position(8).column == 3);
  CHECK(file.position(10).line == 3);
  CHECK(file.line_text(2) == "é😀b");
  CHECK(file.line_text(3).empty());
}

TEST_CASE("a BOM and every kind of line end are dropped") {
  CHECK(text_of("\xEF\xBB\xBFx\r\ny\rz\n\r\r\n") == "x\ny\nz\n\n\n");
}

TEST_CASE("a coding line counts only where Python looks for it") {
  CHECK(text_of("# -*- coding: latin-1 -*-\n'\xE9'") == "# -*- coding: latin-1 -*-\n'é'");
  CHECK_THAT(text_of("#!python\r\n# vim: fileencoding=cp1252\r\n'\x80'"), Contains("'€'"));
  CHECK_THAT(text_of("# coding: gbk\n'\xD6\xD0'"), Contains("'中'"));
  CHECK_THAT(text_of("# coding: shift_jis\n'\x95\x5C\\n'"), Contains("'表\\n'"));
  CHECK_THAT(text_of("# coding: utf-8-unix\n'é'"), Contains("'é'"));
  CHECK_THAT(text_of("\n\n# coding: latin-1\n'\xE9'"), Contains("not valid UTF-8"));
  CHECK_THAT(text_of("x = 1\n# coding: latin-1\n'\xE9'"), Contains("not valid UTF-8"));
  CHECK(decode_utf8("# coding: latin-1\n'é'").text == "# coding: latin-1\n'é'");
}

TEST_CASE("a file that cannot be decoded says why, and where") {
  CHECK_THAT(text_of("# coding: klingon\n"), Contains("unknown encoding `klingon`"));
  CHECK_THAT(text_of("# coding: ascii\n'é'"), Contains("not valid `ascii`"));
  CHECK_THAT(text_of("\xEF\xBB\xBF# coding: latin-1\n"), Contains("BOM"));
  CHECK_THAT(text_of("\xFF\xFEx"), Contains("UTF-16"));

  const Decoded decoded = decode("a = 1\r\nb = '\xE9'\r\n");
  REQUIRE(decoded.error);
  CHECK(decoded.error->offset == 11);
  CHECK(decoded.text == "a = 1\nb = '?'\n");
}

TEST_CASE("rewriting keeps the BOM, the encoding and each line's own end") {
  CHECK(rewritten("\xEF\xBB\xBFx\r\ny\nz\r", {{0, 1, "1\n2"}, {2, 2, "3\n"}, {4, 5, "4\n5"}}) ==
        "\xEF\xBB\xBF"
        "1\r\n2\r\n3\ny\n4\r5\r");
  CHECK(rewritten("x\r\ny", {{3, 3, "\nz"}}) == "x\r\ny\r\nz");
  CHECK(rewritten("x\r\ny\r\nz", {{1, 3, ""}}) == "x\r\nz");
  CHECK(rewritten("# coding: latin-1\n\xE9=1", {{21, 22, "'ü'"}}) ==
        "# coding: latin-1\n\xE9='\xFC'");
}

TEST_CASE("rewriting refuses what would not read back") {
  CHECK(rewritten("# coding: latin-1\nx", {{18, 19, "'中'"}}) == "refused");
  CHECK(rewritten("# coding: latin-1\n'\xE9'", {{0, 0, "import math\n"}}) == "refused");
  CHECK(rewritten("'\xE9'", {}) == "refused");
}

TEST_CASE("a search finds what `find` finds, wherever the needle lies among the blocks") {
  for (const std::string_view needle : {"a", "ab", "abaab"}) {
    for (size_t place = 0; place < 200; ++place) {
      const std::string text =
          std::string(place, '.') + "axaxb" + std::string(needle) + std::string(place % 70, '.');
      for (const size_t from : {size_t{0}, place + 1, text.size(), text.size() + 1})
        REQUIRE(search(text, needle, from) == text.find(needle, from));
    }
  }
}

TEST_CASE("paths are normalised and compared by whole names") {
  CHECK(paths::resolve("/a/b", "../c/./d//") == "/a/c/d");
  CHECK(paths::resolve("/a", "/../b") == "/b");
  CHECK(paths::parent("/a") == "/");
  CHECK(paths::parent("/") == "/");
  CHECK(paths::is_within("/a/b", "/"));
  CHECK_FALSE(paths::is_within("/ab", "/a"));
  CHECK(paths::relative("/a/b/c", "/a") == "b/c");
}

TEST_CASE("an overlay hides and adds to the files below it") {
  Overlay below;
  below.set("/p/a.py", "old");
  below.set("/p/c.py", "");
  Overlay files(&below);
  files.set_decoded("/p/a.py", "new");
  files.set("/p/b/new.py", "");

  CHECK(files.read("/p/a.py").value == "new");
  CHECK(files.is_decoded("/p/a.py"));
  CHECK(files.kind("/p/b") == FileKind::Folder);
  CHECK(files.kind("/p/b/ne") == FileKind::Missing);
  const std::vector<FolderEntry> entries = files.list("/p").value;
  REQUIRE(entries.size() == 3);
  CHECK(entries[1].name == "b");

  files.erase("/p/a.py");
  CHECK(files.read("/p/a.py").value == "old");
}

}  // namespace
}  // namespace scriptlint
