#include "app/usage_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace scriptlint::app {
namespace {

/// So few names are simply listed.
constexpr size_t longest_list = 5;

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t substitution = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substitution, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name,
                         std::span<const std::string_view> known) {
  std::string message = fmt::format("unknown {} `{}`", kind, name);
  if (known.size() <= longest_list) {
    for (const std::string_view choice : known) {
      message += fmt::format("{} {}", choice == known.front() ? "; choose from" : ",", choice);
    }
    return message;
  }
  // A name that holds the given one whole is likelier meant than one of about its length.
  const std::string_view nearest = *std::ranges::min_element(known, {}, [&](std::string_view each) {
    return std::pair(each.find(name) == std::string_view::npos, edit_distance(name, each));
  });
  return fmt::format("{}; did you mean `{}`?", message, nearest);
}

}  // namespace scriptlint::app
