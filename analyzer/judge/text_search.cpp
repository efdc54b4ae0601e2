#include "analyzer/judge/text_search.h"

#include <algorithm>
#include <unordered_map>

#include "analyzer/eval/library/torch/compiler_call.h"
#include "analyzer/source/text.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::judging {
namespace {

constexpr size_t nowhere = std::string_view::npos;

using syntax::is_word_byte;

/// Tells code from comments and strings, for positions that are asked about in rising order.
class CodeFilter {
 public:
  explicit CodeFilter(std::string_view text) : text_(text) {}

  bool is_code(size_t position) {
    while (read_ < position) {
      const char c = text_[read_];
      if (c == '#') {
        read_ = std::min(text_.find('\n', read_), text_.size());
      } else if (c == '"' || c == '\'') {
        skip_string(c);
      } else {
        ++read_;
      }
    }
    return read_ == position;
  }

 private:
  void skip_string(char quote) {
    const auto is_triple = [&] {
      return read_ + 2 < text_.size() && text_[read_ + 1] == quote && text_[read_ + 2] == quote;
    };
    const bool is_long = is_triple();
    for (read_ += is_long ? 3 : 1; read_ < text_.size(); ++read_) {
      const char c = text_[read_];
      if (c == '\\') {
        ++read_;
      } else if (is_long ? c == quote && is_triple() : c == quote || c == '\n') {
        read_ += is_long ? 3 : 1;
        return;
      }
    }
  }

  std::string_view text_;
  size_t read_ = 0;
};

/// The whole word around a position.
std::string_view word_at(std::string_view text, size_t position) {
  size_t begin = position;
  size_t end = position;
  while (begin > 0 && is_word_byte(text[begin - 1])) --begin;
  while (end < text.size() && is_word_byte(text[end])) ++end;
  return text.substr(begin, end - begin);
}

/// Whether the code has a word that holds `part` and passes the test.
template <class Test>
bool has_word(std::string_view text, std::string_view part, const Test& test) {
  CodeFilter filter(text);
  for (size_t at = search(text, part); at != nowhere;) {
    const std::string_view word = word_at(text, at);
    if (test(word) && filter.is_code(at)) return true;
    at = search(text, part, std::max<size_t>(at + 1, word.data() + word.size() - text.data()));
  }
  return false;
}

std::vector<std::string_view> listed_bases(std::string_view after_name) {
  std::vector<std::string_view> bases;
  if (!after_name.starts_with('(')) return bases;
  for (std::string_view list = after_name.substr(1, after_name.find(')') - 1); !list.empty();) {
    const size_t comma = std::min(list.find(','), list.size());
    const std::string_view base =
        trimmed(list.substr(0, std::min(comma, list.substr(0, comma).find('['))));
    if (!base.empty() && base.find('=') == nowhere) bases.push_back(base);
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return bases;
}

struct Traits {
  bool is_module = false;
  bool has_forward = false;
  bool operator==(const Traits&) const = default;
};

Traits traits_of_base(std::string_view base,
                      const std::unordered_map<std::string_view, Traits>& known) {
  const std::string_view name = base.substr(base.rfind('.') + 1);
  if (name == "Module" || name == "ModuleList" || name == "ModuleDict" || name == "LightningModule")
    return {true, false};
  if (base.starts_with("nn.") || base.starts_with("torch.nn.")) return {name != "Parameter", true};
  const auto found = known.find(name);
  return found == known.end() ? Traits{} : found->second;
}

}  // namespace

bool mentions(std::string_view source, std::string_view name) {
  return has_word(source, name, [&](std::string_view word) { return word == name; });
}

bool may_call_compiler(std::string_view source) {
  // Most of the names share a part, and one search for that does for them all.
  static const std::vector<std::string_view> parts = [] {
    std::vector<std::string_view> shortest;
    for (const eval::EntryCall& row : eval::entry_calls()) {
      const std::string_view part = last_name(row.name).substr(1);
      const auto is_within = [&](std::string_view other) { return part.find(other) != nowhere; };
      if (std::ranges::none_of(shortest, is_within)) shortest.push_back(part);
    }
    return shortest;
  }();
  const auto is_way_in = [&](std::string_view word) {
    const std::string_view before = source.substr(0, word.data() - source.data());
    // Far more files compile a pattern than a model.
    const bool is_of_re = (before.ends_with(" re.") || before.ends_with("(re.")) &&
                          search(source, "import re\n") != nowhere;
    return !before.ends_with("def ") && !is_of_re &&
           std::ranges::any_of(eval::entry_calls(), [&](const eval::EntryCall& row) {
             // `torch.jit` has an `export` too.
             return last_name(row.name) == word &&
                    (!before.ends_with("torch.jit.") || row.name.starts_with("torch.jit."));
           });
  };
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return has_word(source, part, is_way_in); });
}

std::vector<ClassOutline> outline_classes(const SourceFile& file) {
  const std::string_view text = file.text();
  constexpr std::string_view keyword = "class ";
  std::vector<ClassOutline> classes;
  for (size_t at = search(text, keyword); at != nowhere; at = search(text, keyword, at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    const std::string_view name = word_at(text, at + keyword.size());
    const auto offset = static_cast<uint32_t>(at);
    classes.push_back({{&file, offset, offset},
                       name,
                       listed_bases(text.substr(at + keyword.size() + name.size(), 1000))});
  }
  for (size_t index = 0; index < classes.size(); ++index) {
    const size_t end = index + 1 < classes.size() ? classes[index + 1].start.begin : text.size();
    classes[index].defines_forward =
        search(text.substr(0, end), "def forward(", classes[index].start.begin) != nowhere;
  }
  return classes;
}

std::vector<Span> likely_modules(const std::vector<ClassOutline>& classes) {
  std::unordered_map<std::string_view, Traits> known;
  const auto traits_of = [&](const ClassOutline& outline) {
    Traits traits{false, outline.defines_forward};
    for (const std::string_view base : outline.bases) {
      const Traits inherited = traits_of_base(base, known);
      traits = {traits.is_module || inherited.is_module,
                traits.has_forward || inherited.has_forward};
    }
    return traits;
  };
  // Each round follows inheritance at least one step further.
  constexpr int deepest = 8;
  for (int round = 0; round < deepest; ++round) {
    for (const ClassOutline& outline : classes) {
      if (const Traits traits = traits_of(outline); traits.is_module) known[outline.name] = traits;
    }
  }
  std::vector<Span> modules;
  for (const ClassOutline& outline : classes) {
    if (traits_of(outline) == Traits{true, true}) modules.push_back(outline.start);
  }
  return modules;
}

}  // namespace scriptlint::judging
