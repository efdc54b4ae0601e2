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
  return std::ranges::any_of(rules, [&](const std::string& rule) {
    return rule == diagnostic.rule || (diagnostic.warning && rule == diagnostic.warning->rule);
  });
}

Diagnostic report_unused(const Suppression& suppression) {
  Diagnostic diagnostic = rules::unused_suppression(suppression.comment, suppression.rule);
  if (!suppression.rule.empty() &&
      !std::ranges::binary_search(rules::rule_names(), suppression.rule)) {
    diagnostic.help = unknown_name("rule", suppression.rule, rules::rule_names());
  }
  return diagnostic;
}

bool is_deselected_by(const Settings& settings, const Diagnostic& diagnostic) {
  // Selecting a few rules must not make a file that could not be read look clean.
  const bool is_selected = !settings.select || names(*settings.select, diagnostic) ||
                           diagnostic.rule == rules::invalid_python_rule;
  if (!is_selected || names(settings.ignore, diagnostic)) return true;

  const std::string& path = diagnostic.span.file->path();
  return paths::is_within(path, settings.root) &&
         std::ranges::any_of(settings.per_file_ignores, [&](const PerFileIgnore& ignore) {
           return names(ignore.rules, diagnostic) &&
                  IgnoreList({ignore.pattern}).covers(paths::relative(path, settings.root));
         });
}

}  // namespace

bool Filter::hides(const Diagnostic& diagnostic) {
  std::vector<Comment*> hiding = comments_hiding(diagnostic.mark());
  if (diagnostic.warning) {
    for (Comment* comment : comments_hiding(*diagnostic.warning)) hiding.push_back(comment);
  }
  for (Comment* comment : hiding) comment->is_used = true;
  return !hiding.empty() || is_deselected(diagnostic);
}

std::vector<Diagnostic> Filter::unused_suppressions() {
  std::vector<Diagnostic> unused;
  for (const std::string& path : project_.files()) {
    const SourceFile* file = project_.is_selected(path) ? project_.source(path) : nullptr;
    if (file == nullptr) continue;
    const Comments& comments = comments_in(*file);
    std::map<uint32_t, size_t> rules_by_comment;
    for (const auto& [line, comment] : comments)
      ++rules_by_comment[comment.suppression.comment.begin];
    for (const auto& [line, comment] : comments) {
      if (comment.is_used) continue;
      Diagnostic diagnostic = report_unused(comment.suppression);
      // Only a comment that names this rule hides it: a bare one would always hide itself.
      const auto excuses = [](const Comment* other) { return !other->suppression.rule.empty(); };
      if (std::ranges::any_of(comments_hiding(diagnostic.mark()), excuses) ||
          is_deselected(diagnostic)) {
        continue;
      }
      // Removing the comment would take its other rules with it.
      if (rules_by_comment[comment.suppression.comment.begin] > 1) diagnostic.fix.reset();
      unused.push_back(std::move(diagnostic));
    }
  }
  return unused;
}

Filter::Comments& Filter::comments_in(const SourceFile& file) {
  const auto [known, is_new] = comments_.try_emplace(&file);
  if (is_new) {
    for (const Suppression& each : suppressions_in(file, project_)) {
      known->second.emplace(each.line, Comment{each});
    }
  }
  return known->second;
}

std::vector<Filter::Comment*> Filter::comments_hiding(const Mark& mark) {
  const Span span = mark.span;
  Comments& comments = comments_in(*span.file);
  std::vector<Comment*> hiding;
  const auto look_at_lines = [&](uint32_t first, uint32_t last) {
    for (auto each = comments.lower_bound(first); each != comments.end() && each->first <= last;
         ++each) {
      const std::string_view rule = each->second.suppression.rule;
      if (rule.empty() || rule == mark.rule) hiding.push_back(&each->second);
    }
  };
  look_at_lines(0, 0);
  look_at_lines(span.file->position(span.begin).line, span.file->position(span.end).line);
  return hiding;
}

bool Filter::is_deselected(const Diagnostic& diagnostic) const {
  const std::string& path = diagnostic.span.file->path();
  for (const Settings& nested : workspace_.nested) {
    if (!paths::is_within(path, nested.root)) continue;
    return is_deselected_by(nested, diagnostic);
  }
  return is_deselected_by(workspace_.settings, diagnostic);
}

}  // namespace scriptlint::app
