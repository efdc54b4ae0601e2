#include "analyzer/eval/inspect.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/torch.h"

namespace scriptlint::eval {
namespace {

/// Answers apart from whatever the running code was in the middle of.
template <class Question>
Value answer(Interpreter& in, Span place, const Question& question) {
  const Override here(in.here, place ? place : in.here);
  const Override speculating(in.path().is_speculating, false);
  const Override trying(in.frames().is_trying, false);
  const Override loop(in.frames().open_loop, {});
  return contained(in, question);
}

}  // namespace

Value look_up(Interpreter& interpreter, Scope& scope, std::string_view name) {
  return answer(interpreter, {}, [&] { return find_name(interpreter, scope, name); });
}

Value attribute_of(Interpreter& interpreter, Value object, std::string_view name, Span place) {
  return answer(interpreter, place, [&] { return find_attribute(interpreter, object, name); });
}

Value evaluate_in(Interpreter& interpreter, Scope& scope, const ast::Expr& expression) {
  return answer(interpreter, expression.span,
                [&] { return evaluate(interpreter, scope, expression); });
}

bool was_compiled(Interpreter& interpreter, const Class& cls) {
  const auto holds_one = [&](Instance* root) {
    return std::ranges::count(modules_in(*root), &cls, &Instance::cls) > 0;
  };
  return std::ranges::any_of(interpreter.path().compiled_modules, holds_one) ||
         std::ranges::any_of(interpreter.libraries().compiled_by_imports, holds_one);
}

std::span<const Signature> defined_operators(Interpreter& interpreter) {
  return interpreter.libraries().defined_operators;
}

Class* class_by_qualified_name(Interpreter& interpreter, std::string_view name) {
  return interpreter.libraries().classes.get(name);
}

Value library_value(Interpreter& interpreter, std::string_view dotted_name) {
  return answer(interpreter, {}, [&] { return find_library_value(interpreter, dotted_name); });
}

}  // namespace scriptlint::eval
