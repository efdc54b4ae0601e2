#pragma once

#include <string_view>
#include <vector>

#include "analyzer/syntax/ast.h"

/// A function as text, which is how the compiler first gets it.
namespace scriptlint::script {

std::string_view trim_left(std::string_view text);

/// Without their line ends.
std::vector<Span> split_lines(Span text);

/// Its whole lines, from the first decorator through the last statement.
Span lines_of(const ast::FunctionDef& function);

/// What `inspect.getsource` gives after Python 3.7: also any trailing comments that are indented
/// like the body.
Span source_of(const ast::FunctionDef& function);

/// The first line of a function that does not start with the function's own indentation. After such
/// a line, `textwrap.dedent` leaves text that Python cannot parse.
Span find_unindented_line(Span source, bool skips_comments);
Span find_unindented_line(const ast::FunctionDef& function, bool skips_comments);

}  // namespace scriptlint::script
