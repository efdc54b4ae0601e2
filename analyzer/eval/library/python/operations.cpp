// The special methods of the builtin types, for code that names them: `super().__len__()`. One
// handler serves every type that has the method.

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

using ast::BinaryOp;
using ast::CompareOp;

/// The value as its builtin type has it, without the methods of a subclass.
Value plain(Interpreter& in, Value value) {
  const auto* const tuple = value->as<Tuple>();
  return tuple && tuple->cls ? in.tuple(tuple->items) : unwrap(value);
}

/// For an operation that `object` does not have.
Value held(Interpreter& in, const Arguments& arguments) {
  Value value = plain(in, arguments[0]);
  if (value->is<Instance>()) throw NotKnown{value};
  return value;
}

template <CompareOp op>
Value compare_held(Interpreter& in, const Arguments& arguments) {
  Value self = plain(in, arguments[0]);
  if (!self->is<Instance>()) return compare(in, op, self, plain(in, arguments[1]));
  if (op == CompareOp::NotEq) return negated(in, compare(in, CompareOp::Eq, self, arguments[1]));
  if (op == CompareOp::Eq && self == arguments[1]) return in.boolean(true);
  return find_library_value(in, "builtins.NotImplemented");
}

template <BinaryOp op>
Value operate_on_held(Interpreter& in, const Arguments& arguments) {
  return binary(in, op, held(in, arguments), plain(in, arguments[1]));
}

template <BinaryOp op>
Value operate_in_place(Interpreter& in, const Arguments& arguments) {
  augmented(in, op, held(in, arguments), arguments[1]);
  return arguments[0];
}

Value through_builtin(Interpreter& in, std::string_view builtin, const Arguments& arguments) {
  return call(in, handler_value(in, builtin),
              arguments.without_first().with_first(held(in, arguments)));
}

Value store_item(Interpreter& in, const Arguments& arguments) {
  set_item(in, held(in, arguments), arguments[1], arguments[2]);
  return in.none();
}

Value erase_item(Interpreter& in, const Arguments& arguments) {
  delete_item(in, held(in, arguments), arguments[1]);
  return in.none();
}

}  // namespace

void add_operations(Library& library) {
  library.add({
      {"builtins.<operation>.__len__", [](In in, Args a) { return length_of(in, held(in, a)); },
       Kind::Int},
      {"builtins.<operation>.__getitem__",
       [](In in, Args a) { return get_item(in, held(in, a), a[1]); }},
      {"builtins.<operation>.__setitem__", store_item},
      {"builtins.<operation>.__delitem__", erase_item},
      {"builtins.<operation>.__contains__",
       [](In in, Args a) { return contains(in, held(in, a), a[1]); }, Kind::Bool},
      {"builtins.<operation>.__iter__",
       [](In in, Args a) { return through_builtin(in, "builtins.iter", a); }},
      {"builtins.<operation>.__reversed__",
       [](In in, Args a) { return through_builtin(in, "builtins.reversed", a); }},
      {"builtins.<operation>.__repr__",
       [](In in, Args a) { return through_builtin(in, "builtins.repr", a); }, Kind::Str},
      {"builtins.<operation>.__str__",
       [](In in, Args a) { return through_builtin(in, "builtins.str", a); }, Kind::Str},
      {"builtins.<operation>.__format__",
       [](In in, Args a) { return through_builtin(in, "builtins.format", a); }, Kind::Str},
      {"builtins.<operation>.__hash__", return_open, Kind::Int},
      {"builtins.<operation>.__eq__", compare_held<CompareOp::Eq>},
      {"builtins.<operation>.__ne__", compare_held<CompareOp::NotEq>},
      {"builtins.<operation>.__lt__", compare_held<CompareOp::Lt>},
      {"builtins.<operation>.__le__", compare_held<CompareOp::LtEq>},
      {"builtins.<operation>.__gt__", compare_held<CompareOp::Gt>},
      {"builtins.<operation>.__ge__", compare_held<CompareOp::GtEq>},
      {"builtins.<operation>.__add__", operate_on_held<BinaryOp::Add>},
      {"builtins.<operation>.__sub__", operate_on_held<BinaryOp::Sub>},
      {"builtins.<operation>.__mul__", operate_on_held<BinaryOp::Mul>},
      {"builtins.<operation>.__rmul__", operate_on_held<BinaryOp::Mul>},
      {"builtins.<operation>.__or__", operate_on_held<BinaryOp::BitOr>},
      {"builtins.<operation>.__and__", operate_on_held<BinaryOp::BitAnd>},
      {"builtins.<operation>.__iadd__", operate_in_place<BinaryOp::Add>},
      {"builtins.<operation>.__ior__", operate_in_place<BinaryOp::BitOr>},
  });
}

}  // namespace scriptlint::eval
