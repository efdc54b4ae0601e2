#include "rules/releases.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "rules/phrases.h"

namespace scriptlint::rules {
namespace {

using torch::Release;

bool any_has_parameter(std::span<const Signature> signatures, std::string_view name) {
  return std::ranges::any_of(signatures, [&](const Signature& signature) {
    return std::ranges::count(signature.parameters, name, &Parameter::name) > 0;
  });
}

std::string releases_where(torch::Version judged,
                           const std::function<bool(const Release&)>& accepts) {
  for (const Release* release : torch::releases_judging(judged)) {
    if (accepts(*release) && release->version() == judged) return "";
  }
  const auto releases = torch::known_releases();
  std::vector<std::string> runs;
  for (size_t first = 0; first < releases.size(); ++first) {
    if (!accepts(*releases[first])) continue;
    size_t last = first;
    while (last + 1 < releases.size() && accepts(*releases[last + 1])) ++last;

    const std::string from = releases[first]->version().str();
    const std::string to = releases[last]->version().str();
    if (last + 1 == releases.size()) {
      runs.push_back(from + " or later");
    } else if (first == last) {
      runs.push_back(from);
    } else {
      runs.push_back(first == 0 ? to + " or earlier" : fmt::format("{} to {}", from, to));
    }
    first = last;
  }
  return runs.empty() ? "" : "torch " + join(runs, ", or ");
}

}  // namespace

std::string releases_with(torch::Feature feature, torch::Version judged) {
  return releases_where(judged, [&](const Release& release) { return release.has(feature); });
}

std::string releases_with_function(std::string_view dotted_name, torch::Version judged) {
  return releases_where(judged, [&](const Release& release) {
    const torch::Symbol* symbol = release.find(dotted_name);
    if (!symbol) return false;
    switch (symbol->kind) {
      case torch::Symbol::Kind::Operator:
        return !release.overloads(symbol->operator_name).empty();
      case torch::Symbol::Kind::Function:
      case torch::Symbol::Kind::ScriptClass:
        return symbol->function.refusal.empty();
      case torch::Symbol::Kind::Module:
      case torch::Symbol::Kind::Constant:
        return true;
      default:
        return false;
    }
  });
}

std::string releases_with_tensor_member(std::string_view name, torch::Version judged) {
  const std::string operator_name = fmt::format("aten::{}", name);
  return releases_where(judged, [&](const Release& release) {
    return release.tensor_property(name) || !release.tensor_cast(name).empty() ||
           any_has_parameter(release.overloads(operator_name), "self");
  });
}

std::string releases_with_keyword(std::string_view function, std::string_view keyword,
                                  torch::Version judged) {
  return releases_where(judged, [&](const Release& release) {
    if (function.find("::") != function.npos) {
      return any_has_parameter(release.overloads(function), keyword);
    }
    const torch::Symbol* symbol = release.find(function);
    return symbol && any_has_parameter(symbol->function.signatures, keyword);
  });
}

}  // namespace scriptlint::rules
