#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "analyzer/source/path.h"
#include "rules/rules.h"
#include "tests/rules/program.h"

namespace scriptlint::tests {
namespace {

std::string index_page() { return disk().read(paths::absolute("docs/rules/README.md")).value; }

std::vector<std::string> examples_in(std::string_view page) {
  constexpr std::string_view fence = "```python\n";
  std::vector<std::string> examples;
  for (size_t at = page.find(fence); at != page.npos; at = page.find(fence)) {
    page.remove_prefix(at + fence.size());
    examples.emplace_back(page.substr(0, page.find("```")));
  }
  return examples;
}

/// An example may start with "# scriptlint OPTIONS". Each of the files starts with "# NAME.py".
Program program_of(const std::string& example, std::span<const std::string> files) {
  Program program(examples_in(index_page()).at(0) + "\n\n" + example,
                  options_after("# scriptlint ", example));
  for (const std::string& file : files) program.add_file(file.substr(2, file.find('\n') - 2), file);
  return program;
}

TEST_CASE("every page belongs to a rule, and every rule is in the index") {
  for (const FolderEntry& file : disk().list(paths::absolute("docs/rules")).value) {
    CAPTURE(file.name);
    CHECK((file.name == "README.md" ||
           !rules::page(file.name.substr(0, file.name.find('.'))).empty()));
  }
  const std::string index = index_page();
  for (const std::string_view rule : rules::rule_names()) {
    CAPTURE(rule);
    CHECK(rules::page(rule).starts_with(fmt::format("# {}\n", rule)));
    CHECK(index.find(fmt::format("[{0}]({0}.md)", rule)) != std::string::npos);
  }
  CHECK(rules::page("README").empty());
}

TEST_CASE("a bad example raises its rule alone, and a good one is clean") {
  for (const std::string_view rule : rules::rule_names()) {
    DYNAMIC_SECTION(rule) {
      const std::vector<std::string> examples = examples_in(rules::page(rule));
      REQUIRE(examples.size() >= 2);
      const auto files = std::span(examples).first(examples.size() - 2);

      Program bad = program_of(examples[files.size()], files);
      const Report& raised = bad.check();
      INFO(listing(raised));
      CHECK(!raised.diagnostics.empty());
      for (const Diagnostic& diagnostic : raised.diagnostics) {
        CHECK(diagnostic.rule == rule);
        CHECK(!diagnostic.message.empty());
        CHECK(!diagnostic.help.empty());
      }

      Program good = program_of(examples.back(), files);
      const Report& clean = good.check();
      CHECK(listing(clean).empty());
      CHECK(clean.count(Verdict::Compiles) > 0);
      CHECK(clean.count(Verdict::Compiles) == clean.entries.size());
    }
  }
}

}  // namespace
}  // namespace scriptlint::tests
