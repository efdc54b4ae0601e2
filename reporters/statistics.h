#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "reporters/report.h"

namespace scriptlint::reporters {

struct RuleCount {
  std::string_view rule;
  size_t count = 0;
  size_t fixable = 0;
};

/// Commonest first.
std::vector<RuleCount> count_by_rule(const Report& report);

}  // namespace scriptlint::reporters
