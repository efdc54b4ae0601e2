#pragma once

#include <optional>
#include <string_view>

#include "analyzer/eval/interpreter.h"
#include "analyzer/project/project.h"

namespace scriptlint::eval {

/// A top-level module in the folders that the program has added to `sys.path`. A folder that it
/// appended counts only if the module is `found` nowhere else.
std::optional<ModuleLocation> find_on_added_path(Interpreter& in, std::string_view name,
                                                 bool is_found_elsewhere);

/// What the program has put in `sys.modules` under this name, or null.
Value registered_module(Interpreter& in, std::string_view dotted_name);

}  // namespace scriptlint::eval
