#include "app/filter.h"

#include <algorithm>

#include "analyzer/project/ignore.h"
#include "analyzer/project/project.h"
#include "analyzer/source/path.h"
#include "app/usage_error.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

bool names(const std::vector<std::string>& rules, const Diagnostic& diagnostic) {
  return std::ranges::find(rules, diagnostic.rule) != rules.end();
}

Diagnostic report_unused(const Suppression& suppression) {
  Diagnostic diagnostic = rules::unused_suppression(suppression.comment, suppression.rule);
  if (!suppression.rule.empty() &&
      !std::ranges::binary_search(rules::rule_names(), suppression.rule)) {
    diagnostic.help = unknown_name("rule", suppression.rule, rules::rule_names());
  }
  return diagnostic;
}

}  // namespace

bool Filter::hides(const Diagnostic& diagnostic) {
  bool is_suppressed = false;
  for (Comment& comment : comments_in(*diagnostic.span.file)) {
    if (comment.suppression.hides(diagnostic)) is_suppressed = comment.is_used = true;
  }
  return is_suppressed || is_deselected(diagnostic);
}

std::vector<Diagnostic> Filter::unused_suppressions() {
  std::vector<Diagnostic> unused;
  for (const std::string& path : project_.files()) {
    const SourceFile* file = project_.is_selected(path) ? project_.source(path) : nullptr;
    if (file == nullptr) continue;
    const std::vector<Comment>& comments = comments_in(*file);
    for (const Comment& comment : comments) {
      if (comment.is_used) continue;
      Diagnostic diagnostic = report_unused(comment.suppression);
      // Only a comment that names this rule hides it: a bare one would always hide itself.
      const auto excuses = [&](const Comment& other) {
        return !other.suppression.rule.empty() && other.suppression.hides(diagnostic);
      };
      if (std::ranges::any_of(comments, excuses) || is_deselected(diagnostic)) continue;
      // Removing the comment would take its other rules with it.
      const auto shares_comment = [&](const Comment& other) {
        return &other != &comment && other.suppression.comment == comment.suppression.comment;
      };
      if (std::ranges::any_of(comments, shares_comment)) diagnostic.fix.reset();
      unused.push_back(std::move(diagnostic));
    }
  }
  return unused;
}

std::vector<Filter::Comment>& Filter::comments_in(const SourceFile& file) {
  const auto [known, is_new] = comments_.try_emplace(&file);
  if (is_new) {
    for (const Suppression& each : suppressions_in(file, project_)) known->second.push_back({each});
  }
  return known->second;
}

bool Filter::is_deselected(const Diagnostic& diagnostic) const {
  // Selecting a few rules must not make a file that could not be read look clean.
  const bool is_selected = !settings_.select || names(*settings_.select, diagnostic) ||
                           diagnostic.rule == "invalid-python";
  if (!is_selected || names(settings_.ignore, diagnostic)) return true;

  const std::string& path = diagnostic.span.file->path();
  return paths::is_within(path, settings_.root) &&
         std::ranges::any_of(settings_.per_file_ignores, [&](const PerFileIgnore& ignore) {
           return names(ignore.rules, diagnostic) &&
                  IgnoreList({ignore.pattern}).covers(paths::relative(path, settings_.root));
         });
}

}  // namespace scriptlint::app
