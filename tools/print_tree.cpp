// Prints the syntax tree of each Python file named on the command line, with spans.
// compare_trees.py reads this. With `--quiet` first, it only parses, for profiling.

#include <fmt/core.h>

#include <string>
#include <vector>

#include "analyzer/source/encoding.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/print.h"

namespace {

using namespace scriptlint;

std::string describe(const std::string& path, bool is_quiet) {
  Read<std::string> file = disk().read(path);
  if (file.error) return fmt::format("error 1: {}", file.error->message);
  Decoded decoded = decode(std::move(file.value));
  if (decoded.error) return fmt::format("error 1: {}", decoded.error->message);
  const SourceFile source(path, std::move(decoded.text));
  const auto tree = syntax::parse(source);
  if (const auto& error = tree->error) {
    return fmt::format("error {}: {}", source.position(error->span.begin).line, error->message);
  }
  return is_quiet ? "" : ast::print(tree->body, ast::Spans::Shown);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> names(argv + 1, argv + argc);
  const bool is_quiet = std::erase(names, "--quiet") > 0;
  for (const std::string& name : names) {
    const std::string description = describe(paths::absolute(name), is_quiet);
    if (!is_quiet || !description.empty()) fmt::print("=== {}\n{}\n", name, description);
  }
}
