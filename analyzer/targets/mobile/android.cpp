#include <algorithm>

#include "analyzer/eval/interpreter.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/mobile.h"

namespace scriptlint::targets {
namespace {

using enum TypeKind;

constexpr torch::Version first_with_mended_containers{1, 5};

/// The outermost part of a type that is as `is_sought` asks, or null.
const Type* find_part(const Type& type, bool (*is_sought)(const Type&)) {
  if (is_sought(type)) return &type;
  for (const Type& part : type.parts()) {
    if (const Type* found = find_part(part, is_sought)) return found;
  }
  return nullptr;
}

bool has_no_java_form(const Type& type) {
  switch (type.kind()) {
    case Dict:
      return !type.element().is(Str) && !type.element().is(Int) && !type.element().is_unknown();
    case Complex:
    case Device:
    case Generator:
    case Stream:
    case Future:
    case Await:
    case Class:
    case Module:
    case Interface:
    case Enum:
      return true;
    default:
      return false;
  }
}

/// Java builds only plain tuples, and takes a container's type from its first entry.
bool is_typed_otherwise_by_java(const Type& type) {
  if (type.is(Tuple)) return !type.name().empty();
  if (!type.is(List) && !type.is(Dict)) return false;
  return type.parts().back().is(Optional) || type.parts().back().is(Union);
}

/// A plain list of tensors has a form of its own in Java.
bool is_generic_tensor_container(const Type& type) {
  return (type.is(Dict) || (type.is(List) && !type.element().is(Tensor))) && type.contains(Tensor);
}

void check_parameter(const Parameter& parameter, Span span, torch::Version version,
                     std::vector<Finding>& findings) {
  const Type& type = parameter.type;
  if (const Type* formless = find_part(type, has_no_java_form)) {
    const bool can_be_avoided = parameter.has_default || type.is(Optional) || type.is(Union);
    findings.push_back({NoJavaForm{parameter.name, *formless}, span, !can_be_avoided});
  } else if (const Type* retyped = find_part(type, is_typed_otherwise_by_java)) {
    findings.push_back({JavaTypeDiffers{parameter.name, *retyped}, span, false});
  } else if (const Type* container = find_part(type, is_generic_tensor_container);
             container && version < first_with_mended_containers) {
    findings.push_back({TensorContainer{parameter.name, *container}, span, false});
  }
}

/// What a local stands for, if the function's last statements are an assignment to it and a return.
const ast::Expr& resolved(const ast::Expr& value, const ast::FunctionDef& function) {
  const ast::Block body = function.body;
  if (!value.is<ast::Name>() || !body.back()->span.contains(value.span)) return value;
  for (size_t index = body.size() - 1; index-- > 0;) {
    const auto* const assignment = body[index]->as<ast::Assign>();
    if (assignment == nullptr || !assignment->targets.front()->is<ast::Name>()) break;
    if (assignment->targets.front()->span.text() == value.span.text()) return *assignment->value;
  }
  return value;
}

/// "bool" or "half" when an expression that gives a Tensor plainly gives one of these.
std::string_view unreadable_element(const ast::Expr& tensor) {
  if (tensor.is<ast::Compare>()) return "bool";
  const auto* const call = tensor.as<ast::Call>();
  const auto* const method = call ? call->callee->as<ast::Attribute>() : nullptr;
  if (method == nullptr || ast::dotted_name(*method->value) == "self") return "";
  const std::string_view name = method->name.text;
  if (is_among(name,
               "bool eq ne lt le gt ge isnan isinf isfinite logical_and logical_or logical_not")) {
    return "bool";
  }
  const std::string type =
      name == "to" && call->arguments.size() == 1 ? ast::dotted_name(*call->arguments[0]) : "";
  if (type == "torch.bool") return "bool";
  return name == "half" || is_among(type, "torch.half torch.float16") ? "half" : "";
}

void check_elements(const ast::Expr& returned, const Type& type, const ast::FunctionDef& function,
                    std::vector<Finding>& findings) {
  const ast::Expr& value = resolved(returned, function);
  if (const auto* tuple = value.as<ast::Tuple>(); tuple && type.is(Tuple)) {
    for (size_t index = 0; index < std::min(tuple->items.size(), type.parts().size()); ++index) {
      check_elements(*tuple->items[index], type.parts()[index], function, findings);
    }
  } else if (const std::string_view element = unreadable_element(value);
             type.is(Tensor) && !element.empty()) {
    findings.push_back({NoJavaForm{"", type, std::string(element)}, returned.span});
  }
}

}  // namespace

void check_java_boundary(eval::Interpreter& in, script::ScriptResult& scripted) {
  std::vector<Finding>& findings = scripted.outcome.findings;
  for (const script::EntryPoint& entry : scripted.entry_points) {
    for (const Parameter& parameter : entry.signature.parameters) {
      check_parameter(parameter, parameter.span ? parameter.span : entry.span, in.version(),
                      findings);
    }
    const Type& result = entry.signature.result;
    if (const Type* part = find_part(result, has_no_java_form)) {
      findings.push_back({NoJavaForm{"", *part}, result_span(in.project(), entry.span)});
    } else if (const ast::FunctionDef* function = function_around(in.project(), entry.span)) {
      for (const ast::Expr* value : returned_by(*function))
        check_elements(*value, result, *function, findings);
    }
  }
}

}  // namespace scriptlint::targets
