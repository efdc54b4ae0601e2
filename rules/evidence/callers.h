#pragma once

#include <vector>

#include "rules/editing/site.h"

/// Who calls a function, as far as the project's syntax trees show. A call that may be to the
/// function counts as one, since a caller too many only makes a fix more careful.
namespace scriptlint::rules::fixes {

/// Of the function that holds the site. A module's `forward` is called through its instances.
const std::vector<KnownCall>& known_calls(const Site& site);

/// What a call gives a parameter of the function that holds the site.
struct Passed {
  /// Null when the call leaves it to its default, or it is hidden.
  const ast::Expr* value = nullptr;
  /// A `*` or `**` of the call may hold it.
  bool is_hidden = false;
};

Passed passed_to(const ast::Parameter& parameter, const Site& site, const KnownCall& call);

/// The parameters that callers fill, which leaves out a method's `self`.
std::span<const ast::Parameter> inputs_of(const Site& site);

}  // namespace scriptlint::rules::fixes
