#pragma once

#include <vector>

#include "rules/editing/site.h"

namespace scriptlint::rules::fixes {

/// How a function uses something callable that it makes or looks up.
struct CallsThrough {
  std::vector<const ast::Call*> calls;
  /// `name = ...`, where it is not called on the spot.
  const ast::Stmt* alias = nullptr;
};

/// For `made`, one of the site's expressions. Empty if the function does anything with it but call
/// it, or if writing `made` out at each call could give something else.
std::optional<CallsThrough> calls_through(const Site& site, const ast::Expr& made);

}  // namespace scriptlint::rules::fixes
