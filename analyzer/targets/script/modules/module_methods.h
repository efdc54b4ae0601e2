#pragma once

#include <optional>

#include "analyzer/targets/script/modules/module_type.h"

/// Which of a module's methods are compiled, and when.
namespace scriptlint::script {

/// Compiles `forward`, the exports, the properties and the hooks of every declared module.
void compile_modules(Program& program, eval::Instance& top);

/// Compiles a method on first use. Empty when the module has no such method.
std::optional<Value> find_method(Context& context, ModuleType& module, std::string_view name,
                                 Span place);

/// The result of a property's getter. Empty when the module has no such property.
std::optional<Data> read_property(Context& context, ModuleType& module, std::string_view name,
                                  Span place);

/// The methods that Python can call on the scripted module.
std::vector<const Unit*> entry_points(const ModuleType& module);

/// The function in an attribute, if `@torch.jit.export` makes it a method. Otherwise null.
const eval::Function* exported_function(const ModuleType& module, const Attribute& attribute);

}  // namespace scriptlint::script
