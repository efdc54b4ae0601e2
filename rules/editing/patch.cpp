#include "rules/editing/patch.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/text.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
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

Span item_with_comma(Span item) {
  const std::string_view text = item.file->text();
  const size_t previous = text.find_last_not_of(blank, item.begin - 1);
  const size_t next = text.find_first_not_of(blank, item.end);
  if (text[previous] == ',') return point(item, previous).through(item);
  if (next == text.npos || text[next] != ',') return item;
  return item.through(point(item, text.find_first_not_of(blank, next + 1)));
}

Span whole_lines(Span span) {
  Span lines = start_of_line(span).through(end_of_line(span));
  const std::string_view rest = trimmed(point(span, span.end).through(lines).text());
  if (!trimmed(lines.through(point(span, span.begin)).text()).empty() ||
      !(rest.empty() || rest.starts_with('#'))) {
    return {};
  }
  if (lines.end < span.file->text().size()) ++lines.end;
  return lines;
}

std::string text_after(Span span, std::vector<Edit> edits) {
  std::ranges::sort(edits, std::greater(), [](const Edit& edit) { return edit.span.begin; });
  std::string text(span.text());
  for (const Edit& edit : edits) {
    text.replace(edit.span.begin - span.begin, edit.span.end - edit.span.begin, edit.replacement);
  }
  return text;
}

std::optional<std::string> inlined(const Expr& body, std::span<const ast::Parameter> parameters,
                                   const Call& call) {
  if (!has_arguments(call, parameters.size())) return {};
  std::set<const Expr*> whole;  // An argument of a call needs no parentheses.
  walk(body, {.expression = [&](const Expr& part) {
         if (const auto* inner = part.as<Call>()) {
           whole.insert(inner->arguments.begin(), inner->arguments.end());
           for (const Keyword& each : inner->keywords) whole.insert(each.value);
         }
         return true;
       }});
  std::vector<Edit> edits;
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Expr& argument = *call.arguments[index];
    size_t uses = 0;
    bool binds_names = false;
    walk(body, {.expression = [&](const Expr& part) {
           binds_names |= part.is<Lambda>() || part.is<Comprehension>();
           if (part.is<Name>() && part.to<Name>().id == parameters[index].name.text) {
             edits.push_back({part.span, whole.contains(&part) ? std::string(argument.span.text())
                                                               : as_operand(argument)});
             ++uses;
           }
           return true;
         }});
    if (binds_names || (uses != 1 && !is_pure(argument))) return {};
  }
  return text_after(body.span, edits);
}

bool has_long_string(Block block) {
  const auto spans_lines = [](const Expr& each) {
    return (each.is<StringLiteral>() || each.is<FString>()) &&
           each.span.text().find('\n') != std::string_view::npos;
  };
  return !find_all(block, spans_lines).empty();
}

bool reads_annotations(const Site& site, const ClassDef& type) {
  const auto is_record = [&](const Expr* base) {
    const std::string name = imported_name(site, *base);
    return name == "typing.NamedTuple" || name.starts_with("pydantic.");
  };
  // A registry's decorator leaves the class alone, but we cannot tell it from `@dataclass`.
  const auto is_foreign = [&](const Expr* each) {
    return !imported_name(site, *each).starts_with("torch.");
  };
  return std::ranges::any_of(type.decorators, is_foreign) || !type.keywords.empty() ||
         std::ranges::any_of(type.bases, is_record);
}

Patch& Patch::replace(Span span, std::string text) {
  if (is_spoilt_) return *this;
  const std::vector<Span>& comments = site_.tree->comments;
  is_spoilt_ = !span;
  for (auto comment = std::ranges::lower_bound(comments, span.begin, {}, &Span::begin);
       comment != comments.end() && span.contains(*comment); ++comment) {
    is_spoilt_ |= span != *comment && text.find(comment->text()) == text.npos;
  }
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
  if (function.find('.') == function.npos && !is_spoilt_ &&
      spelling_of(site_, fmt::format("torch.nn.{}", function)) != function) {
    builtin(function);
  }
  const Site value(site_.context, span);
  const bool is_bare = as<Tuple>(value.expression()) && !span.text().ends_with(')');
  return replace(span, is_bare ? fmt::format("{}(({}))", function, span.text())
                               : fmt::format("{}({})", function, span.text()));
}

Patch& Patch::add_argument(const Call& call, std::string_view text) {
  // It goes by the closing parenthesis, since the last argument may have its own.
  const std::string_view whole = call.span.text();
  const size_t end = call.span.begin + whole.find_last_not_of(" \t\n,", whole.size() - 2) + 1;
  is_spoilt_ = is_spoilt_ || std::ranges::any_of(site_.tree->comments, [&](Span comment) {
                 return comment.begin < end && end <= comment.end;
               });
  return replace(point(call.span, end), fmt::format(", {}", text));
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
    const size_t levels = std::min(line.find_first_not_of('\t'), line.size());
    text += indentation(statement);
    for (size_t level = 0; level < levels; ++level) text += step();
    text += line.substr(levels);
  }
  return replace(end, std::move(text));
}

