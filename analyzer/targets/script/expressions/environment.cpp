#include "analyzer/targets/script/expressions/environment.h"

#include <algorithm>

namespace scriptlint::script {

const Local* Block::find(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Local::name);
  return found == variables.end() ? nullptr : &*found;
}

Local& Block::find_or_add(std::string_view name) {
  const auto found = std::ranges::find(variables, name, &Local::name);
  return found == variables.end() ? variables.emplace_back(Local{name}) : *found;
}

Block Environment::pop() {
  Block block = std::move(blocks_.back());
  blocks_.pop_back();
  return block;
}

const Local* Environment::find(std::string_view name) const {
  const Local* own = blocks_.back().find(name);
  return own ? own : find_outer(name);
}

const Local* Environment::find_outer(std::string_view name) const {
  for (auto block = blocks_.rbegin() + 1; block != blocks_.rend(); ++block) {
    if (const Local* variable = block->find(name)) return variable;
  }
  return nullptr;
}

bool Environment::erase(std::string_view name) {
  size_t erased = 0;
  for (Block& block : blocks_) {
    erased += std::erase_if(block.variables, [&](const Local& v) { return v.name == name; });
  }
  return erased > 0;
}

}  // namespace scriptlint::script
