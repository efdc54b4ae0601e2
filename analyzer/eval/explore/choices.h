#pragma once

#include <optional>
#include <string>

#include "analyzer/eval/interpreter.h"

/// The answers that one run gives to questions about unknown values.
namespace scriptlint::eval {

/// The answer that this path has already given about an open value's truth.
std::optional<bool> earlier_answer(Interpreter& in, const Object& tested);
/// Takes a side, and records the choice so that another run can take the other.
bool choose(Interpreter& in, const Object& tested, const std::string& if_true = {},
            const std::string& if_false = {});
/// Whether the code that runs in this scope ends here, since `choose` would throw to just around
/// it.
bool abandons(Interpreter& in, const Scope& scope, const Object& tested);
/// As `choose`, but the first run takes this side.
bool choose_first(Interpreter& in, const Object& tested, bool preferred);
/// An unknown bool for `left and right`, or for `left or right`. An answer to it may answer both.
Value connective(Interpreter& in, bool is_and, Value left, Value right);
/// Takes the only side worth taking.
void settle(Interpreter& in, const Object& tested, bool answer);
void note_assumption(Interpreter& in, std::string assumption,
                     Doubt::Kind kind = Doubt::Kind::AssumedArgument);

/// A name's value after an `if` whose test was not known, as in SSA form. Reading the name takes a
/// side, so a name that nothing reads costs no path.
struct Phi : Unknown {
  Value test = nullptr;
  /// Null where the name is not bound.
  Value if_true = nullptr;
  Value if_false = nullptr;
};

/// `test` is at `Interpreter::here`.
Phi* make_phi(Interpreter& in, Value test, Value if_true, Value if_false);
/// The value itself, unless it is a `Phi`. May be null.
Value without_phi(Interpreter& in, Value value);

}  // namespace scriptlint::eval
