#pragma once

#include "analyzer/eval/values/objects.h"

/// `try`, and the context managers that may swallow an exception.
namespace scriptlint::eval {

/// A context manager that swallows some exceptions, such as `pytest.raises`.
struct ExceptionFilter final : Opaque {
  ExceptionFilter() { type_name = "context manager"; }
  /// A class or a tuple of classes. Null for any exception.
  Value types = nullptr;
  /// The code is meant to raise.
  bool is_expectation = false;
};

/// Runs `work`, and swallows what the filter takes.
void run_filtered(Interpreter& in, const ExceptionFilter& filter,
                  const std::function<void()>& work);

/// Code that we cannot see is called. It raises on one path, if a handler would make that matter.
void may_raise(Interpreter& in);

}  // namespace scriptlint::eval
