#include "reporters/reporters.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <fstream>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "reporters/excerpt.h"

namespace scriptlint::reporters {
namespace {

using Catch::Matchers::Contains;

const Presentation plain{"/home"};

Span span_of(const SourceFile& file, std::string_view text) {
  const auto begin = static_cast<uint32_t>(file.text().find(text));
  return {&file, begin, begin + static_cast<uint32_t>(text.size())};
}

/// Set UPDATE_SNAPSHOTS to write the snapshot anew.
void check_snapshot(const std::string& name, const std::string& text) {
  const std::string path = paths::absolute("tests/reporters/snapshots/" + name);
  if (std::getenv("UPDATE_SNAPSHOTS") != nullptr) std::ofstream(path) << text;
  CHECK(text == disk().read(path).value);
}

Report sample_report() {
  static const SourceFile reader("/home/src/reader.py",
                                 "def read(x, gain=2):\n"
                                 "    boxes = detect(x)\n"
                                 "    return \"é😀\", boxes.shape[0]\n");
  static const SourceFile detector("/lib/detector.py", std::string(9, '\n') + "    return None\n");
  const uint32_t gain_end = span_of(reader, "gain=").end;
  Report report;
  report.diagnostics = {
      {.rule = "first-rule",
       .severity = Severity::Warning,
       .message = "`gain` is a Tensor",
       .span = span_of(reader, "gain=2"),
       .help = "annotate it:\ngain: int = 2",
       .fix = Fix{"annotate `gain`", {{{&reader, gain_end - 1, gain_end}, ": int = "}}, true}},
      {.rule = "second-rule",
       .message = "`boxes` may be None",
       .span = span_of(reader, "boxes.shape"),
       .label = "its type is Optional[Tensor]",
       .notes = {{"`detect` returns None here", span_of(detector, "return None")},
                 {"compiled through read"}}}};
  const Span call = span_of(reader, "detect(x)");
  report.entries = {
      {"read", span_of(reader, "def"), Target::Script, Verdict::Fails, {0, 1}},
      {"Net", call, Target::Lite, Verdict::Undetermined, {}, {{"no `ops`", call}}, {"n is an int"}},
      {"Head", call, Target::Script, Verdict::Compiles}};
  report.torch_versions = {{2, 14}};
  report.unchecked_modules = 41;
  report.suppressed = 2;
  report.safely_fixable = 1;
  return report;
}

std::string underlined(const std::string& source, std::string_view part) {
  const SourceFile file("/home/a.py", source);
  const std::string text = excerpt(span_of(file, part), "", Ink::Error, 1, plain);
  return text.substr(text.find("|\n") + 2);
}

TEST_CASE("each format matches its snapshot") {
  const Report report = sample_report();
  check_snapshot("full.txt", render(report, Format::Full, plain));
  check_snapshot("concise-verbose.txt", render(report, Format::Concise, {"/home", false, true}));
  check_snapshot("github.txt", render(report, Format::Github, plain));
  check_snapshot("report.json", render(report, Format::Json, plain));
  check_snapshot("report.sarif", render(report, Format::Sarif, plain));
  check_snapshot("statistics.txt", statistics(report, plain));
}

TEST_CASE("colour adds escapes and changes nothing else") {
  const Report report = sample_report();
  std::string text = render(report, Format::Full, {"/home", true});
  CHECK_THAT(text, Contains("\x1b[1;31merror[second-rule]\x1b[0m"));
  for (size_t at = 0; (at = text.find('\x1b')) != std::string::npos;) {
    text.erase(at, text.find('m', at) + 1 - at);
  }
  CHECK(text == render(report, Format::Full, plain));
}

TEST_CASE("carets stand under tabs, accents and wide characters") {
  CHECK(underlined("\tx =\tbad\n", "bad") ==
        "1 |     x = bad\n"
        "  |         ^^^\n");
  CHECK(underlined("e\u0301é = bad\n", "bad") ==
        "1 | e\u0301é = bad\n"
        "  |      ^^^\n");
  CHECK(underlined("模型 = f(输入)\n", "输入") ==
        "1 | 模型 = f(输入)\n"
        "  |          ^^^^\n");
}

TEST_CASE("a span over several lines is underlined on each, and a long one is cut short") {
  CHECK(underlined("y = f(a,\n\n      b) + 1\n", "f(a,\n\n      b)") ==
        "1 | y = f(a,\n"
        "  |     ^^^^\n"
        "2 |\n"
        "3 |       b) + 1\n"
        "  |       ^^\n");
  const std::string text =
      underlined("[a,\nb,\nc,\nd,\ne,\nf,\ng,\nh]", "[a,\nb,\nc,\nd,\ne,\nf,\ng,\nh]");
  CHECK_THAT(text, Contains("3 | c,\n  | ^^\n...\n6 | f,"));
}

TEST_CASE("an empty span at the end of the file gets one caret") {
  const SourceFile file("/home/a.py", "f(");
  CHECK_THAT(excerpt({&file, 2, 2}, "", Ink::Error, 1, plain), Contains("1 | f(\n  |   ^\n"));
}

TEST_CASE("a long line is clipped around its carets") {
  const std::string text =
      underlined(std::string(5000, 'a') + "bad" + std::string(5000, 'z'), "bad");
  const size_t second_line = text.find('\n') + 1;
  CHECK(text.size() < 200);
  CHECK_THAT(text, Contains("| ...aaa") && Contains("zzz...\n"));
  CHECK(text.find("bad") == text.find("^^^") - second_line);
}

TEST_CASE("escape sequences and newlines stay text in every format") {
  const std::string hostile = "\x1b[2J\n::error::forged\r\u009b\xe2\x80\xae\xe2\x80\xac\x7f\xff";
  const SourceFile file("/home/a" + hostile, "x = '\x1b[2J\u009b'\n");
  const Span span = span_of(file, "x");
  Report report;
  report.diagnostics = {{"rule",
                         Severity::Error,
                         hostile,
                         span,
                         hostile,
                         {{hostile, span}},
                         hostile,
                         Fix{hostile, {{span, hostile}}}}};
  report.entries = {
      {hostile, span, Target::Script, Verdict::Undetermined, {}, {{hostile, span}}, {hostile}}};
  report.failures = {{file.path(), hostile}};

  for (size_t format = 0; format < format_names.size(); ++format) {
    CAPTURE(format_names[format]);
    const std::string text = render(report, static_cast<Format>(format), {"/home", false, true}) +
                             describe(report.failures.front(), plain);
    CHECK(std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
    CHECK_THAT(text, !Contains("\n::error::forged"));
  }
}

TEST_CASE("workflow commands and SARIF escape their own syntax") {
  const SourceFile file("/home/a b,c:d.py", "x\n");
  Report report;
  report.diagnostics = {{"rule", Severity::Error, "100% of {0} and f[0](x)", span_of(file, "x")}};
  CHECK_THAT(github(report, plain), Contains("file=a b%2Cc%3Ad.py,") && Contains("100%25 of"));
  CHECK_THAT(sarif(report, plain),
             Contains("a%20b%2Cc%3Ad.py") && Contains(R"({{0}} and f\\[0\\](x))"));
}

TEST_CASE("paths are relative only under the working folder") {
  CHECK(plain.path("/home/a/b.py") == "a/b.py");
  CHECK(plain.path("/homely/b.py") == "/homely/b.py");
  CHECK(Presentation{"/"}.path("/b.py") == "b.py");
}

TEST_CASE("the summary never takes silence for success") {
  CHECK_THAT(summary({}, plain), Contains("Nothing was checked"));
  Report report = sample_report();
  report.fell_back_to_modules = true;
  CHECK_THAT(summary(report, plain), Contains("scripts nothing, so every module was checked"));
}

}  // namespace
}  // namespace scriptlint::reporters
