#include "analyzer/source/text.h"

namespace scriptlint {

size_t search(std::string_view text, std::string_view needle, size_t from) {
  if (needle.empty() || from > text.size()) return text.find(needle, from);
  constexpr size_t block = 64;
  const size_t last = needle.size() - 1;
  const size_t middle = last / 2;
  for (; from + block + last <= text.size(); from += block) {
    // Compilers turn this loop into vector instructions.
    const char* const start = text.data() + from;
    unsigned char may_match = 0;
    for (size_t at = 0; at < block; ++at) {
      const auto differences = static_cast<unsigned char>((start[at] ^ needle[0]) |
                                                          (start[at + middle] ^ needle[middle]) |
                                                          (start[at + last] ^ needle[last]));
      may_match |= static_cast<unsigned char>(differences == 0);
    }
    if (may_match == 0) continue;
    const size_t found = text.substr(from, block + last).find(needle);
    if (found != std::string_view::npos) return from + found;
  }
  return text.find(needle, from);
}

}  // namespace scriptlint
