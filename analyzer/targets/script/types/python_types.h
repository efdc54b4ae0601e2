#pragma once

#include <optional>

#include "analyzer/targets/script/findings/modules.h"
#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/value.h"

/// How Python's values cross into TorchScript: as attributes, constants and defaults.
namespace scriptlint::script {

struct Inferred {
  /// Unknown when we cannot tell, or when there is a `failure`.
  Type type;
  /// Why the compiler finds no type.
  std::optional<UntypedAttribute::Why> failure;
  /// The value or item that has no type, or whose type we cannot tell.
  const eval::Object* culprit = nullptr;
};

/// The type that the compiler gives an attribute with no annotation.
Inferred infer_type(Context& context, const eval::Object& value, Span place);

/// A value that the compiler cannot convert, and the type that it was meant to have.
struct Misfit {
  const eval::Object* value = nullptr;
  Type expected;
  /// Where that type comes from, for an attribute of an object.
  Span declared_at;
};

/// Empty when the value converts to the type, or when we cannot tell. Without a program, any value
/// fits a class.
std::optional<Misfit> find_misfit(Program* program, const eval::Object& value, const Type& type);

/// Whether a Tensor converts to a number, list or tuple hangs on its shape, so that is a doubt.
void doubt_tensor_conversion(Context& context, const eval::Object& value, const Type& type,
                             Span place);

/// A number, string, None, dtype or device, or a tuple of these. Empty for anything else.
/// With `allows_lists`, a list is taken for a tuple, as in `__constants__`.
std::optional<Data> constant_of(const eval::Object& value, Span place, bool allows_lists);

/// A list or a dict, or a tuple that holds one.
bool is_mutable(const eval::Object& value);

}  // namespace scriptlint::script
