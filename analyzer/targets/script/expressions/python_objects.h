#pragma once

#include "analyzer/targets/script/calls/matching.h"

/// What the compiler makes of a Python object that compiled code names.
namespace scriptlint::script {

/// Naming a function or a class compiles it.
Value python_value(Context& context, eval::Object& object, Span place);

/// An attribute of a Python module or class.
Value python_attribute(Context& context, eval::Object& owner, Span owner_span,
                       std::string_view name, Span place);

Value call_python_object(Context& context, eval::Object& callee, const Call& call);

/// Refuses an object that is used as data.
void refuse_as_data(Context& context, eval::Object& object, Span place);

bool is_exception_class(const eval::Object& object);

}  // namespace scriptlint::script
