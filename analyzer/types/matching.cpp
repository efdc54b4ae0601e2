#include "analyzer/types/matching.h"

#include <algorithm>

#include "analyzer/types/relations.h"

namespace scriptlint {
namespace {

using enum TypeKind;
// A `std::string_view` knows its length, so most comparisons with one end there.
using std::string_view_literals::operator""sv;

/// The types that a generic operator's variables stand for in one call.
class Bindings {
 public:
  bool bind(const Type& formal, const Type& actual) {
    if (!formal.contains(Variable)) return true;
    if (formal.is(Variable)) {
      if (const Type* bound = find(formal.name())) return unify(*bound, actual).has_value();
      bound_.emplace_back(formal.name(), actual);
      return true;
    }
    if (actual.is_unknown()) {
      return std::ranges::all_of(formal.parts(),
                                 [&](const Type& part) { return bind(part, actual); });
    }
    if (formal.is(Optional)) return actual.is(None) || bind(formal.element(), without_none(actual));
    if (formal.is(List) && actual.is(Tuple)) {
      const std::optional<Type> element = unify_all(actual.parts());
      return element && bind(formal.element(), *element);
    }
    return actual.is(formal.kind()) &&
           std::ranges::equal(formal.parts(), actual.parts(),
                              [&](const Type& f, const Type& a) { return bind(f, a); });
  }

  Type substitute(const Type& formal) const {
    if (!formal.contains(Variable)) return formal;
    if (formal.is(Variable)) {
      const Type* bound = find(formal.name());
      return bound ? *bound : Type();
    }
    std::vector<Type> parts;
    for (const Type& part : formal.parts()) parts.push_back(substitute(part));
    return formal.with_parts(std::move(parts));
  }

  void clear() { bound_.clear(); }

 private:
  const Type* find(std::string_view name) const {
    for (const auto& [variable, type] : bound_) {
      if (variable == name) return &type;
    }
    return nullptr;
  }

  std::vector<std::pair<std::string_view, Type>> bound_;
};

/// A dtype is an int to the compiler, so it would take these for their neighbours, and skips them.
bool is_skipped(const Signature& signature) {
  return (signature.overload == "dtype"sv && signature.name == "aten::view"sv) ||
         (signature.overload == "unary_out"sv &&
          (signature.name == "aten::max"sv || signature.name == "aten::min"sv));
}

/// Holds one signature after another against one call's arguments.
class Matcher {
 public:
  Matcher(std::span<const Argument> arguments, MatchRules rules)
      : arguments_(arguments), rules_(rules) {}

  /// The match if there is no mismatch, or else null. It lasts until the next attempt.
  Match* accept(const Signature& signature, bool converts) {
    attempt(signature, converts, /*stop_early=*/true);
    return match_.mismatches.empty() ? &match_ : nullptr;
  }

  /// The match with all its mismatches.
  const Match& explain(const Signature& signature) {
    attempt(signature, /*converts=*/true, /*stop_early=*/false);
    return match_;
  }

 private:
  void attempt(const Signature& signature, bool converts, bool stop_early) {
    conversions_ = {converts, rules_.bool_as_number, rules_.wider_dict_values};
    is_used_.assign(arguments_.size(), false);
    bindings_.clear();
    match_.signature = &signature;
    match_.mismatches.clear();
    match_.omitted.clear();
    for (size_t i = 0; i < signature.parameters.size(); ++i) {
      fill(i);
      if (stop_early && !match_.mismatches.empty()) return;
    }
    note_leftovers();
    match_.result = bindings_.substitute(signature.result);
  }
  template <class Predicate>
  std::optional<size_t> next_unused(Predicate is_wanted) const {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (!is_used_[i] && is_wanted(arguments_[i])) return i;
    }
    return std::nullopt;
  }

  std::optional<size_t> next_positional() const {
    return next_unused([](const Argument& a) { return a.keyword.empty() && !a.is_receiver; });
  }

  std::optional<size_t> keyword_for(const Parameter& parameter) const {
    const bool is_input = rules_.input_names_self && parameter.name == "self"sv &&
                          match_.signature->name.starts_with("aten::");
    return next_unused([&](const Argument& a) {
      return a.keyword == parameter.name || (is_input && a.keyword == "input");
    });
  }

  void fill(size_t position) {
    const Parameter& parameter = match_.signature->parameters[position];
    std::optional<size_t> index;
    if (parameter.name == "self"sv) {
      index = next_unused([](const Argument& a) { return a.is_receiver; });
    }
    if (!index && !parameter.keyword_only) {
      index = next_positional();
      if (index && gathers_the_rest(position, *index)) {
        for (; index; index = next_positional()) pass(*index, parameter, parameter.type.element());
        return;
      }
    }
    if (!index) index = keyword_for(parameter);

    if (index) {
      pass(*index, parameter, parameter.type);
    } else if (parameter.has_default) {
      match_.omitted.push_back(&parameter);
    } else {
      match_.mismatches.push_back({Mismatch::Kind::Missing, 0, &parameter, parameter.type});
    }
  }

