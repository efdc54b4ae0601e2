#pragma once

#include <string>

#include "analyzer/syntax/ast.h"

namespace scriptlint::ast {

enum class Spans : bool { Hidden, Shown };

/// A tree as nested lists, for tests and debugging: `f(x + 1)` is `(call f [(+ x 1)] [])`.
/// A missing part is `_`. Spans follow their nodes, as in `x@2:3`. Each statement of the block
/// has its own line.
std::string print(Block block, Spans spans = Spans::Hidden);
std::string print(const Expr& expression, Spans spans = Spans::Hidden);

}  // namespace scriptlint::ast
