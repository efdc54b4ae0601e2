#pragma once

#include <string>
#include <vector>

#include "analyzer/eval/interpreter.h"

namespace scriptlint::eval {

struct RaisingProperty {
  const Instance* module = nullptr;
  std::string name;
  Raised raised;
  /// It has no source to point at. Only Lightning's stand-in has such a property.
  bool is_of_lightning = false;
};

/// Reads the properties of each module in a tree, as scripting and tracing do first.
std::vector<RaisingProperty> raising_properties(Interpreter& in, Value subject);

}  // namespace scriptlint::eval
