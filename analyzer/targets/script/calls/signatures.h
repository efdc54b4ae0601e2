#pragma once

#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/syntax/type_comments.h"

namespace scriptlint::script {

/// What a function's annotations or type comment declare.
struct Declared {
  /// Its result is unknown unless `has_result`.
  Signature signature;
  bool has_result = false;
  Span result_annotation;
  /// It has a `*args` or the like, so the signature says nothing of how it may be called.
  bool is_open = false;
};

Declared read_signature(Context& context, const FunctionSource& source,
                        const ast::FunctionDef& definition, const TypeComments& comments,
                        bool is_method);

/// Holds each default against its parameter's type, as the compiler does once the body compiles.
void check_defaults(Context& context, const FunctionSource& source, const Signature& signature);

}  // namespace scriptlint::script
