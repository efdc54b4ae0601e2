#pragma once

#include <string_view>

#include "analyzer/targets/script/program.h"

namespace scriptlint::script {

/// A function as the compiler sees it through its decorators: the innermost source, read with the
/// outermost wrapper's globals.
struct FunctionSource {
  explicit FunctionSource(const eval::Function& function);

  const eval::Function& outer;
  const eval::Function& inner;

  eval::Function::Marking marking() const;
  bool is_ignored() const;
  bool is_wrapped() const { return &outer != &inner; }
  bool is_under_autocast() const { return outer.wrapper_module == "torch.amp.autocast_mode"; }
  /// The decorator that wraps it, if one does.
  Span wrapping_decorator() const;
};

/// A name that is not local, as the compiler resolves it. Null when it finds nothing.
eval::Value find_global(Program& program, const FunctionSource& source, std::string_view name);

/// The same for a name in an annotation. A variable of an enclosing function is only found if the
/// body mentions it too, since nothing else puts it in the closure that the compiler searches.
eval::Value find_in_annotation(Program& program, const FunctionSource& source,
                               std::string_view name);

/// The script class that this is a method of, if it has this name. The compiler knows the name
/// before Python has bound it.
eval::Class* find_own_class(const FunctionSource& source, std::string_view name);

/// The public name of a library's object or class. Empty for anything of the user's.
std::string_view library_name(const eval::Object& object);

}  // namespace scriptlint::script
