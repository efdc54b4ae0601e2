#include "analyzer/eval/terms.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/state.h"
#include "analyzer/eval/uncertainty.h"

namespace scriptlint::eval {
namespace {

Term* make_term(Interpreter& in, const Term& cause) {
  auto* const term = in.make<Term>();
  term->doubt = cause.doubt;
  term->fingerprint = mix(cause.fingerprint, fingerprint_of(in.here));
  return term;
}

/// The user's function, if this is `tf.function(function)` or `tf.function(...)(function)`.
Value traced_function(const Term* term) {
  const Term* maker = term ? term->callee() : nullptr;
  if (maker && maker->callee()) maker = maker->callee();
  if (maker == nullptr || !maker->name.ends_with(".function")) return nullptr;
  Value function = term->arguments.get(0, "func");
  return function && function->is<Function>() ? function : nullptr;
}

}  // namespace

const Term* Term::callee() const {
  return operation.empty() && !operands.empty() ? as_term(operands.front()) : nullptr;
}

const Term* as_term(Value value) {
  return value->is<Unknown>() ? dynamic_cast<const Term*>(value) : nullptr;
}

bool is_graph_library(std::string_view package) {
  return package == "tensorflow" || package == "tvm";
}

bool writes_graph(std::string_view function) {
  return function == "as_graph_def" || function == "write_graph" ||
         function.starts_with("convert_variables_to_constants");
}

Term* library_term(Interpreter& in, std::string name) {
  auto* const term = in.make<Term>();
  term->doubt = {fmt::format("`{}` is not evaluated", name), in.here};
  term->fingerprint = fingerprint_of(name);
  term->name = std::move(name);
  return term;
}

Term* derived_term(Interpreter& in, std::string_view operation,
                   std::initializer_list<Value> operands) {
  const auto* const cause = std::ranges::find_if(operands, as_term);
  if (cause == operands.end()) return nullptr;
  const Term& source = *as_term(*cause);
  Term* const term = make_term(in, source);
  term->operation = operation;
  term->operands = operands;
  if (operands.size() == 1 && !source.name.empty()) {
    in.spend(source.name.size() / 32);
    term->name = fmt::format("{}.{}", source.name, operation);
  }
  return term;
}

Value call_term(Interpreter& in, Value callee, const Arguments& arguments) {
  const Term& function = *as_term(callee);
  Value method_of =
      function.operation == "get_concrete_function" ? function.operands.front() : callee;
  // Tracing it makes the nodes of its graph.
  if (Value traced = traced_function(as_term(method_of))) {
    Value result = contained(in, [&] { return call(in, traced, arguments); });
    if (method_of == callee) return result;
  }
  Term* const term = make_term(in, function);
  term->operands = {callee};
  term->arguments = arguments;
  State& state = in.state();
  state.term_calls.push_back(term);

  const bool is_import = function.operation == "from_tensorflow";
  if ((is_import || writes_graph(function.operation)) && state.on_compiler_call) {
    state.on_compiler_call({CompilerCall::Stage::Graph, term, term, in.here, false, &arguments});
  }
  return term;
}

}  // namespace scriptlint::eval
