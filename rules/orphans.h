#pragma once

#include <optional>

#include "rules/diagnostic.h"
#include "rules/evidence/index.h"

namespace scriptlint::rules {

/// Removes one import whose last use the fixes took away between `before` and `after`, a tree of
/// the index's project. A name that another file may import from this one is kept.
std::optional<Fix> remove_orphaned_import(const syntax::Tree& before, const syntax::Tree& after,
                                          Index& index);

}  // namespace scriptlint::rules
