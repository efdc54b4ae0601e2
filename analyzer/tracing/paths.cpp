// Runs a policy once for each way through the code, and draws one conclusion.

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/explorer.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/tracing/run.h"

namespace scriptlint::tracing {
namespace {

constexpr size_t most_paths = 48;
constexpr uint64_t steps_for_all_paths = 4'000'000;
/// Once the verdict is bound to be undetermined, more paths only add warnings.
constexpr uint64_t steps_without_hope = 100'000;

void prepare_modules(Run& run) {
  const auto* const method = run.request.subject->as<eval::BoundMethod>();
  eval::Instance* const root = eval::as_module(method ? method->self : run.request.subject);
  if (root == nullptr) return;
  Value open_mode = run.in.boolean({});
  for (eval::Instance* module : eval::modules_in(*root)) {
    if (module->is_quantized)
      doubt(run, "which operators take quantized tensors is not modelled", run.request.call);
    for (const eval::Member& member : module->attributes.all) {
      if (member.role == eval::Member::Role::Buffer && member.value->is<eval::Tensor>())
        eval::modify(run.in, *member.value->as<eval::Tensor>()).contents.sources = {
            Sources::Weights};
      const auto* const tensor = member.value->as<eval::Tensor>();
      if (tensor && tensor->is_uninitialized && run.request.is_mode_known && !run.manner.is_dynamo)
        doubt(run, "a lazy layer must run once before it is traced", module->origin);
      if (member.value->is<eval::List>() && !run.stored_lists.contains(member.value))
        run.stored_lists.add(member.value) = member;
    }
    // Whoever writes the call of the tracer may well put `.eval()` before it.
    const eval::Member* const mode = module->attributes.find("training");
    if (!run.request.is_mode_known && mode && eval::int_of(mode->value) == 1)
      eval::modify(run.in, *module).attributes.find("training")->value = open_mode;
  }
}

struct FollowedPath {
  PathOutcome found;
  /// The choices that led to its first certain refusal. Whatever follows them is refused too.
  std::optional<std::vector<Choice>> refused_after;
};

FollowedPath follow(eval::Interpreter& in, const Request& request, const PolicyMaker& make_policy,
                    const eval::Plan& plan) {
  const eval::Checkpoint checkpoint(in);
  const Override path(in.path(), {.plan = plan,
                                  .assumes_no_types = in.path().assumes_no_types,
                                  .answers = in.path().answers,
                                  .solutions = in.path().solutions});
  // The callers' frames count the choices of the outer path.
  const Override depth(in.frames().first_of_import, in.frames().call_stack.size());
  const Override place(in.here, request.call);
  const Override loop(in.frames().open_loop, {});
  const Override trying(in.frames().is_trying, false);
  const Override fallible(in.frames().fallible_try, {});
  const Override expecting(in.frames().expects_exception, false);
  const Override<eval::Observer*> unobserved(in.frames().observer, nullptr);
  const Override importing(in.is_importing, false);

  Run run(in, request);
  const std::unique_ptr<Policy> policy = make_policy(run);
  run.policy = policy.get();
  bool is_dead_end = false;
  try {
    prepare_modules(run);
    policy->trace();
  } catch (const eval::Raised& raised) {
    if (!policy->explains(raised)) {
      // No sample takes a path that raises in plain Python too.
      is_dead_end = true;
      doubt(run,
            fmt::format("the traced code raises {}{}{}", raised.type,
                        raised.message.empty() ? "" : ": ", raised.message),
            raised.span);
    }
  } catch (const eval::CannotEvaluate& failure) {
    is_dead_end = failure.is_dead_end;
    run.outcome.doubts.push_back(failure.doubt);
  }
  std::ranges::copy(in.path().premises, std::back_inserter(run.outcome.doubts));

  FollowedPath followed{{std::move(run.outcome), std::move(in.path().choices), {}, is_dead_end}};
  if (const std::optional<size_t> count = run.choices_before_refusal) {
    const auto first = followed.found.choices.begin();
    followed.refused_after.emplace(first, first + static_cast<ptrdiff_t>(*count));
  }
  return followed;
}

}  // namespace

Outcome follow_paths(eval::Interpreter& in, const Request& request,
                     const PolicyMaker& make_policy) {
  const Override steps(in.budget().steps, 0);
  const Override limit(in.budget().step_limit, steps_for_all_paths);
  eval::Explorer explorer(most_paths);
  std::deque<FollowedPath> paths;
  std::vector<const std::vector<Choice>*> refused;
  bool has_hope = true;
  while (in.budget().steps < steps_for_all_paths / 2) {
    // Code that no path has seen may hold more findings. New combinations only settle a verdict.
    const bool is_open = explorer.untried(refused) && (explorer.may_finish() || !refused.empty());
    const std::optional<eval::Plan> plan =
        explorer.has_new_side() || is_open ? explorer.next() : std::nullopt;
    if (!plan) break;
    const FollowedPath& path = paths.emplace_back(follow(in, request, make_policy, *plan));
    explorer.record(path.found.choices);
    if (path.refused_after) refused.push_back(&*path.refused_after);
    has_hope &= path.found.is_dead_end || verdict_of(path.found.outcome) != Verdict::Undetermined;
    if (!(has_hope && (explorer.may_finish() || !refused.empty())) &&
        in.budget().steps > steps_without_hope)
      break;
  }
  in.path().traced_steps += in.budget().steps;
  std::vector<const PathOutcome*> outcomes;
  outcomes.reserve(paths.size());
  for (const FollowedPath& path : paths) outcomes.push_back(&path.found);
  return conclude(outcomes, explorer.untried(refused)).outcome;
}

}  // namespace scriptlint::tracing
