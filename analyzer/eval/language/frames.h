#pragma once

#include <memory>
#include <vector>

#include "analyzer/eval/language/scope.h"
#include "analyzer/syntax/parse.h"

namespace scriptlint::eval {

class Observer;

/// A loop whose number of rounds is not known. Its body runs once for each kind of item.
struct OpenLoop {
  /// The value whose length is not known. Null outside such a loop.
  Value cause = nullptr;
  /// Objects older than this outlive a round.
  uint32_t first_serial = 0;
};

/// The code that is running.
struct Frames {
  /// Outermost first.
  std::vector<const Function*> call_stack;
  struct Call {
    Span span;
    /// How many choices the run had made by then.
    size_t first_choice = 0;
    const Arguments* arguments = nullptr;
    /// Null for a wrapper that has no source.
    const Scope* scope = nullptr;
    /// Once it is abandoned: see `CutOff::is_early`.
    bool is_cut_early = false;
  };
  /// One for each of those.
  std::vector<Call> calls;
  /// The depth of the stack at which the innermost import began.
  size_t first_of_import = 0;
  /// The scope of the innermost call expression, for `super()`, `locals()` and `globals()`.
  Scope* calling_scope = nullptr;
  OpenLoop open_loop;
  /// The exception that the innermost `except` block is handling.
  const Raised* handled = nullptr;
  /// A `try` block or the like is running, so an exception may not be the program's end.
  bool is_trying = false;
  /// A test expects the code that is running to raise.
  bool expects_exception = false;
  /// The innermost `try` whose handlers would send the program another way, or nowhere.
  Span fallible_try;
  /// How many context managers of a library, such as `torch.no_grad`, or unknown ones are entered.
  int library_contexts = 0;
  /// The program itself has called a module, which is still running.
  bool is_in_forward = false;
  Observer* observer = nullptr;

  std::vector<std::unique_ptr<Scope>> captured_scopes;
  /// Those of finished calls, kept for their memory.
  std::vector<std::unique_ptr<Scope>> spare_scopes;
  /// Source that the program has made itself, by its text and place.
  NameMap<std::unique_ptr<syntax::Fragment>> fragments;
};

}  // namespace scriptlint::eval
