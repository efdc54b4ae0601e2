#pragma once

#include <optional>

#include "analyzer/targets/script/body.h"

namespace scriptlint::script {

Value check_attribute(Body& body, const ast::Attribute& node);

Value get_attribute(Body& body, const Value& object, Span object_span, std::string_view name,
                    Span place);

/// A property, field or method of data. Empty when it has none by this name.
std::optional<Value> find_data_attribute(Body& body, const Data& object, std::string_view name,
                                         Span place);

/// The compiler's `hasattr`. Empty when we cannot tell, or when it is refused.
std::optional<bool> has_attribute(Body& body, const Value& object, Span object_span,
                                  std::string_view name);

void store_attribute(Body& body, const ast::Attribute& target, const Data& value);

}  // namespace scriptlint::script
