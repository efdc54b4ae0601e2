#include "analyzer/targets/script/calls/functions.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/override.h"
#include "analyzer/targets/script/body.h"
#include "analyzer/targets/script/calls/signatures.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/modules.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/statements/statements.h"
#include "analyzer/targets/script/syntax/syntax_phase.h"
#include "analyzer/targets/script/types/class_type.h"

namespace scriptlint::script {
namespace {

using Marking = eval::Function::Marking;

void bind_self(Body& body, const Value& self) {
  const ast::Identifier& name = body.definition.parameters[0].name;
  const Data* object = self.as<Data>();
  ClassType* cls = object ? class_of(body.program, object->type) : nullptr;
  if (cls && body.source.outer.binding == eval::Function::Binding::Class) {
    return bind_name(body, name, PythonObject{&cls->cls});
  }
  if (body.definition.name.text == "__init__") body.initialised_class = cls;
  bind_name(body, name, self);
}

void bind_parameters(Body& body, const Signature& signature, const Value* self) {
  for (const ast::Parameter& node : body.definition.parameters) {
    const auto parameter =
        std::ranges::find(signature.parameters, node.name.text, &Parameter::name);
    const bool is_self = self && &node == body.definition.parameters.data() &&
                         node.kind != ast::Parameter::Kind::VarArgs;
    if (is_self) {
      bind_self(body, *self);
    } else if (parameter == signature.parameters.end()) {
      bind_name(body, node.name, unknown(node.span));
    } else {
      const Origin origin{parameter->is_inferred ? Origin::Kind::UnannotatedParameter
                                                 : Origin::Kind::AnnotatedParameter,
                          std::string(node.name.text), node.span,
                          node.default_value ? node.default_value->span : Span()};
      bind_name(body, node.name, data(parameter->type, node.span, origin));
    }
  }
}

/// An unannotated `__setstate__` takes what `__getstate__` gives.
void derive_state_type(Context& context, Signature& signature, const Value* self) {
  const ModuleRef* module = self ? self->as<ModuleRef>() : nullptr;
  if (signature.name != "__setstate__" || signature.parameters.size() != 1 ||
      !signature.parameters[0].is_inferred)
    return;
  signature.parameters[0].type = Type();
  if (!module) return;
  const auto getter = module->type->methods.find("__getstate__");
  if (getter != module->type->methods.end() && !getter->second->signatures.empty()) {
    signature.parameters[0].type = getter->second->signatures.front().result;
  } else if (getter == module->type->methods.end() && !module->type->cls().find("__getstate__") &&
             !module->type->doubt()) {
    refuse(context, context.unit.header,
           MissingAttribute{.owner = module->type->cls().name,
                            .name = "__getstate__",
                            .definition = module->type->definition()});
  }
}

/// Types the body under one signature. An overloaded function has several.
void compile_body(Context& context, const FunctionSource& source, Declared declared,
                  const Value* self) {
  derive_state_type(context, declared.signature, self);
  Body body{context, source, *source.inner.definition};
  if (declared.has_result) body.declared_result = declared.signature.result;
  body.result_annotation = declared.result_annotation;
  bind_parameters(body, declared.signature, self);
  check_function_body(body);

  if (!declared.has_result)
    declared.signature.result = body.result ? body.result->type : Type(TypeKind::None);
  if (body.is_result_in_dispute) declared.signature.result = Type();
  if (body.result) context.unit.result_origin = body.result->origin;
  context.unit.has_result_annotation = declared.has_result;
  context.unit.accepts_any_call |= declared.is_open;
  context.unit.signatures.push_back(std::move(declared.signature));
}

/// An `@unused` function that is compiled all the same becomes a stub that takes anything and
/// raises.
void compile_stub(Context& context, const FunctionSource& source, bool is_method) {
  const ast::FunctionDef& definition = *source.inner.definition;
  Unit ignored;
  Context aside{context.program, ignored};
  Declared declared = read_signature(aside, source, definition, {}, is_method);
  for (Parameter& parameter : declared.signature.parameters) parameter.type = Type(TypeKind::Any);
  if (!declared.has_result) declared.signature.result = Type(TypeKind::None);
  context.unit.signatures = {std::move(declared.signature)};
}

/// The overloads of a function have the defaults of its implementation.
void take_defaults(Signature& signature, const ast::FunctionDef& implementation) {
  for (const ast::Parameter& node : implementation.parameters) {
    const auto same = std::ranges::find(signature.parameters, node.name.text, &Parameter::name);
    if (same != signature.parameters.end()) same->has_default = node.default_value != nullptr;
  }
}

/// A saved model holds its code as text, whose parser reads only ASCII.
void note_non_ascii_name(Context& context, const ast::Identifier& name) {
  if (std::ranges::any_of(name.text, [](unsigned char byte) { return byte > 0x7F; }))
    note_pitfall(context, Pitfall::Kind::NonAsciiName, name.span, name.text);
}

/// Only where the compiler's own choice of a branch leads there. A body that does nothing but raise
/// is meant to, and a None default has a warning of its own.
void warn_of_certain_raise(Context& context, const ast::FunctionDef& definition) {
  const Span raise = context.unit.certain_raise;
  if (!raise || !context.unit.none_defaults.empty()) return;
  const bool is_reported = std::ranges::any_of(
      context.unit.reports, [&](const Report& report) { return report.finding.span == raise; });
  for (const ast::Stmt* statement : definition.body) {
    if (statement->is<ast::If>() && statement->span.contains(raise) && !is_reported)
      warn_python_callers(context, raise, AlwaysRaises{});
  }
}

void compile_definition(Context& context, const FunctionSource& source, const Value* self) {
  const ast::FunctionDef& definition = *source.inner.definition;
  if (source.marking() == Marking::Unused) return compile_stub(context, source, self != nullptr);

  const TypeComments comments = check_syntax(context, definition);
  if (self && definition.parameters.empty()) {
    refuse(context, definition.header,
           ArgumentList{std::string(definition.name.text), ArgumentList::Problem::TooMany});
  }
  if (source.is_wrapped()) {
    warn(context, source.wrapping_decorator(), DecoratorDropped{std::string(definition.name.text)},
         {source.wrapping_decorator()});
  }
  note_non_ascii_name(context, definition.name);
  for (const ast::Parameter& parameter : definition.parameters)
    note_non_ascii_name(context, parameter.name);
  if (source.outer.overloads.empty()) {
    compile_body(context, source, read_signature(context, source, definition, comments, self),
                 self);
    check_defaults(context, source, context.unit.signatures.front());
    return warn_of_certain_raise(context, definition);
  }
  for (const eval::Function* overload : source.outer.overloads) {
    const TypeComments own = find_type_comments(source_read(context, *overload->definition));
    Declared declared = read_signature(context, source, *overload->definition, own, self);
    if (!self) take_defaults(declared.signature, definition);
    compile_body(context, source, std::move(declared), self);
  }
  context.unit.certain_raise = {};
}

}  // namespace

Unit& compile_function(Program& program, const eval::Function& function) {
  // The compiler knows the wrapper of `script_if_tracing` by these two attributes.
  const eval::Member* original = function.attributes.find("__script_if_tracing_wrapper")
                                     ? function.attributes.find("__original_fn")
                                     : nullptr;
  if (const auto* inner = original ? original->value->as<eval::Function>() : nullptr;
      inner && !inner->attributes.find("__original_fn"))
    return compile_function(program, *inner);
  Unit*& slot = program.functions[&function];
  if (slot) return *slot;
  Unit& unit = program.add_unit(FunctionSource(function).inner.name);
  slot = &unit;
  compile_into(program, unit, function, nullptr);
  return unit;
}

void compile_into(Program& program, Unit& unit, const eval::Function& function, const Value* self) {
  const FunctionSource source(function);
  const Nesting nesting(program, function.origin);
  Context context{program, unit};
  // A stand-in's code has no spans, and is not what the compiler would read.
  if (source.inner.definition && source.inner.definition->span) {
    unit.header = source.inner.definition->header;
    unit.span = source.inner.definition->span;
    compile_definition(context, source, self);
  } else if (source.inner.lambda && source.inner.lambda->span) {
    refuse(context, source.inner.lambda->span,
           UnsupportedSyntax{UnsupportedSyntax::Construct::Lambda});
  } else {
    doubt(context, "we cannot see the source of `" + function.name + "`", function.origin);
  }
  unit.accepts_any_call |= unit.signatures.empty();
  unit.is_finished = true;
}

void declare_into(Program& program, Unit& unit, const eval::Function& method) {
  const FunctionSource source(method);
  Context context{program, unit};
  if (const ast::FunctionDef* definition = source.inner.definition) {
    unit.header = definition->header;
    if (std::ranges::none_of(definition->body, &ast::Stmt::is<ast::Pass>)) {
      refuse(context, unit.header, UnsupportedSyntax{UnsupportedSyntax::Construct::InterfaceBody});
    } else if (definition->body.size() > 1 && !context.has(torch::Feature::InterfaceBody)) {
      doubt(context, "this release may want only `pass` in an interface's method", unit.header);
    }
    unit.signatures = {
        read_signature(context, source, *definition, check_syntax(context, *definition), true)
            .signature};
  }
  unit.is_finished = true;
}

Callable callable_for(Context& context, const Unit& unit, Span place) {
  if (!unit.is_finished) {
    // Which call closes the cycle depends on where it was entered.
    context.program.hangs_on_subject = true;
    refuse(context, place, RecursiveCall{unit.name});
    return {};
  }
  reach(context, unit, place);
  return {unit.signatures, Callable::Role::Compiled, &unit};
}

Callable python_function(Context& context, const eval::Function& function, bool is_method,
                         Span place) {
  const FunctionSource source(function);
  const ast::FunctionDef* definition = source.inner.definition;
  if (!definition) {
    doubt(context, "we cannot see the source of `" + function.name + "`", place);
    return {};
  }
  // Real annotations come first here, and the text is only searched when there are none.
  const bool is_annotated = definition->returns || std::ranges::any_of(definition->parameters,
                                                                       &ast::Parameter::annotation);
  const auto is_quoted = [](const ast::Expr* node) {
    return node && node->is<ast::StringLiteral>();
  };
  const bool has_strings =
      source.inner.has_string_annotations || is_quoted(definition->returns) ||
      std::ranges::any_of(definition->parameters, is_quoted, &ast::Parameter::annotation);
  if (is_annotated && has_strings) {
    refuse(context, place,
           InvalidAnnotation{InvalidAnnotation::Problem::StringOnIgnored, function.name},
           {definition->header});
    return {};
  }
  if (is_annotated && is_method && context.has(torch::Feature::ModuleInstance) &&
      !require(context, torch::Feature::AnnotatedIgnoredMethod, place))
    return {};
  TypeComments comments =
      is_annotated ? TypeComments() : find_type_comments(source_read(context, *definition));
  if (!comments.strays.empty())
    doubt(context, "a stray type comment in an ignored function is not modelled",
          comments.strays[0].span);
  // Python evaluates the comment, and takes a name that it cannot find for None.
  if (comments.signature) {
    std::string& result = comments.signature->result;
    const bool is_name = result.find_first_of(".[") == std::string::npos;
    if (is_name && result != "Tensor" && !find_global(context.program, source, result))
      result = context.has(torch::Feature::UnknownCommentTypeIsNone) ? "None" : "Tensor";
  }
  const Override evaluated(context.has_evaluated_annotations, true);
  Declared declared = read_signature(context, source, *definition, comments, is_method);

  Signature& signature = context.program.signatures.emplace_back(std::move(declared.signature));
  for (Parameter& parameter : signature.parameters)
    parameter.has_lost_default = std::exchange(parameter.has_default, false);
  std::erase_if(signature.parameters,
                [](const Parameter& parameter) { return parameter.keyword_only; });
  signature.is_variadic = std::ranges::count(definition->parameters, ast::Parameter::Kind::VarArgs,
                                             &ast::Parameter::kind) > 0;
  if (is_annotated && declared.is_open)
    doubt(context, "an annotated `*args` or `**kwargs` of an ignored function is not modelled",
          definition->header);
  if (is_annotated && !declared.has_result) signature.result = Type(TypeKind::Tensor);

  Callable callable{
      {&signature, 1},
      source.marking() == Marking::Unused ? Callable::Role::Unused : Callable::Role::Ignored};
  callable.result_follows_targets = !is_annotated && !declared.has_result;
  return callable;
}

Data result_of(const Callable& callable, Span place) {
  const auto& all = callable.signatures;
  const bool agree = !all.empty() && !all.front().result.contains(TypeKind::Variable) &&
                     std::ranges::all_of(all, [&](const Signature& other) {
                       return other.result == all.front().result;
                     });
  if (!agree) return unknown(place);
  return data(all.front().result, place, callable.unit ? callable.unit->result_origin : Origin());
}

}  // namespace scriptlint::script
