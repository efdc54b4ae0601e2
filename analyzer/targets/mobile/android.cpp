#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/project/locations.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/mobile.h"
#include "analyzer/tracing/run.h"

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

/// The compiler's types do not say what a tensor holds, so this runs the code to see.
class ResultElements final : public tracing::Policy {
 public:
  using Policy::Policy;

  void trace() override {
    eval::Value result = call_traced(run, run.request.subject, traced_inputs(run));
    check(result, place_of_result(run, run.request.subject, result));
  }
  bool on_read(const tracing::Read& /*read*/) override { return false; }
  eval::Value on_library_call(const tracing::LibraryCall& call) override {
    return call.name == "torch.jit.is_scripting" ? run.in.boolean(true) : nullptr;
  }

 private:
  void check(eval::Value result, Span returned) {
    for (eval::Value part : tracing::leaves_of({result})) {
      const TensorFacts* const facts = eval::contents_of(part);
      if (facts == nullptr) continue;
      const bool is_half =
          facts->element == TensorFacts::Element::Float && facts->element_bytes == 2;
      if (is_half || facts->element == TensorFacts::Element::Bool) {
        refuse(run, returned.contains(part->origin) ? part->origin : returned,
               NoJavaForm{"", Type(Tensor), is_half ? "half" : "bool"});
      }
    }
  }
};

void check_elements(eval::Interpreter& in, eval::Object& subject, const script::EntryPoint& entry,
                    std::vector<Finding>& findings) {
  eval::Value callee = &subject;
  if (eval::as_module(callee))
    callee = eval::attribute_of(in, callee, entry.signature.name, entry.span);
  if (callee == nullptr || !tracing::function_of(callee)) return;
  Outcome outcome = tracing::follow_paths(in, {callee, entry.span}, [](tracing::Run& run) {
    return std::make_unique<ResultElements>(run);
  });
  std::ranges::move(outcome.findings, std::back_inserter(findings));
}

}  // namespace

void check_java_boundary(eval::Interpreter& in, eval::Object& subject,
                         script::ScriptResult& scripted) {
  std::vector<Finding>& findings = scripted.outcome.findings;
  for (const script::EntryPoint& entry : scripted.entry_points) {
    for (const Parameter& parameter : entry.signature.parameters) {
      check_parameter(parameter, parameter.span ? parameter.span : entry.span, in.version(),
                      findings);
    }
    const Type& result = entry.signature.result;
    if (const Type* part = find_part(result, has_no_java_form)) {
      findings.push_back({NoJavaForm{"", *part}, result_span(in.project(), entry.span)});
    } else {
      check_elements(in, subject, entry, findings);
    }
  }
}

}  // namespace scriptlint::targets
