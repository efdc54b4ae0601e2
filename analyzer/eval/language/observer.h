#pragma once

#include <initializer_list>
#include <string_view>

#include "analyzer/eval/values/objects.h"

namespace scriptlint::eval {

/// Follows a run from outside, as a tracer does. While there is one, every test takes a side, and
/// nothing is evaluated that Python would skip. A function that is given a `result` returns the
/// value to go on with.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Makes the call, mostly through `call_unobserved`.
  virtual Value call(Value callee, const Arguments& arguments) = 0;
  virtual Value attribute(Value object, std::string_view name, Value result) = 0;
  virtual Value item(Value object, Value index, Value result) = 0;
  /// A unary operator has the same value on both sides.
  virtual Value operated(Value left, Value right, Value result) = 0;
  virtual Value compared(ast::CompareOp op, Value left, Value right, Value result) = 0;
  /// A value of which only the type is known was made from these.
  virtual void derived(std::initializer_list<Value> operands, Value result) = 0;
  virtual void iterated(Value tensor, Items& rows) = 0;
  /// Python is about to take the truth of this value.
  virtual void tested(Value value, Span test) = 0;
  /// Comes before the statement's test is evaluated.
  virtual void asserting(const ast::Assert& statement) = 0;
  /// Comes before the attribute is set.
  virtual void storing(Value object, std::string_view name, Value value) = 0;
  /// An augmented assignment has made `result` of `old`.
  virtual void updated(Value /*old*/, Value /*result*/) {}
  /// Comes before `object[index] = value`.
  virtual void storing_item(Value /*object*/, Value /*index*/, Value /*value*/) {}
  /// The tensor that this number really is, as a size is to `torch.jit.trace`. Otherwise null.
  virtual Value as_tensor(Value /*number*/) { return nullptr; }
  /// One tensor that stands for two of like facts, where two arms of a branch meet. Otherwise null.
  virtual Value joined(Value /*first*/, Value /*second*/) { return nullptr; }
};

/// Null if there is none, and during an import, which is no part of what is observed.
Observer* observer_of(Interpreter& in);

/// Like `call`, but the observer sees only the calls that this one makes.
Value call_unobserved(Interpreter& in, Value callee, const Arguments& arguments);

}  // namespace scriptlint::eval
