#pragma once

#include <string>
#include <vector>

#include "analyzer/targets/script/program.h"
#include "analyzer/targets/script/value.h"

/// Holds a call against its callee's signatures, and names the one argument at fault.
namespace scriptlint::script {

struct Passed {
  Data data;
  /// Empty for a positional argument.
  ast::Identifier keyword;
};

struct Call {
  Span span;
  Span callee;
  std::vector<Passed> arguments;
  /// What to call the callee, where its text will not do.
  std::string label;
  /// It is written as an operator, whose spelling is the `label`.
  bool is_operator = false;
  /// Something of unknown length is spread into it.
  bool is_open = false;
  /// How many names take its result: zero when it is a statement of its own.
  size_t targets = 1;

  std::vector<Type> positional_types() const;
  std::string callee_name() const { return label.empty() ? std::string(callee.text()) : label; }
};

Data call_signatures(Context& context, const Callable& callee, const Call& call);

/// Calls an operator by its name, such as "aten::add".
Data call_operator(Context& context, std::string_view name, const Call& call);

/// Whether the value is, or may be, a None that the user did not write on the spot.
bool is_optional_value(const Typed& value);

/// What a finding about this value has in common with others that have the same root.
Cause cause_of(const Context& context, const Typed& value);

}  // namespace scriptlint::script
