// The text search for `# type:` comments.

#include "analyzer/targets/script/syntax/type_comments.h"

#include "analyzer/source/encoding.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  const SourceFile file("/input.py", decode_utf8(std::string(fuzz::as_text(data, size))).text);
  const script::TypeComments found =
      script::find_type_comments({&file, 0, static_cast<uint32_t>(file.text().size())});
  if (found.signature) fuzz::require_in_file(found.signature->span);
  for (const auto& stray : found.strays) fuzz::require_in_file(stray.span);
  for (const auto& ignore : found.ignores) fuzz::require_in_file(ignore.span);
  return 0;
}
