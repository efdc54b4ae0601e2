#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/eval/interpreter.h"

/// Python's regular expressions, for ASCII. The matcher is our own because each of its steps must
/// count against the budget.
namespace scriptlint::eval::regex {

constexpr size_t nowhere = std::string::npos;

/// As `re` numbers them.
enum Flag : uint16_t {
  IgnoreCase = 2,
  Multiline = 8,
  DotAll = 16,
  Unicode = 32,
  Verbose = 64,
  Ascii = 256
};

struct Term;
using Sequence = std::vector<Term>;

struct Term {
  enum class Form : uint8_t { Character, Group, Start, End, Boundary, Ahead, Behind };
  Form form = Form::Character;
  std::bitset<128> characters;
  std::vector<Sequence> alternatives;
  /// Zero for a group that does not capture.
  size_t group = 0;
  size_t least = 1;
  size_t most = 1;
  bool is_lazy = false;
  /// For a boundary or a look around.
  bool is_negated = false;
  /// For `^` and `$`, which unlike `\A` and `\Z` know of line ends.
  bool sees_lines = false;
};

struct Pattern {
  Term root;
  int64_t flags = 0;
  /// One for each group but the whole match; empty where it has none.
  std::vector<std::string> group_names;
};

/// Nothing if it is wrong, or has syntax that we lack.
std::optional<Pattern> parse_pattern(std::string_view text, int64_t flags);

/// Where each group begins and ends, the whole match first.
using Groups = std::vector<std::pair<size_t, size_t>>;

std::optional<Groups> match_at(Interpreter& in, const Pattern& pattern, std::string_view text,
                               size_t start, bool to_end);
std::vector<Groups> find_all(Interpreter& in, const Pattern& pattern, std::string_view text,
                             size_t limit);

}  // namespace scriptlint::eval::regex
