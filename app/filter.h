#pragma once

#include <map>
#include <vector>

#include "app/settings.h"
#include "app/suppressions.h"

namespace scriptlint::app {

/// Decides which diagnostics the user does not want, by comments and by rule selection.
class Filter {
 public:
  Filter(const Settings& settings, const Project& project)
      : settings_(settings), project_(project) {}

  bool hides(const Diagnostic& diagnostic);
  /// For the named files' comments that have hidden nothing so far.
  std::vector<Diagnostic> unused_suppressions();

 private:
  struct Comment {
    Suppression suppression;
    bool is_used = false;
  };

  std::vector<Comment>& comments_in(const SourceFile& file);
  bool is_deselected(const Diagnostic& diagnostic) const;

  const Settings& settings_;
  const Project& project_;
  std::map<const SourceFile*, std::vector<Comment>> comments_;
};

}  // namespace scriptlint::app
