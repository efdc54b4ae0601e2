#include "rules/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "analyzer/project/project.h"
#include "embedded/rule_pages.h"
#include "rules/chain.h"
#include "rules/evidence/index.h"
#include "rules/families.h"
#include "rules/fixes/fixes.h"

namespace scriptlint::rules {
namespace {

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (const auto family :
         {after_rules, call_rules, export_rules, hazard_rules, mobile_rules, module_rules,
          name_rules, syntax_rules, trace_rules, compile_rules, tvm_rules, type_rules}) {
      std::ranges::copy(family(), std::back_inserter(all));
    }
    return all;
  }();
  return rules;
}

const Rule& rule_for(const std::any& facts) {
  for (const Rule& rule : all_rules()) {
    if (*rule.facts == facts.type()) return rule;
  }
  throw std::logic_error(fmt::format("no rule words the facts {}", facts.type().name()));
}

std::string with_condition(std::string message, const Finding& finding) {
  if (finding.condition.empty()) return message;
  return fmt::format("{} ({}{})", message, finding.is_refusal ? "fails to compile " : "",
                     finding.condition);
}

/// Shows no stretch of code twice.
void add_notes(Diagnostic& diagnostic, std::vector<Note> notes) {
  for (Note& note : notes) {
    const auto says_the_same = [&](const Note& other) {
      return other.message == note.message && (other.span == note.span || !other.span);
    };
    if (note.message.empty() || std::ranges::any_of(diagnostic.notes, says_the_same)) continue;
    if (diagnostic.span.contains(note.span) && note.message.ends_with(" here")) continue;
    if (note.span == diagnostic.span) note.span = {};
    diagnostic.notes.push_back(std::move(note));
  }
}

}  // namespace

std::span<const std::string_view> rule_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all{invalid_python_rule, unused_suppression_rule};
    for (const Rule& rule : all_rules()) all.push_back(rule.name);
    std::ranges::sort(all);
    return all;
  }();
  return names;
}

std::string_view page(std::string_view rule) {
  if (!std::ranges::binary_search(rule_names(), rule)) return {};
  const std::string file_name = fmt::format("{}.md", rule);
  for (const embedded::File& file : embedded::rule_pages()) {
    if (file.name == file_name) return file.contents;
  }
  return {};
}

Diagnostic diagnose(const Finding& finding, const EntryResult& entry, Index& index,
                    torch::Version version) {
  const Rule& rule = rule_for(finding.facts);
  const Context context{finding.span, finding, entry, index.project(), index, version};
  Wording wording = rule.word(finding.facts, context);

  Diagnostic diagnostic;
  diagnostic.rule = rule.name;
  diagnostic.severity =
      finding.is_refusal && finding.condition.empty() ? Severity::Error : Severity::Warning;
  diagnostic.message = with_condition(std::move(wording.message), finding);
  diagnostic.span = finding.span;
  diagnostic.label = std::move(wording.label);
  diagnostic.help = std::move(wording.help);
  diagnostic.changes_result = wording.changes_result;
  diagnostic.shares_remedy = wording.shares_remedy;
  add_notes(diagnostic, std::move(wording.notes));
  add_notes(diagnostic, chain_notes(context));

  try {
    if (rule.fix && finding.span) diagnostic.fix = rule.fix(finding.facts, context);
  } catch (const TooManyCallers&) {
    diagnostic.fix.reset();
  }
  if (finding.warning && finding.warning->span) {
    Diagnostic warning = diagnose(*finding.warning, entry, index, version);
    diagnostic.warning = warning.mark();
    if (!diagnostic.fix) diagnostic.fix = std::move(warning.fix);
  }
  return diagnostic;
}

Diagnostic diagnose(const FileProblem& problem) {
  Diagnostic diagnostic;
  diagnostic.rule = invalid_python_rule;
  diagnostic.message = problem.message;
  diagnostic.span = problem.span;
  diagnostic.help =
      "the function or statement that holds it is not checked until Python can read it";
  return diagnostic;
}

Diagnostic unused_suppression(Span comment, std::string_view rule) {
  Diagnostic diagnostic;
  diagnostic.rule = unused_suppression_rule;
  diagnostic.severity = Severity::Warning;
  diagnostic.span = comment;
  diagnostic.fix = fixes::remove_suppression(comment);
  if (rule.empty()) {
    diagnostic.message = "this suppression hides nothing";
    diagnostic.help = "remove the comment";
  } else if (std::ranges::binary_search(rule_names(), rule)) {
    diagnostic.message = fmt::format("there is no `{}` here to suppress", rule);
    diagnostic.help = fmt::format("remove the suppression of `{}`", rule);
  } else {
    diagnostic.fix.reset();
    diagnostic.message = fmt::format("`{}` is not a rule, so it suppresses nothing", rule);
  }
  return diagnostic;
}

}  // namespace scriptlint::rules
