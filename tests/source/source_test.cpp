#include <catch2/catch.hpp>
#include <vector>

#include "analyzer/source/encoding.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/source_file.h"
#include "analyzer/source/text.h"
#include "analyzer/source/unicode.h"
#include "analyzer/source/wildcard.h"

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

TEST_CASE("a Windows path has one normal form") {
  const auto from_here = [](std::string_view path) {
    return paths::resolve_on_windows("/D:/work", path);
  };
  for (const char* path : {R"(C:\a\b)", "c:/a//b/", "/c:/a/b", R"(\\?\C:\a\b)", R"(C:\..\a\.\b)"})
    CHECK(from_here(path) == "/C:/a/b");
  CHECK(from_here(R"(src\net.py)") == "/D:/work/src/net.py");
  CHECK(from_here(R"(\top)") == "/D:/top");
  CHECK(from_here(R"(..\..)") == "/D:");
  CHECK(from_here(R"(\\host\share\a)") == "//host/share/a");
  CHECK(from_here(R"(\\?\UNC\host\share\a)") == "//host/share/a");
  CHECK(paths::resolve_on_windows("//host/share/a", "../b") == "//host/share/b");

  CHECK(paths::to_windows("/C:/a/b") == R"(\\?\C:\a\b)");
  CHECK(paths::to_windows("/C:") == R"(\\?\C:\)");
  CHECK(paths::to_windows("//host/share/a") == R"(\\?\UNC\host\share\a)");
  CHECK(paths::to_windows("/.git").empty());
}

TEST_CASE("wildcards are those of Python's fnmatch, or of git") {
  CHECK(matches_wildcard("a.b.pyc", "*.py[a-d]"));
  CHECK(matches_wildcard("é]", "?[]x]"));
  CHECK(matches_wildcard("[a", "[a*"));
  CHECK_FALSE(matches_wildcard("a.pyc", "*.py"));
  CHECK_FALSE(matches_wildcard("a", "[!a]"));
  CHECK_FALSE(matches_wildcard(std::string(200, 'a'), "*a*a*a*a*a*a*a*a*b"));
  for (const char* pattern : {"[^a]", "[[:punct:]]", "\\*"}) {
    CHECK(matches_wildcard("*", pattern, WildcardDialect::Git));
    CHECK_FALSE(matches_wildcard("*", pattern, WildcardDialect::Python));
  }
}

TEST_CASE("UTF-8 is read strictly, and written back") {
  for (const uint32_t code_point : {0x0, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000, 0x10FFFF}) {
    std::string text;
    unicode::append(text, code_point);
    CHECK(unicode::first_character(text).code_point == code_point);
    CHECK(unicode::first_character(text).size == text.size());
  }
  for (const char* bad : {"\x80", "\xC0\xAF", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
    CHECK(unicode::first_character(bad).size == 0);
}

TEST_CASE("names are normalised as Python does it") {
  CHECK(unicode::normalize_name("\uFB01n\u00B5") == "fin\u03BC");
  CHECK(unicode::normalize_name("e\u0301") == "\u00E9");
  CHECK(unicode::normalize_name("s\u0307\u0323") == "\u1E69");
  CHECK(unicode::normalize_name("\u1112\u1161\u11AB") == "\uD55C");
  CHECK(unicode::can_be_in_name(0x301, false));
  CHECK_FALSE(unicode::can_be_in_name(0x301, true));
  CHECK_FALSE(unicode::can_be_in_name(0x20AC, false));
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
