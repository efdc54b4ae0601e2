#pragma once

#include <optional>

#include "analyzer/targets/script/expressions/environment.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/program.h"

namespace scriptlint::script {

/// The state of the typing phase within one function.
struct Body : Context {
  const FunctionSource& source;
  const ast::FunctionDef& definition;
  Environment locals;

  std::optional<Type> declared_result;
  Span result_annotation;
  /// A return does not fit the annotation, and callers may go by either.
  bool is_result_in_dispute = false;
  /// The unified type of the returns so far. Its span is the first of them.
  std::optional<Typed> result;

  /// The iterable of the innermost loop, if that loop is unrolled.
  Span unrolled_loop;
  /// The innermost, or null.
  const ast::Stmt* loop = nullptr;
  /// Set in the `__init__` of a script class, whose assignments declare the attributes.
  ClassType* initialised_class = nullptr;
  /// Some run may have returned before it gets here.
  bool may_have_returned = false;
  /// Counts the calls so far that may change something, or that draw random numbers.
  size_t effects = 0;

  /// Whether every call of the function gets here.
  bool is_always_reached() const {
    return locals.is_top_level() && !may_have_returned && !is_speculative;
  }
  /// The code here raises at `place`, which may be nowhere.
  void note_raise(Span place) {
    if (place && !unit.certain_raise && is_always_reached()) unit.certain_raise = place;
  }
};

}  // namespace scriptlint::script
