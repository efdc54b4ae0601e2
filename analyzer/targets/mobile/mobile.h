#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/targets/mobile/java_method.h"
#include "analyzer/targets/script/compiler.h"

/// What becomes of a compiled model on its way to a phone.
namespace scriptlint::targets {

/// What the program does with a model once it is compiled.
struct Shipment {
  /// Only for a traced model: what was traced, and on which inputs if they are known.
  eval::Value traced = nullptr;
  std::optional<eval::Arguments> samples;

  bool is_saved_for_lite = false;
  bool is_saved_in_full = false;
  bool is_optimized = false;
  bool is_frozen = false;
  /// The methods beside `forward` that freezing keeps. Nothing if it keeps all, or may.
  std::optional<std::vector<std::string>> preserved;

  void note(const eval::CompilerCall& later_stage);
  bool is_for_mobile() const { return is_saved_for_lite || is_optimized; }
  /// An optimized model that is only saved in full never meets the lite interpreter.
  bool is_for_lite() const { return is_saved_for_lite || (is_optimized && !is_saved_in_full); }
};

enum class MobileChecks : uint8_t { None, Lite, Android };

/// Adds what the checks find to `result.outcome`. Gives the calls that an app can make.
std::vector<JavaMethod> check_mobile(eval::Interpreter& in, eval::Object& compiled, Span call,
                                     const Shipment& shipment, MobileChecks checks,
                                     script::ScriptResult& result);

}  // namespace scriptlint::targets
