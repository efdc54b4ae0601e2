#pragma once

#include <vector>

#include "rules/rule.h"

/// Every family of rules. Each is a file in `families/` that defines the function named here.
// clang-format off
#define SCRIPTLINT_RULE_FAMILIES(FAMILY) \
  FAMILY(call_rules)                     \
  FAMILY(hazard_rules)                   \
  FAMILY(module_rules)                   \
  FAMILY(name_rules)                     \
  FAMILY(syntax_rules)                   \
  FAMILY(target_rules)                   \
  FAMILY(type_rules)
// clang-format on

namespace scriptlint::rules {

#define SCRIPTLINT_DECLARE(family) std::vector<Rule> family();
SCRIPTLINT_RULE_FAMILIES(SCRIPTLINT_DECLARE)
#undef SCRIPTLINT_DECLARE

}  // namespace scriptlint::rules
