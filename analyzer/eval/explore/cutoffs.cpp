#include "analyzer/eval/explore/cutoffs.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <utility>

#include "analyzer/eval/explore/read_only.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/import_graph.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/language/observer.h"
#include "analyzer/eval/values/escape.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

size_t most_questions(Interpreter& in, const Function& function, Span definition) {
  // Cutting off what builds a module is sure to cost the verdict.
  if (function.owner && function.name == "__init__" && function.owner->is_module) return 6;
  const bool is_own = ImportGraph::is_first_party(import_graph(in).file(definition.file->path()));
  return is_own ? 4 : 2;
}

/// Cutting off a call that holds a model or its settings would nearly always matter.
bool may_cut_early(const Path& path, const Function& function, const Arguments& arguments) {
  const auto may_change = [](const Argument& argument) {
    return argument.value->is<Instance>() || argument.value->is<List>() ||
           argument.value->is<Dict>();
  };
  return path.early_cutoffs.are_allowed && !path.early_cutoffs.exempt.contains(function.name) &&
         std::ranges::none_of(arguments.positional, may_change) &&
         std::ranges::none_of(arguments.keywords, may_change);
}

/// Zero if the same arguments may well take it another way.
uint64_t fingerprint_of_call(const Function& function, const Arguments& arguments) {
  uint64_t call = mix(function.serial, arguments.size());
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given) {
      Value value = argument.value;
      const bool is_plain = is_open(*value) || is_number(value) || value->is<Str>() ||
                            value->is<None>() || value->is<External>();
      if (!is_plain) return 0;
      call = mix(mix(call, fingerprint_of(argument.name)), fingerprint_of(value));
    }
  }
  return call;
}

}  // namespace

Value cut_off_again(Interpreter& in, Function& function, const Arguments& arguments) {
  const Path& path = in.path();
  if (path.calls_cut_off.empty() || path.is_speculating || observer_of(in)) return nullptr;
  const bool* const was_early = path.calls_cut_off.find(fingerprint_of_call(function, arguments));
  return was_early ? cut_off(in, function, arguments, path.choices.size(), *was_early) : nullptr;
}

std::optional<CutOff> call_to_cut_off(Interpreter& in, const Object& tested) {
  if (tested.assumption || observer_of(in)) return std::nullopt;
  const Path& path = in.path();
  const Frames& frames = in.frames();
  bool is_innermost = true;
  size_t allowed = 0;
  for (size_t depth = frames.call_stack.size(); depth-- > frames.first_of_import;) {
    const Function& function = *frames.call_stack[depth];
    const Span definition = function.definition ? function.definition->span : Span();
    // A generator may be running the body of its caller's `with`.
    if (!definition || function.definition->is_generator) continue;
    const auto is_within = [&](Span goal) { return definition.contains(goal); };
    if (std::ranges::any_of(path.goals, is_within)) break;
    const auto asked = static_cast<size_t>(std::count_if(
        path.choices.begin() + static_cast<ptrdiff_t>(frames.calls[depth].first_choice),
        path.choices.end(), std::not_fn(&Choice::is_assumed)));
    // A caller must allow what its callee does.
    allowed = std::max(allowed, most_questions(in, function, definition));
    if (path.skipped.contains(function.definition) || asked >= allowed) return CutOff{depth};
    if (std::exchange(is_innermost, false) && !in.is_importing &&
        may_cut_early(path, function, *frames.calls[depth].arguments))
      return CutOff{depth, true};
  }
  return std::nullopt;
}

Value cut_off(Interpreter& in, Function& function, const Arguments& arguments, size_t first_choice,
              bool is_early) {
  Path& path = in.path();
  if (const uint64_t call = fingerprint_of_call(function, arguments))
    path.calls_cut_off[call] = is_early;
  Effects effects;
  add_effects(in, &function, effects);
  if (is_early) {
    path.cut_early[function.name] |= !effects.changed.empty() || !effects.rebound.empty();
  } else {
    path.skipped.insert(function.definition);
  }
  const auto is_imports = [&](const Choice& choice) {
    return std::ranges::count(in.modules().choices, choice.question, &Choice::question) > 0;
  };
  const auto taken_back = std::stable_partition(
      path.choices.begin() + static_cast<ptrdiff_t>(first_choice), path.choices.end(), is_imports);
  for (const Choice& choice : std::span(taken_back, path.choices.end())) {
    path.answers.erase(choice.question);
    if (const auto equation = path.equations.find(choice.question);
        equation != path.equations.end())
      path.solutions.erase(equation->second.unknown);
  }
  path.choices.erase(taken_back, path.choices.end());

  const Doubt doubt{
      fmt::format("what `{}` does hangs on more unknown values than can be tried", function.name),
      in.here, Doubt::Kind::UntriedPath, function.name};
  forget(in, effects, doubt);
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given) {
      if (!only_reads_module(in, function, arguments, argument)) escape(in, argument.value, doubt);
    }
  }
  return in.unknown_because(doubt);
}

void note_use(Interpreter& in, const Object& value) {
  const Unknown* const unknown = unknown_behind(value);
  if (unknown == nullptr || unknown->doubt.kind != Doubt::Kind::UntriedPath) return;
  const auto cut = in.path().cut_early.find(unknown->doubt.subject);
  if (cut != in.path().cut_early.end()) cut->second = true;
}

}  // namespace scriptlint::eval
