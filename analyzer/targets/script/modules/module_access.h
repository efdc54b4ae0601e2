#pragma once

#include <optional>

#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/modules/module_type.h"

/// What compiled code can do with a module: read, set, call, index and loop.
namespace scriptlint::script {

/// Empty when `hasattr` would be false.
std::optional<Value> find_attribute(Context& context, ModuleType& module, std::string_view name,
                                    Span place);

Value read_attribute(Context& context, ModuleType& module, std::string_view name, Span place);

void write_attribute(Context& context, ModuleType& module, std::string_view name, const Data& value,
                     Span place);

Data call_module(Context& context, ModuleType& module, const Call& call);

/// A list's modules or parameters, or a dict's keys. Empty for a module that is no container.
std::optional<Unrolled> items_of(Context& context, const ModuleType& module, Span place);

/// `hint` is the annotation of the variable that takes the item, which may be an interface.
Value index_module(Context& context, ModuleType& module, Span container, const Data& index,
                   const Type* hint, Span place);

}  // namespace scriptlint::script
