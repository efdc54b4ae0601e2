#pragma once

#include <vector>

#include "analyzer/targets/script/body.h"

/// Tuples, lists and dicts that compiled code builds. `hint` is the annotation that they go to.
namespace scriptlint::script {

Data check_tuple(Body& body, const ast::Tuple& node, const Type* hint);
Data check_list(Body& body, const ast::List& node, const Type* hint);
Data check_dict(Body& body, const ast::Dict& node, const Type* hint);
Data check_comprehension(Body& body, const ast::Comprehension& node, const Type* hint);

/// A list of these items. With none and no hint, it holds Tensors.
Data make_list(Body& body, const std::vector<Data>& items, const Type* hint, Span place);
Data make_dict(Body& body, const std::vector<Data>& keys, const std::vector<Data>& values,
               const Type* hint, Span place);

}  // namespace scriptlint::script
