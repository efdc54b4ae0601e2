#pragma once

#include <string>
#include <vector>

#include "reporters/report.h"

namespace scriptlint::app {

/// A line of text that an editor shows above a place.
struct Lens {
  Span span;
  std::string title;
};

/// The verdict on each entry. Those at one place that fare alike share a lens.
std::vector<Lens> verdict_lenses(const Report& report);

}  // namespace scriptlint::app
