// From bytes to a syntax tree. Far quicker than the diagnostics fuzzer, so it goes deeper here.

#include "analyzer/source/encoding.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/print.h"
#include "analyzer/syntax/walk.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  const std::string bytes(fuzz::as_text(data, size));
  const Decoded decoded = decode(bytes);
  if (decoded.error) return 0;
  fuzz::require(rewrite(bytes, {}).value_or(bytes) == bytes, "no edit changes no byte");

  const SourceFile file("/input.py", decoded.text);
  const auto tree = syntax::parse(file);
  if (tree->error) fuzz::require_in_file(tree->error->span);
  const auto check_span = [](const auto& node) {
    fuzz::require_in_file(node.span);
    return true;
  };
  ast::walk(tree->body, {check_span, check_span});
  ast::print(tree->body);
  syntax::parse_fragment(decoded.text, {});
  return 0;
}
