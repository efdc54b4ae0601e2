#include "analyzer/targets/script/syntax/source_text.h"

#include <algorithm>

#include "analyzer/source/text.h"

namespace scriptlint::script {
namespace {

constexpr std::string_view blanks = " \t\f";

std::string_view indentation(std::string_view line) {
  return line.substr(0, line.size() - trim_left(line).size());
}

uint32_t end_of_line(const SourceFile& file, uint32_t line) {
  return file.line_start(line) + static_cast<uint32_t>(file.line_text(line).size());
}

}  // namespace

std::string_view trim_left(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

std::vector<Span> split_lines(Span text) {
  std::vector<Span> lines;
  for (uint32_t begin = text.begin; begin < text.end;) {
    const auto end =
        static_cast<uint32_t>(std::min<size_t>(text.file->text().find('\n', begin), text.end));
    lines.push_back({text.file, begin, end});
    begin = end + 1;
  }
  return lines;
}

Span lines_of(const ast::FunctionDef& function) {
  const SourceFile& file = *function.span.file;
  const Span start = function.decorators.empty() ? function.span : function.decorators[0]->span;
  return {&file, file.line_start(file.position(start.begin).line),
          end_of_line(file, file.position(function.span.end - 1).line)};
}

Span source_of(const ast::FunctionDef& function) {
  const SourceFile& file = *function.span.file;
  Span source = lines_of(function);
  const uint32_t body_line = file.position(function.body.front()->span.begin).line;
  if (body_line == file.position(function.header.end).line) return source;

  const size_t body_indent = indentation(file.line_text(body_line)).size();
  for (uint32_t line = file.position(function.span.end - 1).line + 1; line <= file.line_count();
       ++line) {
    const std::string_view text = file.line_text(line);
    if (trimmed(text).empty()) continue;
    if (!trim_left(text).starts_with('#')) break;
    if (indentation(text).size() >= body_indent) source.end = end_of_line(file, line);
  }
  return source;
}

Span find_unindented_line(const ast::FunctionDef& function, bool skips_comments) {
  return find_unindented_line(source_of(function), skips_comments);
}

Span find_unindented_line(Span source, bool skips_comments) {
  const std::vector<Span> lines = split_lines(source);
  const std::string_view indent = indentation(lines.front().text());
  for (Span line : lines) {
    const std::string_view content = trim_left(line.text());
    const bool is_dropped =
        skips_comments && content.starts_with('#') && !content.starts_with("# type:");
    if (!content.empty() && !is_dropped && !line.text().starts_with(indent)) {
      line.begin = line.end - static_cast<uint32_t>(content.size());
      return line;
    }
  }
  return {};
}

}  // namespace scriptlint::script
