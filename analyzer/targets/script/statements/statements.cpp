#include "analyzer/targets/script/statements/statements.h"

#include "analyzer/source/override.h"
#include "analyzer/targets/script/calls/matching.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/calls.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/modules.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/statements/assignments.h"
#include "analyzer/targets/script/statements/branches.h"
#include "analyzer/targets/script/statements/loops.h"
#include "analyzer/targets/script/syntax/syntax_phase.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using torch::Feature;

void check_declared_return(Body& body, const Data& value, Span place) {
  const Type& declared = *body.declared_result;
  if (converts_to(value.type, declared, body.conversions())) {
    if (declared.is(TypeKind::Interface)) check_implements(body, value, declared);
  } else if (converts_to(value.type, declared, {.bool_as_number = true})) {
    require(body, Feature::BoolAsNumber, place);
  } else if (can_hold_none(value.type) &&
             converts_to(without_none(value.type), declared, body.conversions())) {
    refuse(body, place, OptionalValue{value, OptionalValue::Use::Return}, cause_of(body, value));
  } else {
    body.is_result_in_dispute = true;
    refuse(body, place,
           AnnotationMismatch{AnnotationMismatch::Place::Return, declared, value,
                              body.result_annotation},
           value.origin.kind == Origin::Kind::EmptyContainer ? cause_of(body, value)
                                                             : Cause{body.result_annotation});
  }
}

/// `place` is the `return` statement, or the function's header when it falls off the end.
void add_return(Body& body, const Data& value, Span place) {
  Typed returned{place, value.type, value.origin};
  if (value.type.is(TypeKind::None) && value.origin.kind != Origin::Kind::ReturnsNone) {
    returned.origin = {Origin::Kind::ReturnsNone, body.unit.name, place};
  }
  body.may_have_returned = true;
  body.locals.innermost().exits = true;
  if (body.declared_result) {
    check_declared_return(body, value, place);
    if (!body.result || value.type.is(TypeKind::None)) body.result = returned;
    if (!can_hold_none(*body.declared_result)) body.result->origin = {};
    return;
  }
  if (!body.result) {
    body.result = returned;
    return;
  }
  std::optional<Type> joined = unify(body.result->type, value.type);
  // One of the two may be in code that the compiler drops.
  if (body.is_speculative && body.result->type != value.type) joined = Type();
  if (!joined) refuse(body, place, ReturnTypes{*body.result, returned});
  if (!can_hold_none(body.result->type) && !body.result->type.is(TypeKind::None)) {
    body.result->origin = joined && can_hold_none(*joined) ? returned.origin : Origin();
  }
  body.result->type = joined.value_or(Type());
}

void warn_of_converted_result(Body& body, const Data& value) {
  if (value.origin.kind == Origin::Kind::Shape && !body.declared_result) {
    warn_python_callers(body, value.span, DifferentResult{DifferentResult::Kind::ShapeAsList});
  } else if (value.origin.kind == Origin::Kind::Dtype) {
    warn_python_callers(body, value.span, DifferentResult{DifferentResult::Kind::DtypeAsInt});
  } else if (value.origin.kind == Origin::Kind::Rounded && !body.declared_result) {
    warn_python_callers(body, value.span, DifferentResult{DifferentResult::Kind::RoundedAsFloat});
  }
}

void check_return(Body& body, const ast::Return& statement) {
  const bool has_hint = body.declared_result && body.has(Feature::ResultAnnotationAsHint);
  const Type* hint = has_hint ? &*body.declared_result : nullptr;
  const Data value = statement.value ? check_data(body, *statement.value, hint)
                                     : data(TypeKind::None, statement.span);
  if (body.loop) require(body, Feature::ReturnInLoop, statement.span);
  warn_of_converted_result(body, value);
  add_return(body, value, statement.span);
}

void check_raise(Body& body, const ast::Raise& statement) {
  if (statement.exception && body.has(Feature::CompilesRaiseMessages)) {
    const Value raised = check_expression(body, *statement.exception);
    const Transient* instance = raised.as<Transient>();
    const PythonObject* cls = raised.as<PythonObject>();
    const bool is_exception = (instance && instance->what == NotAValue::What::Exception) ||
                              (cls && is_exception_class(*cls->object));
    if (cls && is_exception) body.unit.raised.push_back(cls->object);
    if (!is_exception && !raised.is_unknown()) {
      const Typed value{statement.exception->span,
                        raised.as<Data>() ? raised.as<Data>()->type : Type()};
      refuse(body, statement.span, WrongKindOfObject{WrongKindOfObject::Needed::Exception, value});
    }
  }
  body.note_raise(statement.span);
  body.locals.innermost().exits = true;
}

