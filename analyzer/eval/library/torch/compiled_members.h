#pragma once

#include <string>
#include <vector>

namespace scriptlint::eval {

/// What the compiler has made of the members of the module that it was given.
struct CompiledMembers {
  std::vector<std::string> methods;
  std::vector<std::string> constants;
  /// The attributes that it left out for want of a type.
  std::vector<std::string> untyped;
  /// Compiled code assigns to an attribute, of this module or of one within.
  bool keeps_state = false;
};

}  // namespace scriptlint::eval
