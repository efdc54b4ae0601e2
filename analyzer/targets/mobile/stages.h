#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/targets/mobile/mobile.h"

/// The parts of `check_mobile`.
namespace scriptlint::targets {

/// The library that an app is built with.
struct AndroidRuntime {
  torch::Version version;
  /// Nothing if the project does not show which interpreter it is for.
  std::optional<bool> is_lite;
};

// lite.cpp

/// Saving for the lite interpreter, and loading there.
void check_lite(eval::Interpreter& in, eval::Object& subject, bool is_frozen,
                script::ScriptResult& scripted);
/// Loading in the full interpreter of an app, which knows fewer types than that of a desktop.
void check_full(eval::Interpreter& in, bool is_frozen, script::ScriptResult& scripted);

// java_types.cpp

/// What the types of an entry point say of calling it from Java.
std::vector<Finding> check_signature(const Project& project, const script::EntryPoint& entry,
                                     AndroidRuntime runtime);
JavaMethod java_method(const Signature& signature);

// java_call.cpp

struct JavaCall {
  std::vector<Finding> findings;
  /// As far as the values of one run show it, which is all that a traced model has.
  Signature seen;
};

/// Runs the code, since types do not say what a tensor holds or which operators are reached.
/// `signature` is null for a traced model.
JavaCall follow_java_call(eval::Interpreter& in, eval::Value callee, Span place,
                          const Signature* signature, const Shipment& shipment,
                          AndroidRuntime runtime);

// operators.cpp

/// What the recorded runtimes make of a function of torch.
struct OperatorOnAndroid {
  /// Their message, if it fails.
  std::string_view failure;
  /// Set if the failure is only that of a like runtime.
  std::string condition;
  /// The type of its result's elements, if Java lacks it.
  std::string_view element;
};

OperatorOnAndroid operator_on_android(std::string_view name, AndroidRuntime runtime);

}  // namespace scriptlint::targets
