#include <fmt/core.h>

#include "analyzer/source/text.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

constexpr auto npos = std::string_view::npos;

/// The span with the blanks that come before it on its line.
Span with_leading_blanks(Span span) {
  const size_t last = span.file->text().substr(0, span.begin).find_last_not_of(" \t");
  span.begin = last == npos ? 0 : last + 1;
  return span;
}

bool starts_line(Span span) { return span.begin == 0 || span.file->text()[span.begin - 1] == '\n'; }

/// `items = []  # type: List[int]` becomes `items: List[int] = []`.
MaybeFix make_annotation(const Context& context, Span comment) {
  const Span gap = with_leading_blanks(comment);
  if (starts_line(gap) || !comment.text().starts_with("# type:")) return {};
  const Site site(context, {gap.file, gap.begin - 1, gap.begin});
  const auto* assign = as<Assign>(site.statement());
  if (!assign || assign->span.end != gap.begin || assign->targets.size() != 1 ||
      !can_annotate(site, *assign->targets[0])) {
    return {};
  }
  // The compiler will enforce it, so it must be one that the value needs and that can compile.
  const std::string_view value = assign->value->span.text();
  const std::string type(trimmed(comment.text().substr(comment.text().find(':') + 1)));
  const bool is_needed = (value == "[]" && type.starts_with("List[")) ||
                         (value == "{}" && type.starts_with("Dict[")) ||
                         (value == "None" && type.starts_with("Optional["));
  if (!is_needed || type.find('#') != npos || !syntax::parse_fragment(type, comment)->expression) {
    return {};
  }
  return Fix{"make the comment an annotation",
             {{{gap.file, assign->targets[0]->span.end, assign->targets[0]->span.end}, ": " + type},
              {gap, ""}},
             true};
}

/// Moves what follows `# type: ignore` to before it, and drops a list of several codes.
MaybeFix end_with_ignore(Span comment) {
  std::string_view rest = comment.text();
  rest.remove_prefix(std::min(rest.size(), rest.find("ignore") + 6));
  if (rest.starts_with('['))
    rest.remove_prefix(std::min(rest.size(), rest.find(']')) + (rest.find(']') != npos));
  rest = trimmed(rest);
  if (rest.find("type:") != npos) return {};
  const std::string_view lead = rest.empty() || rest.starts_with('#') ? "" : "# ";
  return Fix{"end the line with `# type: ignore`",
             {{comment, fmt::format("{}{}{}# type: ignore", lead, rest, rest.empty() ? "" : "  ")}},
             true};
}

}  // namespace

MaybeFix defuse_type_comment(const script::StrayTypeComment& facts, const Context& context) {
  using enum script::StrayTypeComment::Problem;
  const Span comment = context.span;
  const std::string_view text = comment.text();
  const size_t word = text.find("type");
  if (facts.problem == WrongCount || !text.starts_with('#') || word == npos) return {};
  if (facts.problem == MalformedIgnore && !facts.is_in_string) return end_with_ignore(comment);

  const size_t colon = text.find(':', word);
  const std::string_view rest = colon == npos ? "" : trimmed(text.substr(colon + 1));
  const bool is_signature = rest.starts_with('(') && rest.find("->") != npos;
  if (facts.problem == WrongPrefix && !facts.is_in_string &&
      (is_signature || rest.starts_with("ignore"))) {
    const Span prefix{comment.file, comment.begin,
                      static_cast<uint32_t>(comment.begin + colon + 1)};
    if (prefix.text() == "# type:") return {};
    return Fix{"write `# type:`", {{prefix, "# type:"}}, true};
  }
  if (!facts.is_in_string) {
    if (MaybeFix fix = make_annotation(context, comment)) return fix;
  }
  const auto letter = static_cast<uint32_t>(comment.begin + word);
  return Fix{"write `Type` with a capital, which the compiler passes over",
             {{{comment.file, letter, letter + 1}, "T"}},
             !facts.is_in_string};
}

MaybeFix indent_comment(const script::UnindentedLine& facts, const Context& context) {
  const Site site(context, context.span);
  const auto* function = site.enclosing<FunctionDef>();
  if (!facts.is_comment || !function) return {};
  const SourceFile& file = *context.span.file;
  const auto blanks_on = [&](uint32_t line) {
    const uint32_t start = file.line_start(line);
    const std::string_view text = file.line_text(line);
    return Span{
        &file, start,
        static_cast<uint32_t>(start + std::min(text.size(), text.find_first_not_of(" \t")))};
  };
  const Span own = blanks_on(file.position(context.span.begin).line);
  const Span wanted = blanks_on(file.position(function->body.front()->span.begin).line);
  if (own.text() == wanted.text() || site.enclosing<StringLiteral>() || site.enclosing<FString>())
    return {};
  return Patch(site).replace(own, std::string(wanted.text())).safe("indent the comment");
}

MaybeFix remove_suppression(Span suppression) {
  const std::string_view text = suppression.file->text();
  const size_t line_end = std::min(text.find('\n', suppression.end), text.size());
  const std::string_view rest = trimmed(text.substr(suppression.end, line_end - suppression.end));
  Span removed = with_leading_blanks(suppression);
  if (rest.empty()) {
    removed.end = starts_line(removed) ? std::min(line_end + 1, text.size()) : line_end;
  } else if (rest.starts_with('#')) {
    removed = {suppression.file, suppression.begin,
               static_cast<uint32_t>(rest.data() - text.data())};
  } else {
    return {};  // What follows is the user's reason, which would be left without its `#`.
  }
  return Fix{"remove the comment", {{removed, ""}}, true};
}

}  // namespace scriptlint::rules::fixes
