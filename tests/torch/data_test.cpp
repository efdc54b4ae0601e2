// Checks that every line of the generated data is one that the code understands.

#include <algorithm>
#include <catch2/catch.hpp>
#include <fstream>
#include <string>

#include "analyzer/torch/layer.h"
#include "analyzer/torch/schema.h"
#include "analyzer/torch/table.h"

namespace scriptlint::torch {
namespace {

/// Each line's key and fact, whatever its releases.
std::vector<std::pair<std::string, std::string>> lines_of(const std::string& file_name) {
  std::ifstream file("analyzer/torch/data/" + file_name);
  std::vector<std::pair<std::string, std::string>> lines;
  std::string line;
  REQUIRE(std::getline(file, line));
  while (std::getline(file, line)) {
    lines.emplace_back(line.substr(0, line.find('\t')), line.substr(line.rfind('\t') + 1));
  }
  REQUIRE_FALSE(lines.empty());
  return lines;
}

TEST_CASE("a table finds the facts of a key for a release") {
  const Table table(
      "# heading\n"
      "a\t-\tfirst\n"
      "ab\t-1.6,2.10-\touter\n"
      "ab\t1.8-1.13\tinner\n"
      "ab\t1.10\tsingle\n"
      "z\t-\tlast\n");
  using Found = std::vector<std::string_view>;
  CHECK(table.facts("a", {1, 1}) == Found{"first"});
  CHECK(table.facts("z", {1, 1}) == Found{"last"});
  CHECK(table.facts("ab", {1, 6}) == Found{"outer"});
  CHECK(table.facts("ab", {1, 10}) == Found{"inner", "single"});
  CHECK(table.facts("ab", {2, 9}).empty());
  CHECK(table.facts("ab", {2, 14}) == Found{"outer"});
  for (const char* missing : {"", "aa", "b", "zz"}) CHECK(table.facts(missing, {1, 6}).empty());
}

TEST_CASE("the tables are sorted") {
  const char* name =
      GENERATE("operators.txt", "symbols.txt", "layers.txt", "tensor.txt", "features.txt",
               "python.txt", "torchvision.txt", "traits.txt", "dynamo.txt", "scripted.txt");
  const std::vector<std::string_view> keys = Table::embedded(name).keys();
  CHECK_FALSE(keys.empty());
  CHECK(std::is_sorted(keys.begin(), keys.end()));
}

TEST_CASE("every schema and type in the data parses") {
  std::vector<std::string> malformed;
  for (const char* name : {"operators.txt", "torchvision.txt"}) {
    for (const auto& [key, fact] : lines_of(name)) {
      if (!parse_signature(key, fact)) malformed.push_back(key + fact);
    }
  }
  for (const char* name : {"symbols.txt", "python.txt", "layers.txt", "tensor.txt"}) {
    for (const auto& [key, fact] : lines_of(name)) {
      std::string_view rest = fact;
      std::string_view word = take_until(rest, ' ');
      if (word == "method" || word == "annotation") take_until(rest, ' ');
      if (word == "method") word = take_until(rest, ' ');
      if (word == "variant") take_until(rest, ' ');
      const bool is_schema = word == "schema" || word == "variant";
      const bool is_type = word == "constant" || word == "script-class" || word == "property" ||
                           word == "annotation";
      if ((is_schema && !parse_signature(key, rest)) ||
          (is_type && parse_type(rest).is_unknown())) {
        malformed.push_back(key + ' ' + fact);
      }
    }
  }
  CAPTURE(malformed);
  CHECK(malformed.empty());
}

TEST_CASE("a layer's rules name only its own parameters") {
  std::vector<std::string> faults;
  for (const Release* release : {known_releases().front(), known_releases().back()}) {
    for (const std::string_view name : Table::embedded("layers.txt").keys()) {
      const Symbol* symbol = release->find(name);
      if (symbol == nullptr || symbol->layer == nullptr) continue;
      const auto& parameters = symbol->layer->parameters;
      for (const AttributeRule& rule : symbol->layer->rules) {
        for (const auto& condition : rule.conditions) {
          const auto is_named = [&](const LayerParameter& p) { return p.name == condition.first; };
          if (std::none_of(parameters.begin(), parameters.end(), is_named)) {
            faults.push_back(symbol->name + ' ' + rule.name);
          }
        }
      }
    }
  }
  CAPTURE(faults);
  CHECK(faults.empty());
}

TEST_CASE("each feature has its name in the header, and holds in some release") {
  std::ifstream header("analyzer/torch/feature.h");
  int count = 0;
  for (std::string line; std::getline(header, line);) {
    if (!line.starts_with("  ") || !line.ends_with(',') || line.starts_with("  //")) continue;
    const auto feature = static_cast<Feature>(count++);
    CAPTURE(line);
    CHECK("  " + std::string(name_of(feature)) + ',' == line);
    const auto releases = known_releases();
    CHECK(std::any_of(releases.begin(), releases.end(),
                      [&](const Release* release) { return release->has(feature); }));
  }
  CHECK(count == feature_count);
}

}  // namespace
}  // namespace scriptlint::torch
