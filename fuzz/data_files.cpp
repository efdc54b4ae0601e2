// The JSON, YAML and TOML files that the user's code reads.

#include "analyzer/eval/library/formats/document.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  using namespace eval::formats;
  const auto text = fuzz::as_text(data, size);
  for (const Document& document :
       {parse_json(text), parse_toml(text), parse_yaml(text, YamlRules::PyYaml),
        parse_yaml(text, YamlRules::Ruamel)}) {
    fuzz::require(!document.problem || document.problem->offset <= size,
                  "a problem lies in the text");
    for (const Node& node : document.nodes) {
      fuzz::require(node.begin <= node.end && node.end <= size, "a node lies in the text");
    }
  }
  return 0;
}
