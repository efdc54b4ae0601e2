#pragma once

#include <string>

#include "analyzer/targets/script/expressions/globals.h"

/// From annotations to types. One that is refused or not understood gives the unknown type.
namespace scriptlint::script {

/// An annotation in the source of compiled code. The compiler knows the common names by their
/// spelling, and asks Python for the rest.
Type resolve_annotation(Context& context, const FunctionSource& source,
                        const ast::Expr& annotation);

/// An annotation that stands in a string or a type comment at `place`.
Type resolve_annotation(Context& context, const FunctionSource& source, const std::string& text,
                        Span place);

/// An annotation that Python has evaluated, as a class's are.
Type resolve_annotation(Context& context, eval::Object& annotation, Span place);

/// The N of `BroadcastingListN[int]` or `_size_N_t`; zero for any other annotation.
int broadcast_size(const ast::Expr& annotation);

/// An earlier call of the compiler may have left a type for a module's class, which we do not keep.
bool doubt_if_compiled_earlier(Context& context, const eval::Class& cls, Span place);

bool is_final(const eval::Object& annotation);

Type named_tuple_type(Context& context, const eval::Class& cls, Span place);

}  // namespace scriptlint::script
