#include "rules/fixes/patch.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/fixes/imports.h"
#include "rules/phrases.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

constexpr std::string_view blank = " \t\n";

uint32_t line_of(Span span, uint32_t offset) { return span.file->position(offset).line; }

Span point(Span span, size_t offset) {
  return {span.file, static_cast<uint32_t>(offset), static_cast<uint32_t>(offset)};
}

Span start_of_line(Span span) {
  return point(span, span.file->line_start(line_of(span, span.begin)));
}

Span end_of_line(Span span) {
  const std::string_view text = span.file->text();
  return point(span, std::min(text.find('\n', span.end), text.size()));
}

bool is_declaration(const Stmt* statement) {
  return statement->is<AnnAssign>() || statement->is<Assign>();
}

}  // namespace

Patch& Patch::replace(Span span, std::string text) {
  if (is_spoilt_) return *this;
  is_spoilt_ = std::ranges::any_of(site_.tree->comments, [&](Span comment) {
    return span.contains(comment) && span != comment && text.find(comment.text()) == text.npos;
  });
  edits_.push_back({span, std::move(text)});
  return *this;
}

Patch& Patch::before(Span span, std::string text) {
  return replace(point(span, span.begin), std::move(text));
}

Patch& Patch::after(Span span, std::string text) {
  return replace(point(span, span.end), std::move(text));
}

Patch& Patch::wrap(Span span, std::string_view function) {
  return replace(span, fmt::format("{}({})", function, span.text()));
}

Patch& Patch::make_optional(Span annotation) {
  return replace(annotation, fmt::format("{}[{}]", name("typing.Optional"), annotation.text()));
}

std::string Patch::indentation(const Stmt& statement) {
  const std::string_view lead =
      start_of_line(statement.span).through(point(statement.span, statement.span.begin)).text();
  is_spoilt_ |= lead.find_first_not_of(blank) != lead.npos;
  return std::string(lead);
}

std::string Patch::step() {
  const auto* function = site_.enclosing<FunctionDef>();
  if (!function) return "    ";
  const std::string inner = indentation(*function->body.front());
  return inner.substr(std::min(inner.size(), indentation(*function).size()));
}

Patch& Patch::line_before(const Stmt& statement, std::string_view line) {
  is_spoilt_ |= statement.is<If>() && statement.span.text().starts_with("elif");
  return replace(start_of_line(statement.span),
                 fmt::format("{}{}\n", indentation(statement), line));
}

Patch& Patch::lines_after(const Stmt& statement, const std::vector<std::string>& lines) {
  const Span end = end_of_line(statement.span);
  is_spoilt_ |=
      point(end, statement.span.end).through(end).text().find(';') != std::string_view::npos;
  std::string text;
  for (const std::string& line : lines) {
    text += '\n';
    if (line.empty()) continue;
    text += indentation(statement) + (line.starts_with('\t') ? step() + line.substr(1) : line);
  }
  return replace(end, std::move(text));
}

Patch& Patch::nest(Block block, std::string_view header) {
  const Span whole = block.front()->span.through(block.back()->span);
  const auto spans_lines = [](const Expr& each) {
    return (each.is<StringLiteral>() || each.is<FString>()) &&
           each.span.text().find('\n') != std::string_view::npos;
  };
  is_spoilt_ |= !find_all(block, spans_lines).empty();  // Indenting one would change its text.

  const std::string more = step();
  replace(start_of_line(whole), fmt::format("{}{}\n{}", indentation(*block.front()), header, more));
  for (uint32_t line = line_of(whole, whole.begin) + 1; line <= line_of(whole, whole.end); ++line) {
    if (!whole.file->line_text(line).empty())
      replace(point(whole, whole.file->line_start(line)), more);
  }
  return *this;
}

Patch& Patch::declare(const ClassDef& type, std::string_view line) {
  const Stmt& first = *type.body.front();
  const bool has_docstring = is_docstring(first);
  const auto start = type.body.begin() + (has_docstring ? 1 : 0);
  const auto end = std::find_if_not(start, type.body.end(), is_declaration);
  if (end != start) return lines_after(**(end - 1), {std::string(line)});
  if (has_docstring) return lines_after(first, {"", std::string(line)});

  const Span header_end = end_of_line(type.header);
  const bool has_gap = header_end.file->text().substr(header_end.end).starts_with("\n\n");
  return replace(header_end,
                 fmt::format("\n{}{}{}", indentation(first), line, has_gap ? "" : "\n"));
}

Patch& Patch::remove_item(Span item) {
  const std::string_view text = item.file->text();
  const size_t previous = text.find_last_not_of(blank, item.begin - 1);
  const size_t next = text.find_first_not_of(blank, item.end);
  if (text[previous] == ',') return replace(point(item, previous).through(item), "");
  if (text[next] == ',') {
    return replace(item.through(point(item, text.find_first_not_of(blank, next + 1))), "");
  }
  return replace(item, "");
}

std::string Patch::name(std::string_view dotted_name) {
  if (is_spoilt_) return "";
  const std::string_view module = dotted_name.substr(0, dotted_name.find('.'));
  const std::string spelling = spelling_of(site_, dotted_name);
  if (!spelling.empty()) return spelling;

  const bool is_typing = module == "typing";
  const std::string bound(is_typing ? last_name(dotted_name) : module);
  is_spoilt_ = !is_free(site_, bound);
  (is_typing ? typing_names_ : modules_).insert(bound);
  return is_typing ? bound : std::string(dotted_name);
}

std::string Patch::annotation(const Type& type) {
  const auto generic = [&](std::string_view alias) {
    std::vector<std::string> parts;
    for (const Type& part : type.parts()) parts.push_back(annotation(part));
    is_spoilt_ |= parts.empty() || !type.name().empty();
    return fmt::format("{}[{}]", name(alias), join(parts, ", "));
  };
  switch (type.kind()) {
    case TypeKind::None:
    case TypeKind::Bool:
    case TypeKind::Int:
    case TypeKind::Float:
    case TypeKind::Complex:
    case TypeKind::Str:
      return type.str();
    case TypeKind::Tensor:
      return name("torch.Tensor");
    case TypeKind::Device:
      return name("torch.device");
    case TypeKind::List:
      return generic("typing.List");
    case TypeKind::Tuple:
      return generic("typing.Tuple");
    case TypeKind::Dict:
      return generic("typing.Dict");
    case TypeKind::Optional:
      return generic("typing.Optional");
    case TypeKind::Union:
      return generic("typing.Union");
    default:
      is_spoilt_ = true;
      return "";
  }
}

MaybeFix Patch::finish(std::string title, bool is_safe) {
  if (is_spoilt_ || edits_.empty()) return {};
  // Imports go first: one may be inserted at the very place where another edit starts.
  std::vector<Edit> edits;
  for (const std::string& module : modules_) edits.push_back(add_import(site_, "import " + module));
  if (!typing_names_.empty()) edits.push_back(add_typing_import(site_, typing_names_));
  edits.insert(edits.end(), edits_.begin(), edits_.end());
  return Fix{std::move(title), std::move(edits), is_safe};
}

}  // namespace scriptlint::rules::fixes
