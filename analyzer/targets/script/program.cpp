#include "analyzer/targets/script/program.h"

#include <algorithm>
#include <set>

#include "analyzer/eval/interpreter.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/reuse.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

constexpr int max_depth = 1'000;
constexpr size_t max_steps = 2'000'000;
constexpr size_t max_reports = 5'000;
constexpr int max_underlined_lines = 6;

/// A long statement is underlined on its first line, which is the one that the compiler names.
Span clipped(Span span) {
  const std::string_view text = span.text();
  const size_t first_end = text.find('\n');
  if (first_end != std::string_view::npos && std::ranges::count(text, '\n') >= max_underlined_lines)
    span.end = span.begin + static_cast<uint32_t>(first_end);
  return span;
}

Report& add_report(Context& context, Span span, std::any facts, bool is_refusal) {
  const Span place = clipped(span);
  // An unrolled loop meets one fault once for each item.
  const auto same = std::ranges::find_if(context.unit.reports, [&](const Report& earlier) {
    return earlier.finding.span == place && earlier.finding.facts.type() == facts.type();
  });
  if (same != context.unit.reports.end()) return *same;
  if (context.program.reports_made >= max_reports)
    throw OverBudget("there are too many findings to list", span);
  Report& report = context.unit.reports.emplace_back();
  report.finding = {.facts = std::move(facts), .span = place, .is_refusal = is_refusal};
  report.order = context.program.reports_made++;
  return report;
}

}  // namespace

Program::Program(eval::Interpreter& interpreter, const ScriptOptions& options)
    : interpreter(interpreter), options(options), release(interpreter.release()) {}

Program::~Program() = default;

Unit& Program::add_unit(std::string name, Span header) {
  return units.emplace_back(
      Unit{.index = units.size(), .call = call, .name = std::move(name), .header = header});
}

Nesting::Nesting(Program& program, Span place) : program_(program) {
  if (program.depth >= max_depth)
    throw OverBudget("calls, submodules and expressions nest too deeply to check", place);
  if (++program.steps > max_steps)
    throw OverBudget("the unrolled code is too large to check", place);
  ++program.depth;
}

bool Context::has(torch::Feature feature) const { return program.release.has(feature); }

Conversions Context::conversions() const {
  return {.bool_as_number = has(torch::Feature::BoolAsNumber),
          .wider_dict_values = has(torch::Feature::WiderDictValues)};
}

Report* refuse(Context& context, Span span, std::any facts, Cause cause) {
  if (context.is_speculative) {
    doubt(context, "this is refused unless a test that we cannot decide drops it", span);
    context.unit.doubts.back().kind = Doubt::Kind::PossibleRefusal;
    return nullptr;
  }
  Report& report = add_report(context, span, std::move(facts), true);
  report.cause = std::move(cause);
  if (const std::string_view guessed = context.unit.guessed_attribute; !guessed.empty())
    report.finding.condition = "if `" + std::string(guessed) + "` is a bool, and not a tensor";
  return &report;
}

void warn(Context& context, Span span, std::any facts, Cause cause) {
  if (!context.is_speculative)
    add_report(context, span, std::move(facts), false).cause = std::move(cause);
}

void warn_python_callers(Context& context, Span span, std::any facts) {
  if (context.is_speculative) return;
  add_report(context, span, std::move(facts), false).needs_python_caller = true;
}

bool require(Context& context, torch::Feature feature, Span span) {
  if (context.has(feature)) return true;
  refuse(context, span, MissingFeature{feature});
  return false;
}

void doubt(Context& context, std::string reason, Span span) {
  context.unit.doubts.push_back({std::move(reason), clipped(span)});
}

void doubt(Context& context, const eval::Unknown& value, Span place) {
  if (value.assumption) return;
  Doubt& passed = context.unit.doubts.emplace_back(value.doubt);
  passed.span = clipped(passed.span ? passed.span : place);
}

void note_use(Context& context, Use::Kind kind, Span span) {
  if (!context.is_speculative) context.unit.uses.push_back({kind, clipped(span)});
}

void note_pitfall(Context& context, Pitfall::Kind kind, Span span, std::string_view name) {
  if (!context.is_speculative && !(context.may_be_folded && kind == Pitfall::Kind::PythonCall))
    context.unit.pitfalls.push_back({kind, clipped(span), std::string(name)});
}

void note_conversion(Context& context, const Typed& value, const Type& target) {
  if (!value.type.is(TypeKind::Tensor)) return;
  const TypeKind kind = target.is(TypeKind::Optional) ? target.element().kind() : target.kind();
  if (kind == TypeKind::Int) note_pitfall(context, Pitfall::Kind::TensorAsInt, value.span);
  if (kind == TypeKind::Float || kind == TypeKind::Scalar)
    note_pitfall(context, Pitfall::Kind::TensorAsNumber, value.span);
}

void reach(Context& context, const Unit& target, Span span) {
  meet_again(context.program, target);
  context.unit.edges.push_back({&target, clipped(span), !context.is_speculative,
                                context.unit.reports.size(), context.may_be_folded});
}

bool is_refused(const Unit& unit) {
  std::vector<const Unit*> waiting{&unit};
  std::set<const Unit*> seen{&unit};
  while (!waiting.empty()) {
    const Unit& next = *waiting.back();
    waiting.pop_back();
    if (std::ranges::any_of(next.reports, [](const Report& r) { return r.finding.is_refusal; }))
      return true;
    for (const Unit::Edge& edge : next.edges) {
      if (edge.is_certain && seen.insert(edge.target).second) waiting.push_back(edge.target);
    }
  }
  return false;
}

}  // namespace scriptlint::script
