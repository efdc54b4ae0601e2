#pragma once

#include <string>
#include <vector>

namespace scriptlint {

/// How an app calls one method of a model, in the words of `org.pytorch.IValue`.
struct JavaMethod {
  struct Argument {
    std::string name;
    /// "IValue.listFrom(long[])"
    std::string value;
    bool may_be_left_out = false;
  };

  std::string name;
  std::vector<Argument> arguments;
  /// "toTuple()[toTensor(), toLong()]"
  std::string result;
};

}  // namespace scriptlint
