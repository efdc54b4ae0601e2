#pragma once

#include "analyzer/targets/script/body.h"
#include "analyzer/targets/script/calls/matching.h"

/// Python's operators, which are calls to `aten::` operators or to a class's special methods.
namespace scriptlint::script {

Data check_unary(Body& body, const ast::Unary& node);
Data check_binary(Body& body, const ast::Binary& node);

/// Any comparison but `is` and `is not`. For `not in`, it gives the result of `in`.
Data compare(Body& body, ast::CompareOp op, const Data& left, const Data& right, Span place);

/// `target op= value`.
Data augment(Body& body, ast::BinaryOp op, const Data& target, const Data& value, Span place);

/// Whether `op=` on a Tensor leaves it as it is, where Python would change it in place.
bool makes_new_tensor(ast::BinaryOp op);

/// Calls `special_method` if the first argument is an object, and otherwise the operator.
Data call_special(Body& body, std::string_view special_method, std::string_view operator_name,
                  Call call);

/// Whether `bool(value)` compiles.
bool has_truth(Body& body, const Data& value);

}  // namespace scriptlint::script
