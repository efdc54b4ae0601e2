// The JSON, YAML and TOML files that the user's code reads.

#include <cstdlib>

#include "analyzer/eval/library/formats/document.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint::eval::formats;
  const auto text = scriptlint::fuzz::as_text(data, size);
  for (const Document& document :
       {parse_json(text), parse_toml(text), parse_yaml(text, YamlRules::PyYaml),
        parse_yaml(text, YamlRules::Ruamel)}) {
    if (document.problem && document.problem->offset > size) std::abort();
    for (const Node& node : document.nodes) {
      if (node.begin > node.end || node.end > size) std::abort();
    }
  }
  return 0;
}
