#pragma once

#include <optional>

#include "analyzer/targets/script/body.h"

/// The functions that the compiler handles itself.
namespace scriptlint::script {

/// By the name that compiled code uses. It beats a global of the same name.
std::optional<Builtin> find_builtin(std::string_view name);

/// By a library's public name, such as "torch.jit.annotate".
std::optional<Builtin> find_library_builtin(std::string_view dotted_name);

Value call_builtin(Body& body, std::string_view name, const ast::Call& node, const Type* hint);

/// Refuses a call with keywords, or with too few or too many arguments.
bool has_arguments(Body& body, const ast::Call& node, size_t least, size_t most);

}  // namespace scriptlint::script