void check_jump(Body& body, const ast::Stmt& statement) {
  if (!body.unrolled_loop) return;
  const auto problem =
      statement.is<ast::Break>() ? UnrolledLoop::Problem::Break : UnrolledLoop::Problem::Continue;
  refuse(body, statement.span, UnrolledLoop{problem, body.unrolled_loop});
}

/// The result of `__enter__`, or nothing if the value is no context manager.
std::optional<Type> enter(Body& body, const Data& manager) {
  if (manager.type.is_unknown()) return Type();
  if (!manager.type.is(TypeKind::Class)) return std::nullopt;
  ClassType* cls = class_of(body.program, manager.type);
  if (!cls) {
    const torch::Symbol* symbol = body.program.release.find(manager.type.name());
    const torch::Function* method = symbol ? symbol->method("__enter__") : nullptr;
    return method && !method->signatures.empty() ? method->signatures.front().result : Type();
  }
  const auto signature_of = [&](std::string_view name) -> const Signature* {
    const auto method = cls->methods.find(name);
    return method == cls->methods.end() || method->second->signatures.empty()
               ? nullptr
               : &method->second->signatures.front();
  };
  const Signature* start = signature_of("__enter__");
  const Signature* end = signature_of("__exit__");
  if (!start || !end || !start->parameters.empty()) return std::nullopt;
  if (cls->methods.find("__exit__")->second->accepts_any_call) return start->result;
  if (end->parameters.size() != 3) return std::nullopt;
  for (const Parameter& parameter : end->parameters) {
    if (!is_subtype(Type(TypeKind::Any), parameter.type)) return std::nullopt;
  }
  if (!end->result.is(TypeKind::None)) require(body, Feature::ExitReturnsBool, manager.span);
  return start->result;
}

/// Each keyword such as `total="out:int"` names a variable that the block sets.
void bind_ignored_results(Body& body, const ast::Call& call) {
  for (const ast::Keyword& keyword : call.keywords) {
    const auto* text = keyword.value->as<ast::StringLiteral>();
    if (!text || !text->value.starts_with("out:")) continue;
    const Type type =
        resolve_annotation(body, body.source, std::string(text->value.substr(4)), keyword.span);
    bind_name(body, keyword.name, data(type, keyword.span));
  }
}

void check_with(Body& body, const ast::With& statement) {
  if (const ast::Call* call = ignoring_call(statement)) return bind_ignored_results(body, *call);
  note_use(body, Use::Kind::With, statement.header);
  for (const ast::With::Item& item : statement.items) {
    // An item that this release cannot even read is already refused.
    const Speculation speculation(body, !body.has(feature_of(item)));
    const Data manager = check_data(body, *item.context);
    const std::optional<Type> entered = enter(body, manager);
    if (!entered)
      refuse(body, manager.span,
             WrongKindOfObject{WrongKindOfObject::Needed::ContextManager, manager});
    if (item.target)
      assign(body, *item.target, data(entered.value_or(Type()), manager.span), manager.span);
  }
  check_block(body, statement.body);
}

void bind_unknown(Body& body, const ast::Identifier& name) {
  if (!name.text.empty())
    body.locals.innermost().find_or_add(name.text) = {name.text, Typed{name.span}};
}

void bind_imported(Body& body, std::span<const ast::ImportedName> names) {
  for (const ast::ImportedName& imported : names) {
    ast::Identifier name = imported.alias.text.empty() ? imported.name : imported.alias;
    name.text = name.text.substr(0, name.text.find('.'));
    bind_unknown(body, name);
  }
}

