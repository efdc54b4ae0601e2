#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/eval/interpreter.h"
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

/// Equal values have equal fingerprints. The lowest bit of an unknown bool's stands for `not`.
uint64_t fingerprint_of(Value value);
uint64_t fingerprint_of(std::string_view text);
uint64_t fingerprint_of(Span span);
uint64_t mix(uint64_t first, uint64_t second);

/// A value of this kind, of which no more is known, computed by `operation` from `operands`.
Value derived(Interpreter& in, Kind kind, std::string_view operation,
              std::initializer_list<Value> operands);
Value negated(Interpreter& in, Value value);
/// A value that stands for both, if they differ in no way that the compiler sees. Otherwise null.
Value merged(Interpreter& in, Value test, Value first, Value second);

/// The answer that this path has already given about an open value's truth.
std::optional<bool> earlier_answer(Interpreter& in, const Object& tested);
/// Takes a side, and records the choice so that another run can take the other.
bool choose(Interpreter& in, const Object& tested, const std::string& if_true = {},
            const std::string& if_false = {});
/// Takes the only side worth taking.
void settle(Interpreter& in, const Object& tested, bool answer);
void note_assumption(Interpreter& in, std::string assumption,
                     Doubt::Kind kind = Doubt::Kind::AssumedArgument);

/// Code that we cannot follow has had the chance to change this value.
void escape(Interpreter& in, Value value, const Doubt& doubt);
/// A list, dict or module container now has a length that hangs on `cause`.
void lose_length(Interpreter& in, Value container, const Object& cause);
/// To be called when a container grows or shrinks, which it may do in a loop of unknown length.
void note_resize(Interpreter& in, Value container);
/// After a statement that was cut short: forgets what it may have set or changed.
void forget_effects(Interpreter& in, Scope& scope, const ast::Stmt& statement, Unknown& cause);

}  // namespace scriptlint::eval
