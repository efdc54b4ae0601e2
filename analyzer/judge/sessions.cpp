#include "analyzer/judge/sessions.h"

#include <algorithm>
#include <numeric>

#include "analyzer/eval/imports/module_table.h"

namespace scriptlint::judging {
namespace {

constexpr size_t most_idle = 16;
/// Bounds the memory of the idle sessions together.
constexpr uint64_t most_idle_steps = 1'500'000;

uint64_t steps_of(const std::unique_ptr<Session>& session) {
  eval::Interpreter& in = session->interpreter;
  return in.budget().steps + session->traced_steps + in.modules().steps;
}

/// Whether it holds so much garbage that its imports are worth running again.
bool is_worn(Session& session) {
  eval::Interpreter& in = session.interpreter;
  return in.budget().steps + session.traced_steps >=
         std::clamp<uint64_t>(20 * in.modules().steps, 1'000'000, 3'000'000);
}

}  // namespace

std::unique_ptr<Session> SessionPool::take(const torch::Release& release, eval::Path& path) {
  const auto is_planned = [&](const Choice& choice) {
    return questions_met_.contains(choice.question) &&
           path.planned_answer(choice.question) == choice.answer;
  };
  const auto fitting = std::ranges::find_if(idle_, [&](const auto& session) {
    const auto was_read = [&](uint16_t input) {
      return session->interpreter.modules().inputs_read.contains(input);
    };
    return &session->interpreter.release() == &release &&
           std::ranges::none_of(path.open_inputs, was_read) &&
           std::ranges::all_of(session->interpreter.modules().choices, is_planned);
  });
  if (fitting == idle_.end()) return nullptr;
  std::unique_ptr<Session> taken = std::move(*fitting);
  idle_.erase(fitting);
  path.choices = taken->interpreter.modules().choices;
  path.solutions = taken->interpreter.modules().solutions;
  for (const Choice& choice : path.choices) path.answers.emplace(choice.question, choice.answer);
  return taken;
}

void SessionPool::give_back(std::unique_ptr<Session> session) {
  const eval::ModuleTable& modules = session->interpreter.modules();
  for (const Choice& choice : modules.choices) questions_met_.insert(choice.question);
  if (is_worn(*session) || modules.serves_one_run) return;
  const auto is_full = [&] {
    return idle_.size() >= most_idle ||
           std::transform_reduce(idle_.begin(), idle_.end(), uint64_t{0}, std::plus{}, steps_of) >
               most_idle_steps;
  };
  while (is_full()) idle_.erase(idle_.begin());
  idle_.push_back(std::move(session));
}

}  // namespace scriptlint::judging