/// The syntax phase has refused these. What they bind is unknown, so that no other error follows.
void check_refused(Body& body, const ast::Stmt& statement) {
  if (const auto* function = statement.as<ast::FunctionDef>()) bind_unknown(body, function->name);
  if (const auto* cls = statement.as<ast::ClassDef>()) bind_unknown(body, cls->name);
  if (const auto* plain = statement.as<ast::Import>()) bind_imported(body, plain->names);
  if (const auto* from = statement.as<ast::ImportFrom>()) bind_imported(body, from->names);
  if (const auto* global = statement.as<ast::Global>()) {
    for (const ast::Identifier& name : global->names) bind_unknown(body, name);
  }
  if (const auto* match = statement.as<ast::Match>()) {
    for (const ast::Match::Case& arm : match->cases) check_refused_block(body, arm.body);
    body.is_speculative = true;
  }
  if (const auto* attempt = statement.as<ast::Try>()) {
    for (const ast::Try::Handler& handler : attempt->handlers)
      check_refused_block(body, handler.body);
    // The way out is to drop the handlers, which leaves the rest to be compiled.
    for (const ast::Block block : {attempt->body, attempt->otherwise, attempt->finally}) {
      if (!body.locals.innermost().exits) check_block(body, block);
    }
  }
}

/// `torch.jit.script` looks for it on a free function, and nothing does on a method.
void check_autocast_decorator(Body& body) {
  if (!body.source.is_under_autocast()) return;
  const auto function = body.program.functions.find(&body.source.outer);
  if (function != body.program.functions.end() && function->second == &body.unit)
    require(body, Feature::FunctionUnderAutocastDecorator, body.source.wrapping_decorator());
}

/// Where a type comment gives the result, the compiler names the line of the first decorator.
Span header_as_named(const Body& body) {
  const ast::FunctionDef& definition = body.definition;
  if (definition.returns || definition.decorators.empty()) return definition.header;
  return definition.decorators.front()->span.through(definition.header);
}

void check_statement(Body& body, const ast::Stmt& statement) {
  using enum ast::StmtKind;
  switch (statement.kind) {
    case ExprStmt:
      check_expression(body, *statement.to<ast::ExprStmt>().value, {.targets = 0});
      break;
    case Assign:
      check_assign(body, statement.to<ast::Assign>());
      break;
    case AnnAssign:
      check_annotated_assign(body, statement.to<ast::AnnAssign>());
      break;
    case AugAssign:
      check_augmented_assign(body, statement.to<ast::AugAssign>());
      break;
    case Delete:
      check_delete(body, statement.to<ast::Delete>());
      break;
    case Return:
      check_return(body, statement.to<ast::Return>());
      break;
    case Raise:
      check_raise(body, statement.to<ast::Raise>());
      break;
    case Assert:
      check_assert(body, statement.to<ast::Assert>());
      break;
    case If:
      check_if(body, statement.to<ast::If>());
      break;
    case While:
      check_while(body, statement.to<ast::While>());
      break;
    case For:
      check_for(body, statement.to<ast::For>());
      break;
    case With:
      check_with(body, statement.to<ast::With>());
      break;
    case Break:
    case Continue:
      check_jump(body, statement);
      break;
    case Pass:
      break;
    default:
      check_refused(body, statement);
  }
}

}  // namespace

void check_function_body(Body& body) {
  check_autocast_decorator(body);
  check_block(body, body.definition.body);
  if (body.locals.innermost().exits) return;
  const Span header = body.definition.header;
  if (!body.declared_result || body.declared_result->is(TypeKind::None)) {
    add_return(body, data(TypeKind::None, header), header);
  } else if (!body.declared_result->is_unknown()) {
    refuse(body, header_as_named(body), MissingReturn{body.unit.name, *body.declared_result});
  }
}

void check_block(Body& body, ast::Block block) {
  for (const ast::Stmt* statement : block) {
    const Nesting nesting(body.program, statement->header);
    if (statement->is<ast::For>() || statement->is<ast::While>()) {
      const Override loop(body.loop, statement);
      // It may turn out to have no rounds.
      const Override folded(body.may_be_folded, true);
      check_statement(body, *statement);
    } else {
      check_statement(body, *statement);
    }
    const Feature drops =
        statement->is<ast::Raise>() ? Feature::DropsAfterRaise : Feature::DropsAfterReturn;
    if (body.locals.innermost().exits && body.has(drops)) return;
  }
}

void check_refused_block(Body& body, ast::Block block) {
  if (block.empty()) return;
  const std::optional<Typed> result = body.result;
  const Speculation speculation(body);
  body.locals.push(true);
  check_block(body, block);
  close_open_block(body);
  body.result = result;
}

}  // namespace scriptlint::script
