#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "rules/editing/site.h"

namespace scriptlint::rules::fixes {

/// What an expression names, by the file's imports: "torch.nn.Linear" for `nn.Linear`.
/// Empty when it does not start with an imported name.
std::string imported_name(const Site& site, const ast::Expr& expression);

/// The expression, if it is a call of the function with this dotted name.
const ast::Call* call_to(const Site& site, const ast::Expr* expression, std::string_view function);

/// How code at the site can spell this dotted name with the imports that it has. Empty if it
/// cannot.
std::string spelling_of(const Site& site, std::string_view dotted_name);

/// Whether a new import can bind this name without changing what any code means.
bool is_free(const Site& site, std::string_view name);

bool has_string_annotations(const Site& site);

/// Whether `nn.Module` is the class's one base.
bool derives_only_from_module(const Site& site, const ast::ClassDef& type);

/// The edit that adds a line such as "import math" among the file's first imports.
Edit add_import(const Site& site, std::string_view line);

/// The edit that imports these names from `typing`, in a statement that is there if there is one.
Edit add_typing_import(const Site& site, const std::set<std::string>& names);

}  // namespace scriptlint::rules::fixes