  /// A last list parameter takes separate arguments, as in `torch.zeros(2, 3)`.
  bool gathers_the_rest(size_t position, size_t index) const {
    const auto& parameters = match_.signature->parameters;
    const Parameter& parameter = parameters[position];
    const bool is_last = position + 1 == parameters.size() || parameters[position + 1].keyword_only;
    if (!conversions_.implicit || !is_last || !parameter.type.is(List) ||
        parameter.broadcast_size > 0 || parameter.type.element().is(Variable)) {
      return false;
    }
    const Type& first = arguments_[index].type;
    // A tuple that does not fit is refused either way, and reads better as a whole.
    const bool is_whole = first.is(Tuple) && !parameter.type.element().is(Tuple);
    return first.is_unknown() ||
           (!first.is(List) && !is_whole && !converts_to(first, parameter.type, conversions_));
  }

  void pass(size_t index, const Parameter& parameter, const Type& formal) {
    is_used_[index] = true;
    const Argument& argument = arguments_[index];
    if (formal.is(Tensor) && argument.type.is(Tensor)) return;
    const Type required = without_none(formal);
    Type actual = argument.type;
    if (parameter.broadcast_size > 0 && required.is(List) && required.element() == actual &&
        (actual.is(Int) || actual.is(Float))) {
      actual = required;
    }
    const bool binds = bindings_.bind(formal, actual);
    const Type expected = bindings_.substitute(formal);
    const bool fits = (argument.is_empty_list && required.is(List)) ||
                      converts_to(actual, expected, conversions_);
    if (!binds || !fits) {
      match_.mismatches.push_back({Mismatch::Kind::WrongType, index, &parameter, expected});
    }
  }

  void note_leftovers() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (is_used_[i]) continue;
      if (!arguments_[i].keyword.empty()) {
        match_.mismatches.push_back({Mismatch::Kind::UnknownKeyword, i});
      } else if (!match_.signature->is_variadic || arguments_[i].is_receiver) {
        match_.mismatches.push_back({Mismatch::Kind::TooMany, i});
      }
    }
  }

  std::span<const Argument> arguments_;
  MatchRules rules_;
  Conversions conversions_;
  std::vector<uint8_t> is_used_;
  Bindings bindings_;
  Match match_;
};

/// How unlikely it is that the user meant this overload.
int distance(const Match& match, std::span<const Argument> arguments) {
  const auto is_sequence = [](const Type& type) {
    return without_none(type).is(List) || without_none(type).is(Tuple);
  };
  int total = 0;
  for (const Mismatch& mismatch : match.mismatches) {
    if (mismatch.kind != Mismatch::Kind::WrongType) {
      total += 10;
    } else {
      // The first argument says which family of overloads is meant.
      total += mismatch.argument == 0 ? 8 : 6;
      if (is_sequence(mismatch.expected) != is_sequence(arguments[mismatch.argument].type)) ++total;
    }
  }
  return total;
}

Match nearest_miss(std::span<const Signature> overloads, std::span<const Argument> arguments,
                   MatchRules rules) {
  std::optional<Match> nearest;
  bool results_agree = true;
  Matcher matcher(arguments, rules);
  for (const Signature& signature : overloads) {
    if (is_skipped(signature)) continue;
    const Match& match = matcher.explain(signature);
    if (!nearest || distance(match, arguments) < distance(*nearest, arguments)) {
      nearest = match;
      results_agree = true;
    } else if (distance(match, arguments) == distance(*nearest, arguments) &&
               match.result != nearest->result) {
      results_agree = false;
    }
  }
  if (!nearest) return {};
  if (!results_agree || nearest->signature->result.contains(Variable)) nearest->result = Type();
  return *nearest;
}

}  // namespace

Match match_overloads(std::span<const Signature> overloads, std::span<const Argument> arguments,
                      MatchRules rules) {
  const bool has_unknown =
      std::ranges::any_of(arguments, [](const Argument& a) { return a.type.contains(Unknown); });
  std::optional<Match> first;
  Matcher matcher(arguments, rules);
  for (const bool converts : {false, true}) {
    for (const Signature& signature : overloads) {
      if (is_skipped(signature)) continue;
      Match* const match = matcher.accept(signature, converts);
      if (match == nullptr) continue;
      if (!has_unknown) return std::move(*match);
      if (!first) {
        first = *match;
      } else if (first->result != match->result) {
        first->result = Type();
      }
    }
    if (first) return *first;
  }
  return nearest_miss(overloads, arguments, rules);
}

bool has_receiver(std::span<const Signature> overloads, const Type& receiver) {
  return std::ranges::any_of(overloads, [&](const Signature& signature) {
    const auto self = std::ranges::find(signature.parameters, "self", &Parameter::name);
    if (self == signature.parameters.end()) return false;
    Bindings bindings;
    return bindings.bind(self->type, receiver) &&
           is_subtype(receiver, bindings.substitute(self->type));
  });
}

}  // namespace scriptlint
