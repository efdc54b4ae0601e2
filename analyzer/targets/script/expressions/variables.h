#pragma once

#include "analyzer/targets/script/body.h"

/// Reading and binding names.
namespace scriptlint::script {

/// Locals, then the compiler's builtins, then globals.
Value look_up(Body& body, std::string_view name, Span place);

/// Binds a name in the innermost block. A name of an outer block keeps its type.
void bind_name(Body& body, const ast::Identifier& name, const Value& value);

/// Gives a name this type in the innermost block, with no questions asked.
void set_type(Body& body, std::string_view name, Typed typed);

/// Leaves the innermost block, which is open: what it changed is no longer known.
void close_open_block(Body& body);

/// Remembers a name's type for an editor's hover.
void record_type(Body& body, Span name, const Value& value);

}  // namespace scriptlint::script
