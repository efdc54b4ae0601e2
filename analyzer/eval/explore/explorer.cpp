#include "analyzer/eval/explore/explorer.h"

#include <algorithm>

#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {

std::optional<Plan> Explorer::next() {
  std::deque<Branch>& waiting = new_sides_.empty() ? others_ : new_sides_;
  if (waiting.empty() || tried_ == most_paths_) return std::nullopt;
  current_ = std::move(waiting.front().plan);
  waiting.pop_front();
  ++tried_;
  return current_;
}

void Explorer::record(std::span<const Choice> choices) {
  Plan plan = current_;
  for (const Choice& choice : choices) {
    if (current_.contains(choice.question)) continue;
    plan[choice.question] = !choice.answer;
    const bool is_new = sides_planned_.emplace(fingerprint_of(choice.span), !choice.answer).second;
    // This one will never be run, so it can stand for all that branch off later.
    const bool is_last = plan.size() > current_.size() + most_paths_;
    if (is_last) plan.erase(choice.question);
    (is_new && !is_last ? new_sides_ : others_).push_back({plan, choice.span});
    if (is_last) return;
    plan[choice.question] = choice.answer;
  }
}

std::optional<Doubt> Explorer::untried(std::span<const std::vector<Choice>* const> settled) const {
  for (const std::deque<Branch>* waiting : {&new_sides_, &others_}) {
    for (const Branch& branch : *waiting) {
      const auto is_planned = [&](const Choice& choice) {
        const auto planned = branch.plan.find(choice.question);
        return planned != branch.plan.end() && planned->second == choice.answer;
      };
      const auto covers = [&](const std::vector<Choice>* choices) {
        return std::ranges::all_of(*choices, is_planned);
      };
      if (std::ranges::none_of(settled, covers)) {
        return Doubt{"it hangs on more unknown values than can be tried", branch.test,
                     Doubt::Kind::UntriedPath};
      }
    }
  }
  return std::nullopt;
}

}  // namespace scriptlint::eval
