#include "analyzer/source/flat_map.h"

namespace scriptlint {

bool PointerSet::insert(const void* address) { return !std::exchange(addresses_[address], true); }

}  // namespace scriptlint
