// The operator schemas that users declare in their configuration.

#include "analyzer/torch/release.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  torch::parse_schema(fuzz::as_text(data, size));
  return 0;
}
