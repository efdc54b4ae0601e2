#include "analyzer/targets/script/syntax/type_comments.h"

#include <algorithm>
#include <cctype>

#include "analyzer/source/text.h"
#include "analyzer/targets/script/syntax/source_text.h"

namespace scriptlint::script {
namespace {

using CommentProblem = StrayTypeComment::Problem;

constexpr std::string_view prefix = "# type:";
constexpr std::string_view ignore = "# type: ignore";
constexpr std::string_view return_line = "# type: (...) -> ";
constexpr size_t npos = std::string_view::npos;

Span from(Span line, size_t offset) {
  return {line.file, line.begin + static_cast<uint32_t>(offset), line.end};
}

/// The `# type: ignore` or `# type: ignore[one-code]` that ends the line.
std::optional<TypeComments::Ignore> trailing_ignore(Span line) {
  const size_t start = line.text().rfind(ignore);
  if (start == npos) return std::nullopt;
  const std::string_view rest = line.text().substr(start + ignore.size());
  if (rest.empty()) return TypeComments::Ignore{from(line, start), false};
  const bool is_code = rest.size() > 2 && rest.front() == '[' && rest.back() == ']' &&
                       std::ranges::all_of(rest.substr(1, rest.size() - 2), [](unsigned char c) {
                         return std::isalpha(c) != 0 || c == '-';
                       });
  return is_code ? std::optional(TypeComments::Ignore{from(line, start), true}) : std::nullopt;
}

/// Where `#type:` or `# type :` starts, unless it is an ignore that ends the line.
size_t find_wrong_prefix(std::string_view line) {
  for (size_t hash = line.find('#'); hash != npos; hash = line.find('#', hash + 1)) {
    std::string_view rest = trim_left(line.substr(hash + 1));
    if (!rest.starts_with("type")) continue;
    rest = trim_left(rest.substr(4));
    const bool is_ignore =
        rest == ": ignore" || (rest.starts_with(": ignore[") && rest.ends_with(']'));
    if (rest.starts_with(':') && !is_ignore) return hash;
  }
  return npos;
}

/// The length of the type at the start of `text`. The compiler does not read what follows it.
size_t type_length(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    const bool ends = c == '#' || c == ',' ||
                      (c == ' ' && !trim_left(text.substr(i)).starts_with('|') &&
                       !trimmed(text.substr(0, i)).ends_with('|'));
    if (depth < 0 || (depth == 0 && ends)) return i;
  }
  return text.size();
}

std::optional<SignatureComment> parse_signature(std::string_view line, Span span) {
  line = trimmed(line);
  if (!line.starts_with(prefix)) return std::nullopt;
  line = trim_left(line.substr(prefix.size()));
  if (!line.starts_with('(')) return std::nullopt;
  line = trim_left(line.substr(1));

  SignatureComment signature{span};
  while (!line.starts_with(')')) {
    const size_t length = type_length(line);
    if (length == 0) return std::nullopt;
    signature.parameters.emplace_back(line.substr(0, length));
    line = trim_left(line.substr(length));
    if (line.starts_with(',')) {
      line = trim_left(line.substr(1));
    } else if (!line.starts_with(')')) {
      return std::nullopt;
    }
  }
  line = trim_left(line.substr(1));
  if (line.starts_with("->")) {
    line = trim_left(line.substr(2));
    signature.result = line.substr(0, type_length(line));
    if (signature.result.empty()) return std::nullopt;
  }
  return signature;
}

Span comment_in(Span line) { return from(line, line.text().find(prefix)); }

TypeComments::Stray stray(Span line) {
  const Span comment = comment_in(line);
  const bool means_ignore = trim_left(comment.text().substr(prefix.size())).starts_with("ignore");
  return {comment, means_ignore ? CommentProblem::MalformedIgnore : CommentProblem::NotASignature};
}

/// The form with a comment after each parameter, closed by `# type: (...) -> Result`.
void read_several(const std::vector<Span>& lines, TypeComments& found) {
  const auto closing =
      std::ranges::find_if(lines, [](Span line) { return line.text().find(return_line) != npos; });
  if (closing == lines.end()) {
    for (const Span line : lines) {
      auto signature = parse_signature(line.text(), comment_in(line));
      if (signature && !found.signature) {
        found.signature = std::move(signature);
      } else {
        found.strays.push_back(stray(line));
      }
    }
    return;
  }
  std::string parameters;
  for (auto line = lines.begin(); line != closing; ++line) {
    parameters += parameters.empty() ? "" : ", ";
    parameters += trimmed(comment_in(*line).text().substr(prefix.size()));
  }
  std::string joined(closing->text());
  joined.replace(joined.find("..."), 3, parameters);
  found.signature = parse_signature(joined, comment_in(*closing));
  if (!found.signature) found.strays.push_back(stray(*closing));
}

}  // namespace

TypeComments find_type_comments(Span source) {
  TypeComments found;
  const auto lacks_comment = [](Span text) {
    return search(text.text(), "type") == npos || text.text().find('#') == npos;
  };
  if (lacks_comment(source)) return found;

  std::vector<Span> lines = split_lines(source);
  std::erase_if(lines, lacks_comment);
  std::vector<Span> type_lines;
  for (const Span line : lines) {
    if (const auto exempt = trailing_ignore(line)) {
      found.ignores.push_back(*exempt);
    } else if (line.text().find(prefix) != npos) {
      type_lines.push_back(line);
    }
  }

  if (type_lines.empty()) {
    for (const Span line : lines) {
      const size_t start = find_wrong_prefix(line.text());
      if (start != npos) found.strays.push_back({from(line, start), CommentProblem::WrongPrefix});
    }
  } else if (type_lines.size() == 1) {
    found.signature = parse_signature(type_lines[0].text(), comment_in(type_lines[0]));
    if (!found.signature) found.strays.push_back(stray(type_lines[0]));
  } else {
    read_several(type_lines, found);
  }
  return found;
}

}  // namespace scriptlint::script
