#pragma once

#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/scope.h"

/// Code that works on data we cannot see asks one question after another, and each doubles the
/// paths. Such a call is cut off and treated as unseen code, which is sound, and costs nothing
/// if the model does not hang on it.
namespace scriptlint::eval {

/// Thrown to the call at this depth of the stack.
struct CutOff {
  size_t depth = 0;
  /// See `EarlyCutoffs`.
  bool is_early = false;
};

/// The call for which a choice about this value would be one too many, if there is one.
std::optional<CutOff> call_to_cut_off(Interpreter& in, const Object& tested);

/// Takes back the call's choices, and gives its result.
Value cut_off(Interpreter& in, Function& function, const Arguments& arguments, size_t first_choice,
              bool is_early);

/// The same without running it, if this path has cut off a call with the same plain arguments.
/// Otherwise null.
Value cut_off_again(Interpreter& in, Function& function, const Arguments& arguments);

/// Tells that the run has computed something from an unknown, or tested it.
void note_use(Interpreter& in, const Object& value);

}  // namespace scriptlint::eval
