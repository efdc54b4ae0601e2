#pragma once

#include <map>
#include <vector>

#include "app/suppressions.h"
#include "app/workspace.h"

namespace scriptlint::app {

/// Decides which diagnostics the user does not want, by comments and by rule selection.
class Filter {
 public:
  Filter(const Workspace& workspace, const Project& project)
      : workspace_(workspace), project_(project) {}

  bool hides(const Diagnostic& diagnostic);
  /// For the named files' comments that have hidden nothing so far.
  std::vector<Diagnostic> unused_suppressions();

 private:
  struct Comment {
    Suppression suppression;
    bool is_used = false;
  };

  /// By the line that they apply to.
  using Comments = std::multimap<uint32_t, Comment>;

  Comments& comments_in(const SourceFile& file);
  std::vector<Comment*> comments_hiding(const Mark& mark);
  bool is_deselected(const Diagnostic& diagnostic) const;

  const Workspace& workspace_;
  const Project& project_;
  std::map<const SourceFile*, Comments> comments_;
};

}  // namespace scriptlint::app
