// Export follows the one path that its samples take. Where we cannot tell which that is, we follow
// each, and a refusal is certain only if it lies on all of them.

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/targets/export/export.h"
#include "analyzer/targets/export/trace.h"

namespace scriptlint::targets {
namespace {

constexpr torch::Version first_with_export{2, 1};
constexpr torch::Version first_lenient_by_default{2, 8};
/// Older releases refuse all that the newer do, and more that we do not model.
constexpr torch::Version first_confirmed{2, 10};

constexpr size_t most_paths = 48;
constexpr uint64_t steps_for_all_paths = 4'000'000;

using Plan = std::unordered_map<uint64_t, bool>;

struct Request {
  Value subject = nullptr;
  Span call;
  const eval::Arguments* arguments = nullptr;
  bool is_strict = false;
};

struct Run {
  std::vector<Sighting> sightings;
  std::vector<Doubt> doubts;
  std::vector<Choice> choices;
  std::vector<std::string> assumptions;
  /// Set when the model's own `raise` or `assert` ends it: no export takes this path.
  std::optional<Doubt> rejection;

  const Sighting* sighting_at(Span span) const {
    const Sighting* found = nullptr;
    for (const Sighting& sighting : sightings) {
      if (sighting.finding.span == span) found = &sighting;
    }
    return found;
  }
};

void prepare_modules(Trace& trace, const std::vector<eval::Instance*>& modules,
                     bool is_mode_known) {
  Value open_mode = trace.in.boolean({});
  for (eval::Instance* module : modules) {
    for (eval::Member& member : eval::modify(trace.in, *module).attributes.all) {
      if (member.role == eval::Member::Role::Buffer && member.value->is<eval::Tensor>()) {
        facts_of(trace, member.value).data = Provenance::Data::Hidden;
      }
      if (member.value->is<eval::List>()) trace.stored_lists.emplace(member.value, member);
      // Whoever writes the call of export may well put `.eval()` before it.
      if (!is_mode_known && member.name == "training" && eval::int_of(member.value) == 1)
        member.value = open_mode;
    }
  }
}

void run_forward(Trace& trace, const Request& request) {
  const eval::Instance* const module = eval::as_module(request.subject);
  const eval::Member* const method = module ? module->cls->find("forward") : nullptr;
  const auto* const forward = (method ? method->value : request.subject)->as<eval::Function>();
  const eval::Arguments inputs = request.arguments
                                     ? sample_inputs(trace, forward, *request.arguments)
                                     : assumed_inputs(trace, forward, module ? 1 : 0);
  const Override<eval::Observer*> observed(trace.in.frames().observer, &trace);
  Value result = eval::call(trace.in, request.subject, inputs);
  // A function is one step of a model, and may give its caller anything.
  if (module) check_result(trace, forward, result, request.call);
}

Run follow(eval::Interpreter& in, const Request& request, const Plan& plan) {
  eval::Instance* const root = eval::as_module(request.subject);
  const std::vector<eval::Instance*> modules =
      root ? eval::modules_in(*root) : std::vector<eval::Instance*>{};
  const eval::Checkpoint checkpoint(in);
  const Override path(in.path(), {.plan = plan,
                                  .assumes_no_types = in.path().assumes_no_types,
                                  .answers = in.path().answers,
                                  .solutions = in.path().solutions});
  const Override place(in.here, request.call);
  const Override loop(in.frames().open_loop, {});
  const Override trying(in.frames().is_trying, false);
  const Override importing(in.is_importing, false);
  const Override speculating(in.path().is_speculating, false);

  Trace trace(in, request.is_strict);
  trace.is_in_scripted_module = root && (root->is_scripted || root->is_traced);
  Run run;
  try {
    prepare_modules(trace, modules, request.arguments != nullptr);
    run_forward(trace, request);
  } catch (const eval::Raised& raised) {
    const Doubt failure{fmt::format("`forward` raises {}{}{}", raised.type,
                                    raised.message.empty() ? "" : ": ", raised.message),
                        raised.span};
    if (raised.exception || raised.type == "AssertionError") {
      run.rejection = failure;
    } else {
      trace.doubts.push_back(failure);
    }
  } catch (const eval::CannotEvaluate& exhausted) {
    trace.doubts.push_back(exhausted.doubt);
  }
  report_lost_state(trace);
  run.sightings = std::move(trace.sightings);
  run.doubts = std::move(trace.doubts);
  run.choices = std::move(in.path().choices);
  for (const Doubt& premise : in.path().premises) run.assumptions.push_back(premise.reason);
  return run;
}

bool is_on_every_path(const std::vector<Run>& runs, Span span) {
  return std::ranges::all_of(runs, [&](const Run& run) {
    const Sighting* const sighting = run.sighting_at(span);
    return sighting ? sighting->finding.condition.empty() : run.rejection.has_value();
  });
}

/// Whether some refusal lies on every path so far, but is not yet known to lie on the others.
bool has_open_refusal(const std::vector<Run>& runs) {
  return std::ranges::any_of(runs, [&](const Run& run) {
    return std::ranges::any_of(run.sightings, [&](const Sighting& sighting) {
      return sighting.finding.is_refusal && sighting.choices > 0 &&
             is_on_every_path(runs, sighting.finding.span);
    });
  });
}

struct Exploration {
  std::vector<Run> runs;
  /// A test of which only one side was followed.
  Span unexplored;
  bool has_every_path = false;
};

/// Follows both sides of every test, and then every combination while a refusal's certainty is
/// open.
Exploration explore(eval::Interpreter& in, const Request& request) {
  struct Turn {
    Plan plan;
    Span test;
  };
  const Override steps(in.budget().steps, 0);
  const Override limit(in.budget().step_limit, steps_for_all_paths);
  Exploration found;
  std::deque<Turn> new_sides{Turn{}};
  std::deque<Turn> combinations;
  std::set<std::pair<uint64_t, bool>> sides_taken;
  while (found.runs.size() < most_paths && in.budget().steps < steps_for_all_paths / 2) {
    std::deque<Turn>& waiting = new_sides.empty() ? combinations : new_sides;
    if (waiting.empty() || (new_sides.empty() && !has_open_refusal(found.runs))) break;
    const Plan given = std::move(waiting.front().plan);
    waiting.pop_front();
    const Run& run = found.runs.emplace_back(follow(in, request, given));
    Plan plan;
    for (const Choice& choice : run.choices) {
      if (!given.contains(choice.question)) {
        plan[choice.question] = !choice.answer;
        const bool is_new =
            sides_taken.emplace(eval::fingerprint_of(choice.span), !choice.answer).second;
        (is_new ? new_sides : combinations).push_back({plan, choice.span});
      }
      plan[choice.question] = choice.answer;
    }
  }
  if (!new_sides.empty()) found.unexplored = new_sides.front().test;
  found.has_every_path = new_sides.empty() && combinations.empty();
  return found;
}

/// "when `self.training` is true": the last choice before the sighting that another path avoids it
/// by.
std::string condition_of(const std::vector<Run>& runs, const Run& run, const Sighting& sighting) {
  for (size_t index = sighting.choices; index-- > 0;) {
    const Choice& choice = run.choices[index];
    const auto avoids = [&](const Run& other) {
      return !other.rejection && !other.sighting_at(sighting.finding.span) &&
             std::ranges::any_of(other.choices, [&](const Choice& theirs) {
               return theirs.question == choice.question && theirs.answer != choice.answer;
             });
    };
    if (std::ranges::any_of(runs, avoids)) return "when " + choice.description;
  }
  return "if the sample inputs lead here";
}

template <class T>
void add_new(std::vector<T>& all, const std::vector<T>& more) {
  for (const T& item : more) {
    if (std::ranges::find(all, item) == all.end()) all.push_back(item);
  }
}

void merge(const Exploration& found, ExportResult& result) {
  std::vector<Finding>& findings = result.outcome.findings;
  for (const Run& run : found.runs) {
    add_new(result.outcome.doubts, run.doubts);
    add_new(result.assumptions, run.assumptions);
    for (const Sighting& sighting : run.sightings) {
      const Span span = sighting.finding.span;
      if (run.sighting_at(span) != &sighting ||
          std::ranges::count(findings, span, &Finding::span) > 0)
        continue;
      Finding& finding = findings.emplace_back(sighting.finding);
      const bool is_certain =
          sighting.choices == 0 || (found.has_every_path && is_on_every_path(found.runs, span));
      if (finding.is_refusal && finding.condition.empty() && !is_certain) {
        finding.condition = condition_of(found.runs, run, sighting);
      }
    }
  }
  const auto& rejection = found.runs.front().rejection;
  if (rejection &&
      std::ranges::all_of(found.runs, [](const Run& run) { return run.rejection.has_value(); })) {
    result.outcome.doubts.push_back(*rejection);
  }
  if (found.unexplored)
    result.outcome.doubts.push_back({"`forward` has too many paths to follow", found.unexplored});
}

}  // namespace

ExportResult check_export(eval::Interpreter& in, eval::Object& subject, Span call,
                          const eval::Arguments* arguments) {
  ExportResult result;
  std::vector<Doubt>& doubts = result.outcome.doubts;
  if (in.version() < first_with_export) {
    doubts.push_back({fmt::format("torch {} has no `torch.export`", in.version().str()), call});
    return result;
  }
  // A class that the project scripts is plain Python to export, and is followed where it is used.
  if (subject.is<eval::Class>() && arguments == nullptr) return result;
  const eval::Instance* const module = eval::as_module(&subject);
  if (module == nullptr && (arguments || !subject.is<eval::Function>())) {
    const auto* const unknown = subject.as<eval::Unknown>();
    doubts.push_back(unknown ? unknown->doubt
                             : Doubt{"we cannot tell which module is exported here", call});
    return result;
  }
  if (module && (module->is_scripted || module->is_traced ||
                 module->cls->derives_from("torch.jit.ScriptModule"))) {
    result.outcome.findings.push_back(
        {ScriptedModule{module->cls->name, true, module->origin}, call});
  }

  Request request{&subject, call, arguments, in.version() < first_lenient_by_default};
  if (Value strict = arguments ? arguments->keyword("strict") : nullptr) {
    const std::optional<bool> known = eval::known_truth(in, strict);
    if (!known) {
      doubts.push_back({"we cannot tell whether this export is strict", call});
      return result;
    }
    request.is_strict = *known;
  }
  merge(explore(in, request), result);
  if (in.version() < first_confirmed) {
    doubts.push_back(
        {fmt::format("before torch {}, export refuses more than we check", first_confirmed.str()),
         call});
  }
  return result;
}

}  // namespace scriptlint::targets
