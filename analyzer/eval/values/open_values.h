#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/eval/explore/choices.h"
#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/values/escape.h"
#include "analyzer/eval/values/trail.h"

/// How the evaluator goes on, without guessing, when it does not know a value.
namespace scriptlint::eval {

/// An `Unknown`, or a bool, number or str of which only the type is known.
inline bool is_open(const Object& value) {
  switch (value.kind) {
    case Kind::Unknown:
      return true;
    case Kind::Bool:
      return !value.as<Bool>()->value;
    case Kind::Int:
      return !value.as<Int>()->value;
    case Kind::Float:
      return !value.as<Float>()->value;
    case Kind::Str:
      return !value.as<Str>()->value;
    default:
      return false;
  }
}

constexpr uint64_t negation_bit = 1;

/// Equal values have equal fingerprints. The lowest bit of an unknown bool's stands for `not`.
uint64_t fingerprint_of(Value value);
uint64_t fingerprint_of(std::string_view text);
uint64_t fingerprint_of(Span span);
uint64_t mix(uint64_t first, uint64_t second);

/// A value of this kind, of which no more is known, computed by `operation` from `operands`.
Value derived(Interpreter& in, Kind kind, std::string_view operation,
              std::initializer_list<Value> operands);
/// Itself, unless it is a bool that may be a mask. That gives an unknown, for a use that is no
/// test.
Value unless_mask(Interpreter& in, Value value);
/// A number, str or tuple once a loop of unknown length has added to it. Any other value stays.
Value accumulated(Interpreter& in, Value value, Value loop_cause);
Value negated(Interpreter& in, Value value);
/// A value that stands for both, if they differ in no way that the compiler sees. Otherwise null.
Value merged(Interpreter& in, Value test, Value first, Value second);

}  // namespace scriptlint::eval
