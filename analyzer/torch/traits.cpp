#include "analyzer/torch/traits.h"

#include <algorithm>
#include <array>
#include <vector>

#include "analyzer/source/joined.h"
#include "analyzer/source/memo.h"
#include "analyzer/torch/table.h"

namespace scriptlint::torch {
namespace {

// In the order of their enums.
constexpr std::array shape_words{"", "same", "broadcast", "reduced", "sized", "batch"};
constexpr std::array element_law_words{"",     "bool",    "int",      "float", "first",
                                       "last", "counted", "promoted", "widest"};
constexpr std::array element_words{"", "float", "int", "bool"};

constexpr std::array flag_words = std::to_array<std::pair<std::string_view, bool Traits::*>>({
    {"tensor", &Traits::gives_tensor},
    {"with-indices", &Traits::gives_indices},
    {"selects", &Traits::selects},
    {"reveals", &Traits::reveals},
    {"in-place", &Traits::is_in_place},
    {"resizes", &Traits::resizes},
    {"itself", &Traits::may_give_itself},
    {"view", &Traits::is_view},
    {"copy", &Traits::is_copy},
    {"random", &Traits::is_random},
    {"differentiable", &Traits::is_differentiable},
    {"mode", &Traits::hangs_on_mode},
    {"any-size", &Traits::takes_any_size},
});

template <class Enum>
Enum enumerator(const auto& words, std::string_view word) {
  return static_cast<Enum>((std::ranges::find(words, word) - words.begin()) % words.size());
}

Traits decode_traits(std::string_view words) {
  Traits traits;
  while (!words.empty()) {
    std::string_view value = take_until(words, ' ');
    const std::string_view word = take_until(value, '=');
    if (word == "shape") traits.shape = enumerator<Traits::Shape>(shape_words, value);
    if (word == "element") traits.element = enumerator<Traits::Element>(element_law_words, value);
    if (word == "ignores") traits.ignored |= 1 << (value.front() - '0');
    for (const auto& [name, flag] : flag_words) traits.*flag |= name == word;
  }
  return traits;
}

/// Shorter forms come first.
Forms decode_forms(std::string_view name) {
  Forms forms;
  for (std::string_view fact : Table::embedded("traits.txt").facts(name, {})) {
    const std::string_view form = take_until(fact, ' ');
    if (form != "type") forms.emplace_back(form, decode_traits(fact));
  }
  if (forms.empty()) return forms;
  // Whether it does hangs on such arguments as a device, which no sample has.
  const bool may_give_itself =
      std::ranges::any_of(forms, [](const auto& each) { return each.second.may_give_itself; });
  for (auto& [form, traits] : forms) traits.may_give_itself = may_give_itself;
  // A call of a form that was not tried is of the same sort, but its result is not known.
  Traits general = forms.front().second;
  general.shape = Traits::Shape::Unknown;
  general.element = Traits::Element::Unknown;
  general.ignored = 0;
  general.is_copy = false;
  general.gives_tensor =
      std::ranges::all_of(forms, [](const auto& each) { return each.second.gives_tensor; });
  forms.emplace(forms.begin(), "", general);
  return forms;
}

}  // namespace

const Forms& forms_of(std::string_view name) {
  static Memo<Forms> decoded;
  return decoded.get(name, [&] { return decode_forms(name); });
}

bool is_dynamo_probed(Version version) {
  return version <= known_releases().back()->version() &&
         !Table::embedded("dynamo.txt").facts("torch.compile", version).empty();
}

bool is_skipped_by_dynamo(std::string_view name, Version version) {
  static Memo<bool> decoded;
  return decoded.get(Joined{version.str(), name}, [&] {
    return std::ranges::any_of(Table::embedded("dynamo.txt").facts(name, version),
                               [](std::string_view fact) { return fact.starts_with("refusal"); });
  });
}

bool is_followed_by_dynamo(std::string_view name, Version version) {
  static Memo<bool> decoded;
  return decoded.get(Joined{version.str(), name}, [&] {
    for (const std::string_view fact : Table::embedded("dynamo.txt").facts(name, version)) {
      if (fact.ends_with("followed")) return fact == "followed";
    }
    const size_t dot = name.rfind('.');
    return dot != std::string_view::npos && is_followed_by_dynamo(name.substr(0, dot), version);
  });
}

std::optional<ElementType> element_type_named(std::string_view name) {
  static Memo<std::optional<ElementType>> decoded;
  return decoded.get(name, [&]() -> std::optional<ElementType> {
    for (std::string_view fact : Table::embedded("traits.txt").facts(name, {})) {
      if (take_until(fact, ' ') != "type") continue;
      const auto element = enumerator<TensorFacts::Element>(element_words, take_until(fact, ' '));
      return ElementType{element, static_cast<uint8_t>(fact.front() - '0')};
    }
    return std::nullopt;
  });
}

}  // namespace scriptlint::torch
