// Which types cross between TorchScript and `org.pytorch.IValue`, and in what form.

#include <fmt/core.h>

#include <array>

#include "analyzer/project/locations.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/stages.h"

namespace scriptlint::targets {
namespace {

using enum TypeKind;

constexpr torch::Version first_with_mended_containers{1, 5};

struct ScalarForm {
  TypeKind kind;
  std::string_view java;
  /// As `IValue`'s methods spell it: `toLong`.
  std::string_view word;
};

constexpr std::array scalar_forms = std::to_array<ScalarForm>({
    {Tensor, "Tensor", "Tensor"},
    {Bool, "boolean", "Bool"},
    {Int, "long", "Long"},
    {Float, "double", "Double"},
    {Str, "String", "Str"},
});

const ScalarForm* scalar_form(const Type& type) {
  for (const ScalarForm& form : scalar_forms) {
    if (type.is(form.kind)) return &form;
  }
  return nullptr;
}

/// A list of these is an array in Java, and keeps its type when it is empty.
const ScalarForm* array_form(const Type& list) {
  return list.element().is(Str) ? nullptr : scalar_form(list.element());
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

/// The type of a value is never one of these, but always one of their members.
bool is_choice(const Type& type) { return type.is(Optional) || type.is(Union) || type.is(Any); }

struct Part {
  const Type* type = nullptr;
  /// A value of the whole need not hold one, as None is a value of an Optional.
  bool is_optional = false;
  bool is_in_container = false;
};

/// The outermost part of a type that is as `is_sought` asks. One that is always there comes first.
Part find_part(const Type& type, bool (*is_sought)(const Type&)) {
  if (is_sought(type)) return {&type};
  Part found;
  for (const Type& part : type.parts()) {
    const Part inner = find_part(part, is_sought);
    if (inner.type && (!found.type || (!inner.is_optional && !inner.is_in_container)))
      found = inner;
  }
  found.is_optional |= is_choice(type);
  found.is_in_container |= type.is(List) || type.is(Dict);
  return found;
}

/// Java builds only plain tuples, and takes a container's type from its first entry.
bool is_typed_otherwise_by_java(const Type& type) {
  if (type.is(Tuple)) return !type.name().empty();
  return (type.is(List) || type.is(Dict)) && find_part(type, is_choice).type != nullptr;
}

bool is_generic_tensor_container(const Type& type) {
  return (type.is(Dict) || (type.is(List) && !array_form(type))) && type.contains(Tensor);
}

/// The runtimes after 1.10 check arguments with a type system that has no Union. The lite one of
/// 1.12 takes each for a Tensor.
std::optional<std::string> union_refusal(const Type& type, AndroidRuntime runtime) {
  if (runtime.version <= torch::Version{1, 10}) return std::nullopt;
  const bool is_lite_of_1_12 = runtime.is_lite == true && runtime.version == torch::Version{1, 12};
  const bool is_full_of_1_13 = runtime.is_lite == false && runtime.version == torch::Version{1, 13};
  if (is_lite_of_1_12) return type.contains(Tensor) ? "unless the app passes a tensor" : "";
  return is_full_of_1_13 ? "" : "if the runtime is like those of 1.12 and 1.13";
}

std::optional<Finding> check_parameter(const Parameter& parameter, bool may_be_left_out,
                                       AndroidRuntime runtime) {
  const auto finding = [&](std::any facts, const Part& part) {
    return Finding{std::move(facts), parameter.span, !may_be_left_out && !part.is_optional};
  };
  const Type& type = parameter.type;
  if (const Part part = find_part(type, [](const Type& each) { return each.is(Union); });
      part.type && !part.is_in_container) {
    if (const std::optional<std::string> condition = union_refusal(*part.type, runtime)) {
      Finding refusal = finding(JavaTypeDiffers{parameter.name, *part.type}, part);
      if (refusal.is_refusal) refusal.condition = *condition;
      return refusal;
    }
  }
  if (const Part part = find_part(type, has_no_java_form); part.type)
    return finding(NoJavaForm{parameter.name, *part.type}, part);
  if (const Part part = find_part(type, is_typed_otherwise_by_java); part.type)
    return finding(JavaTypeDiffers{parameter.name, *part.type}, part);
  if (const Part part = find_part(type, is_generic_tensor_container);
      part.type && runtime.version < first_with_mended_containers)
    return Finding{TensorContainer{parameter.name, *part.type}, parameter.span, false};
  return std::nullopt;
}

/// Java passes by position, so only the last arguments can be left out.
size_t required_count(const Signature& signature) {
  size_t count = signature.parameters.size();
  while (count > 0 && signature.parameters[count - 1].has_default) --count;
  return count;
}

std::string each_part(const Type& type, std::string (*spell)(const Type&), const char* joint) {
  std::string text;
  for (const Type& part : type.parts()) text += (text.empty() ? "" : joint) + spell(part);
  return text;
}

std::string without_form(const Type& type) {
  return type.is_unknown() ? "(not known)" : fmt::format("(no Java form for {})", type.str());
}

/// The methods that build a value of this type.
std::string builders(const Type& type) {
  if (has_no_java_form(type) || is_typed_otherwise_by_java(type)) return without_form(type);
  if (const ScalarForm* form = scalar_form(type)) return fmt::format("IValue.from({})", form->java);
  switch (type.kind()) {
    case None:
      return "IValue.optionalNull()";
    case Any:
      return "any IValue";
    case Scalar:
      return builders(Type::union_of({Type(Int), Type(Float)}));
    case Optional:
      return builders(type.element()) + " or " + builders(Type(None));
    case Union:
      return each_part(type, builders, " or ");
    case Tuple:
      return fmt::format("IValue.tupleFrom({})", each_part(type, builders, ", "));
    case List:
      if (const ScalarForm* form = array_form(type))
        return fmt::format("IValue.listFrom({}[])", form->java);
      return fmt::format("IValue.listFrom(one or more of {})", builders(type.element()));
    case Dict:
      // An empty map counts as one of tensors.
      return fmt::format(
          "IValue.dict{0}KeyFrom({1}Map<{0}, {2}>)", type.element().is(Int) ? "Long" : "String",
          type.parts().back().is(Tensor) ? "" : "non-empty ", builders(type.parts().back()));
    default:
      return without_form(type);
  }
}

/// The methods that read it. Those for its parts follow in brackets.
std::string readers(const Type& type) {
  if (has_no_java_form(type)) return without_form(type);
  if (const ScalarForm* form = scalar_form(type)) return fmt::format("to{}()", form->word);
  switch (type.kind()) {
    case None:
      return "isNull()";
    case Any:
      return "any IValue";
    case Scalar:
      return readers(Type::union_of({Type(Int), Type(Float), Type(Bool)}));
    case Optional:
      return readers(type.element()) + " or " + readers(Type(None));
    case Union:
      return each_part(type, readers, " or ");
    case Tuple:
      return fmt::format("toTuple()[{}]", each_part(type, readers, ", "));
    case List:
      if (const ScalarForm* form = array_form(type)) return fmt::format("to{}List()", form->word);
      return fmt::format("toList()[{}]", readers(type.element()));
    case Dict:
      return fmt::format("toDict{}Key()[{}]", type.element().is(Int) ? "Long" : "String",
                         readers(type.parts().back()));
    default:
      return without_form(type);
  }
}

}  // namespace

std::vector<Finding> check_signature(const Project& project, const script::EntryPoint& entry,
                                     AndroidRuntime runtime) {
  std::vector<Finding> findings;
  const Signature& signature = entry.signature;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const bool may_be_left_out = index >= required_count(signature);
    if (auto finding = check_parameter(signature.parameters[index], may_be_left_out, runtime)) {
      if (!finding->span) finding->span = entry.span;
      findings.push_back(std::move(*finding));
    }
  }
  if (const Part part = find_part(signature.result, has_no_java_form); part.type) {
    findings.push_back({NoJavaForm{"", *part.type}, result_span(project, entry.span), true,
                        part.is_optional || part.is_in_container ? "if the result holds one" : ""});
  }
  return findings;
}

JavaMethod java_method(const Signature& signature) {
  JavaMethod method{signature.name, {}, readers(signature.result)};
  for (const Parameter& parameter : signature.parameters) {
    const bool may_be_left_out = method.arguments.size() >= required_count(signature);
    method.arguments.push_back({parameter.name, builders(parameter.type), may_be_left_out});
  }
  return method;
}

}  // namespace scriptlint::targets
