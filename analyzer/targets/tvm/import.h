#pragma once

#include <any>
#include <string>

#include "analyzer/outcome/outcome.h"
#include "analyzer/targets/tvm/catalogue.h"
#include "analyzer/targets/tvm/operands.h"

/// What the parts of `check_tvm` share.
namespace scriptlint::targets {

/// The importer needed more constants before this release.
inline constexpr torch::Version first_late_tvm{0, 8};

struct Import {
  torch::Version release;
  const Graph& graph;
  Operands operands;
  /// The importer is told the sizes of the inputs.
  bool has_shapes = false;
  /// The graph is made by an older TensorFlow than the one that was tried.
  bool has_older_tensorflow = false;
  Outcome outcome;

  /// Only the first of each kind at a place is kept.
  void refuse(const eval::GraphValue& node, std::any facts, std::string condition = {});
  void doubt(const eval::GraphValue& node, std::string reason);
};

/// nodes.cpp
void check_node(Import& import, const eval::GraphValue& node);

/// trials.cpp: judges a call by the trials that it is like.
void check_trials(Import& import, const eval::GraphValue& call, const GraphFunction& function);

/// early_releases.cpp: what is refused only before `first_late_tvm`.
void check_early_call(Import& import, const eval::GraphValue& call, const GraphFunction& function);
void check_early_subscript(Import& import, const eval::GraphValue& subscript);

}  // namespace scriptlint::targets