Patch& Patch::nest(Block block, std::string_view header) {
  const Span whole = block.front()->span.through(block.back()->span);
  is_spoilt_ |= has_long_string(block);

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
  const std::string_view declared = line.substr(0, line.find_first_of(": "));
  is_spoilt_ |= line[declared.size()] == ':' && reads_annotations(site_, type);
  const bool has_docstring = is_docstring(first);
  const auto start = type.body.begin() + (has_docstring ? 1 : 0);
  const auto end = std::find_if_not(start, type.body.end(), is_declaration);
  if (end != start) {
    lines_after(**(end - 1), {std::string(line)});
    if (!is_spoilt_) edits_.back().declares = declared;
    return *this;
  }
  if (has_docstring) return lines_after(first, {"", std::string(line)});

  const Span header_end = end_of_line(type.header);
  const bool has_gap = header_end.file->text().substr(header_end.end).starts_with("\n\n");
  return replace(header_end,
                 fmt::format("\n{}{}{}", indentation(first), line, has_gap ? "" : "\n"));
}

Patch& Patch::add_method(const std::vector<std::string>& lines) {
  is_spoilt_ |= site_.owner() == nullptr;
  if (is_spoilt_) return *this;
  std::vector<std::string> spaced{""};
  spaced.insert(spaced.end(), lines.begin(), lines.end());
  return lines_after(*site_.enclosing<FunctionDef>(), spaced);
}

Patch& Patch::add_to_init(const std::string& line, bool is_last) {
  const FunctionDef* init = site_.owner() ? method(*site_.owner(), "__init__") : nullptr;
  if (!init && site_.owner() && derives_only_from_module(site_, *site_.owner())) {
    const FunctionDef& user = *site_.enclosing<FunctionDef>();
    const Span start = user.decorators.empty() ? user.span : user.decorators.front()->span;
    return replace(start_of_line(start),
                   fmt::format("{0}def __init__(self):\n{0}{1}super().__init__()\n{0}{1}{2}\n\n",
                               indentation(user), step(), line));
  }
  is_spoilt_ |= !init || init->parameters.empty() || init->parameters[0].name.text != "self" ||
                (is_last && holds(init->body, StmtKind::Return));
  if (is_spoilt_) return *this;
  const auto base_call = std::ranges::find_if(init->body, [](const Stmt* statement) {
    const Call* call = call_made_by(*statement);
    return call && called_name(*call) == "__init__";
  });
  is_spoilt_ |= base_call == init->body.end();
  if (is_spoilt_) return *this;
  lines_after(is_last ? *init->body.back() : **base_call, {line});
  if (!is_spoilt_) edits_.back().declares = line.substr(0, line.find(' '));
  return *this;
}

Patch& Patch::keep_in_init(std::string_view name, std::string_view value, bool is_last) {
  is_spoilt_ |= site_.owner() == nullptr;
  if (is_spoilt_) return *this;
  const std::string line = fmt::format("self.{} = {}", name, value);
  const auto earlier = assignments_to(fmt::format("self.{}", name), site_.owner()->body);
  if (earlier.empty()) return add_to_init(line, is_last);
  is_spoilt_ = earlier[0]->span.text() != line;
  return *this;
}

Patch& Patch::remove_statement(const Stmt& statement) {
  const Site place(site_.context, statement.span);
  if (place.block_of(&statement).size() == 1) return replace(statement.span, "pass");
  return replace(whole_lines(statement.span), "");
}

Patch& Patch::remove_method(const FunctionDef& function) {
  const Span start =
      start_of_line(function.decorators.empty() ? function.span : function.decorators[0]->span);
  const size_t above = start.file->text().find_last_not_of(blank, start.begin - 1);
  return replace(end_of_line(point(start, above)).through(end_of_line(function.span)), "");
}

Patch& Patch::remove_item(Span item) { return replace(item_with_comma(item), ""); }

std::string Patch::builtin(std::string_view name) {
  is_spoilt_ = is_spoilt_ || !is_free(site_, name);
  return std::string(name);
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

std::string Patch::listed(const Expr& sequence) {
  if (sequence.is<Tuple>()) return fmt::format("[{}]", as_arguments(items_of(sequence)));
  const auto* repeated = sequence.as<Binary>();
  const bool is_list =
      (repeated && repeated->op == BinaryOp::Mul ? *repeated->left : sequence).is<List>();
  return is_list ? std::string(sequence.span.text())
                 : fmt::format("{}({})", builtin("list"), sequence.span.text());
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
      return type.str();
    case TypeKind::Bool:
    case TypeKind::Int:
    case TypeKind::Float:
    case TypeKind::Complex:
    case TypeKind::Str:
      return builtin(type.str());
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
