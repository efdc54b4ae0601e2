#pragma once

#include <any>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "analyzer/outcome/outcome.h"
#include "analyzer/torch/release.h"
#include "rules/diagnostic.h"

namespace scriptlint {
class Project;
struct EntryResult;
}  // namespace scriptlint

namespace scriptlint::rules {

class Index;

/// What a rule may consult beside its facts.
struct Context {
  /// Where the finding is.
  Span span;
  const Finding& finding;
  const EntryResult& entry;
  const Project& project;
  Index& index;
  torch::Version version;
};

/// What a rule has to say. Its name, severity and chain of calls are added for it.
struct Wording {
  /// The root cause, in the user's terms.
  std::string message;
  std::string label;
  /// One without a message is left out.
  std::vector<Note> notes;
  /// A change that the compiler accepts.
  std::string help;
  /// The code compiles, and quietly computes other numbers than Python does.
  bool changes_result = false;
  /// Following the help once mends each of the entry's findings with this message.
  bool shares_remedy = false;
};

using MaybeFix = std::optional<Fix>;

struct Rule {
  std::string_view name;
  /// The struct of facts that selects this rule.
  const std::type_info* facts = nullptr;
  Wording (*word)(const std::any&, const Context&) = nullptr;
  /// Null for a rule that never has a fix.
  MaybeFix (*fix)(const std::any&, const Context&) = nullptr;
};

namespace detail {
template <class Facts>
Facts facts_of(Wording (*)(const Facts&, const Context&));

template <class Facts>
MaybeFix offer(MaybeFix (*fix)(const Facts&, const Context&), const std::any& facts,
               const Context& context) {
  return fix(std::any_cast<const Facts&>(facts), context);
}
inline MaybeFix offer(MaybeFix (*fix)(const Context&), const std::any&, const Context& context) {
  return fix(context);
}
}  // namespace detail

/// The rule that `word` puts into words, for the facts that it takes, and that is mended by
/// the first of `fixes` to offer something.
template <auto word, auto... fixes>
Rule rule(std::string_view name) {
  using Facts = decltype(detail::facts_of(word));
  Rule made{name, &typeid(Facts)};
  made.word = [](const std::any& facts, const Context& context) {
    return word(std::any_cast<const Facts&>(facts), context);
  };
  if constexpr (sizeof...(fixes) > 0) {
    made.fix = [](const std::any& facts, const Context& context) -> MaybeFix {
      MaybeFix fix;
      static_cast<void>(((fix = detail::offer(fixes, facts, context)) || ...));
      return fix;
    };
  }
  return made;
}

}  // namespace scriptlint::rules
