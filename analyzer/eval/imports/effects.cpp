#include "analyzer/eval/imports/effects.h"

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/imports/stores.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// A variable's value if it has one already. Nothing is run to find it.
Value peek_name(Scope& scope, std::string_view name) {
  for (Scope* outer = &scope; outer; outer = outer->parent) {
    if (const Variable* found = outer->variables.find(name)) return found->value;
  }
  return nullptr;
}

class EffectSearch {
 public:
  EffectSearch(Interpreter& in, Effects& effects, bool may_import)
      : in_(in), effects_(effects), may_import_(may_import) {}

  void add(Value callee, int depth) {
    if (!seen_.insert(callee)) return;
    if (const auto* function = callee->as<Function>()) {
      effects_.changes_arguments |= add_function(*function, depth) && depth == 0;
    } else if (const auto* method = callee->as<BoundMethod>()) {
      const auto* const function = method->function->as<Function>();
      if (function == nullptr || add_function(*function, depth))
        effects_.changed.push_back(method->self);
    } else if (const auto* cls = callee->as<Class>()) {
      for (const char* name : {"__new__", "__init__", "__post_init__"}) {
        const Member* const member = cls->find(name);
        if (const auto* function = member ? member->value->as<Function>() : nullptr)
          add_function(*function, depth);
      }
    } else if (callee->is<Instance>()) {
      effects_.changed.push_back(callee);
    }
  }

  /// Gives whether it changes its first parameter.
  bool add_function(const Function& function, int depth) {
    if (function.definition == nullptr) return false;
    auto& known = in_.modules().writes;
    auto found = known.find(function.definition);
    if (found == known.end())
      found = known.emplace(function.definition, writes_of(*function.definition)).first;
    const Writes& writes = found->second;
    add_rebound(*function.scope, writes);
    for (const ast::Attribute* target : writes.assigned)
      effects_.assigned.emplace_back(function.scope, target);
    effects_.changes_arguments |= writes.changes_other_parameters && depth == 0;
    for (const auto* names : {&writes.patched, &writes.filled}) {
      for (const std::string_view name : *names) {
        Value value =
            may_import_ ? look_up(in_, *function.scope, name) : peek_name(*function.scope, name);
        const bool holds_data = value && (value->is<Dict>() || value->is<List>() ||
                                          value->is<Instance>() || opaque_as<Set>(value));
        if (holds_data || (value && names == &writes.patched)) effects_.changed.push_back(value);
      }
    }
    for (const ast::Expr* callee : writes.callees) {
      Value value = peek(*function.scope, *callee);
      if (value && depth < deepest) add(value, depth + 1);
    }
    return writes.changes_first_parameter;
  }

 private:
  static constexpr int deepest = 4;

  void add_rebound(Scope& around, const Writes& writes) {
    effects_.has_other_effects |= !writes.rebound_globals.empty();
    for (const std::string_view name : writes.rebound_globals)
      effects_.rebound.emplace_back(around.module->globals, name);
    for (const std::string_view name : writes.rebound_nonlocals) {
      Scope* home = &around;
      while (home->parent && !home->variables.contains(name)) home = home->parent;
      if (home->kind == Scope::Kind::Function) effects_.rebound.emplace_back(home, name);
    }
  }

  Interpreter& in_;
  Effects& effects_;
  bool may_import_;
  PointerSet seen_;
};

/// A class, or a module that escapes, keeps its attributes, but not one that is seen to be
/// assigned.
void forget_attribute(Interpreter& in, Scope& scope, const ast::Attribute& target,
                      const Doubt& cause) {
  const auto* const name = target.value->as<ast::Name>();
  Value owner = name ? peek_name(scope, name->id) : nullptr;
  if (auto* cls = owner ? owner->as<Class>() : nullptr; cls && cls->members.find(target.name.text))
    modify(in, *cls).members.find(target.name.text)->value = in.unknown_because(cause);
  auto* const instance = owner ? owner->as<Instance>() : nullptr;
  const Member* const member = instance ? instance->attributes.find(target.name.text) : nullptr;
  if (member && member->role == Member::Role::Plain)
    modify(in, *instance).attributes.find(target.name.text)->value = in.unknown_because(cause);
}

/// Whether this builtin gives the module's own namespace, through which any name may be bound.
bool gives_globals(const Scope& scope, std::string_view builtin) {
  return scope.kind == Scope::Kind::Module &&
         (builtin == "globals" || builtin == "locals" || builtin == "vars");
}

bool is_same_place(const ast::Expr& first, const ast::Expr& second) {
  if (const auto* a = first.as<ast::Attribute>(), *b = second.as<ast::Attribute>(); a && b)
    return a->name.text == b->name.text && is_same_place(*a->value, *b->value);
  return first.is<ast::Name>() && second.is<ast::Name>() &&
         first.to<ast::Name>().id == second.to<ast::Name>().id;
}

}  // namespace

Value peek(Scope& scope, const ast::Expr& dotted) {
  if (const auto* name = dotted.as<ast::Name>()) return peek_name(scope, name->id);
  const auto* const attribute = dotted.as<ast::Attribute>();
  Value owner = attribute ? peek(scope, *attribute->value) : nullptr;
  const auto* const module = owner ? owner->as<Module>() : nullptr;
  return module && module->globals ? peek_name(*module->globals, attribute->name.text) : nullptr;
}

Writes writes_of(const ast::FunctionDef& function) {
  std::vector<std::string_view> locals;
  std::vector<std::string_view> parameters;
  const auto declare = [&](const ast::FunctionDef& each) {
    for (const ast::Parameter& parameter : each.parameters) {
      const bool is_fresh = parameter.kind == ast::Parameter::Kind::VarKeywords;
      (is_fresh ? locals : parameters).push_back(parameter.name.text);
    }
    for (const ast::Stmt* statement : each.body)
      std::ranges::copy(names_bound_by(*statement), std::back_inserter(locals));
  };
  declare(function);
  Writes writes;
  const auto note = [&](const ast::Expr& changed, std::vector<std::string_view>& globals) {
    const ast::Name* const root = root_of(changed);
    if (root == nullptr) return;
    if (const auto found = std::ranges::find(parameters, root->id); found != parameters.end()) {
      (found == parameters.begin() ? writes.changes_first_parameter
                                   : writes.changes_other_parameters) = true;
    } else if (std::ranges::count(locals, root->id) + std::ranges::count(globals, root->id) == 0) {
      globals.push_back(root->id);
    }
  };
  const auto visit_statement = [&](const ast::Stmt& statement) {
    if (const auto* inner = statement.as<ast::FunctionDef>()) declare(*inner);
    if (const auto* declaration = statement.as<ast::Global>()) {
      for (const ast::Identifier& name : declaration->names) {
        if (std::ranges::count(locals, name.text) == 0) continue;
        (declaration->is_nonlocal ? writes.rebound_nonlocals : writes.rebound_globals)
            .push_back(name.text);
      }
    }
    for (const ast::Expr* target : targets_of(statement)) {
      if (const auto* attribute = target->as<ast::Attribute>()) {
        note(*target, writes.patched);
        const auto* const owner = attribute->value->as<ast::Name>();
        if (owner && std::ranges::count(writes.patched, owner->id) > 0)
          writes.assigned.push_back(attribute);
      }
      if (target->is<ast::Subscript>()) note(*target, writes.filled);
    }
    const auto* const line = statement.as<ast::ExprStmt>();
    const auto* const call = line ? line->value->as<ast::Call>() : nullptr;
    if (call && call->callee->is<ast::Attribute>()) note(*call->callee, writes.filled);
    if (call && is_setattr(*call)) note(*call->arguments.front(), writes.patched);
    return true;
  };
  const auto visit_expression = [&](const ast::Expr& expression) {
    const auto* const call = expression.as<ast::Call>();
    const ast::Name* const root =
        call && is_dotted(*call->callee) ? root_of(*call->callee) : nullptr;
    if (root &&
        std::ranges::count(locals, root->id) + std::ranges::count(parameters, root->id) == 0)
      writes.callees.push_back(call->callee);
    // It is called for its result, and fills a dict all the same.
    const auto* const method = call ? call->callee->as<ast::Attribute>() : nullptr;
    if (method && method->name.text == "setdefault") note(*method, writes.filled);
    return true;
  };
  ast::walk(function.body, {visit_statement, visit_expression});
  return writes;
}

std::vector<std::string_view> attributes_assigned_by(const ast::FunctionDef& method) {
  std::vector<std::string_view> names;
  if (method.parameters.empty()) return names;
  ast::walk(method.body, {.statement = [&](const ast::Stmt& statement) {
              for (const ast::Expr* target : targets_of(statement)) {
                const auto* const attribute = target->as<ast::Attribute>();
                const auto* const owner = attribute ? attribute->value->as<ast::Name>() : nullptr;
                if (owner && owner->id == method.parameters[0].name.text)
                  names.push_back(attribute->name.text);
              }
              return true;
            }});
  return names;
}

bool is_dotted(const ast::Expr& expression) {
  const auto* const attribute = expression.as<ast::Attribute>();
  return attribute ? is_dotted(*attribute->value) : expression.is<ast::Name>();
}

bool is_setattr(const ast::Call& call) {
  const auto* const name = call.callee->as<ast::Name>();
  return name && (name->id == "setattr" || name->id == "delattr") && !call.arguments.empty();
}

const ast::Name* root_of(const ast::Expr& expression) {
  if (const auto* attribute = expression.as<ast::Attribute>()) return root_of(*attribute->value);
  if (const auto* subscript = expression.as<ast::Subscript>()) return root_of(*subscript->value);
  const auto* const call = expression.as<ast::Call>();
  return call && call->callee->is<ast::Attribute>() ? root_of(*call->callee)
                                                    : expression.as<ast::Name>();
}

ast::Exprs targets_of(const ast::Stmt& statement) {
  if (const auto* plain = statement.as<ast::Assign>()) return plain->targets;
  if (const auto* deletion = statement.as<ast::Delete>()) return deletion->targets;
  if (const auto* annotated = statement.as<ast::AnnAssign>()) return {&annotated->target, 1};
  if (const auto* augmented = statement.as<ast::AugAssign>()) return {&augmented->target, 1};
  return {};
}

const ast::Expr* accumulator_of(const ast::Stmt& statement) {
  if (const auto* augmented = statement.as<ast::AugAssign>()) return augmented->target;
  const auto* const plain = statement.as<ast::Assign>();
  const auto* const operation = plain ? plain->value->as<ast::Binary>() : nullptr;
  return operation && is_same_place(*plain->targets.front(), *operation->left)
             ? plain->targets.front()
             : nullptr;
}

void add_effects(Interpreter& in, Value callee, Effects& effects) {
  EffectSearch(in, effects, /*may_import=*/true).add(callee, 0);
}

void forget(Interpreter& in, const Effects& effects, const Doubt& cause) {
  for (Value value : effects.changed) escape(in, value, cause);
  for (const auto& [scope, target] : effects.assigned) forget_attribute(in, *scope, *target, cause);
  for (const auto& [scope, name] : effects.rebound) {
    Unknown* const unknown = in.unknown_because(cause);
    unknown->fingerprint = mix(unknown->fingerprint, fingerprint_of(name));
    patch_name(in, *scope, name, unknown);
  }
}

void forget_settings(Interpreter& in, Value owner, const Doubt& doubt) {
  Unknown* const cause = in.unknown_because(doubt);
  const auto is_setting = [](std::string_view name, Value value) {
    return value && !name.starts_with("__") &&
           (is_number(value) || value->is<Str>() || value->is<None>() || items_of(*value) ||
            value->is<Dict>());
  };
  if (auto* cls = owner->as<Class>()) {
    modify(in, *cls).doubt = doubt;
    for (Member& member : cls->members.all) {
      if (is_setting(member.name, member.value))
        member.value = derived(in, Kind::Unknown, member.name, {cause});
    }
  } else if (auto* module = owner->as<Module>()) {
    Scope& globals = *module->globals;
    load(in, *globals.module);
    globals.module->doubt = doubt;
    for (const auto& [name, variable] :
         std::vector(globals.variables.begin(), globals.variables.end())) {
      if (is_setting(name, variable.value))
        patch_name(in, globals, name, derived(in, Kind::Unknown, name, {cause}));
    }
  }
}

void forget_callbacks(Interpreter& in, const Arguments& arguments, const Doubt& cause) {
  Effects effects;
  EffectSearch search(in, effects, /*may_import=*/false);
  for (const auto* given : {&arguments.positional, &arguments.keywords}) {
    for (const Argument& argument : *given) {
      doubt_stores(in, argument.value, {}, cause);
      const auto* const callback = argument.value->as<Function>();
      if (callback == nullptr) continue;
      search.add(argument.value, 0);
      const auto* const call = callback->lambda ? callback->lambda->body->as<ast::Call>() : nullptr;
      const ast::Name* const root = call ? root_of(*call->callee) : nullptr;
      if (root == nullptr) continue;
      Value held = peek_name(*callback->scope, root->id);
      if (held && held->is<List>()) effects.changed.push_back(held);
      if (Value callee = peek(*callback->scope, *call->callee)) search.add(callee, 0);
    }
  }
  // Most callbacks that call an object's methods only run a model or write a log, and the stores of
  // the others are doubted above.
  std::erase_if(effects.changed, [](Value value) { return value->is<Instance>(); });
  forget(in, effects, cause);
}

void forget_changes(Interpreter& in, Scope& scope, const ast::Stmt& statement, const Doubt& cause) {
  if (statement.is<ast::FunctionDef>() || statement.is<ast::ClassDef>()) return;
  Effects effects;
  EffectSearch search(in, effects, /*may_import=*/false);
  const auto add_root = [&](const ast::Expr& expression) {
    const ast::Name* const root = root_of(expression);
    if (Value value = root ? peek_name(scope, root->id) : nullptr) effects.changed.push_back(value);
  };
  const auto visit_statement = [&](const ast::Stmt& part) {
    for (const ast::Expr* target : targets_of(part)) {
      if (!target->is<ast::Name>() || part.is<ast::AugAssign>()) add_root(*target);
      if (const auto* attribute = target->as<ast::Attribute>())
        forget_attribute(in, scope, *attribute, cause);
    }
    if (const auto* loop = part.as<ast::For>()) add_root(*loop->iterable);
    return !part.is<ast::FunctionDef>();
  };
  const auto visit_expression = [&](const ast::Expr& expression) {
    const auto* const call = expression.as<ast::Call>();
    if (call == nullptr) return true;
    add_root(*call->callee);
    for (const ast::Expr* argument : call->arguments) add_root(*argument);
    for (const ast::Keyword& keyword : call->keywords) add_root(*keyword.value);
    const auto* const name = call->callee->as<ast::Name>();
    if (Value callee = peek(scope, *call->callee)) {
      search.add(callee, 0);
    } else if (name && call->arguments.empty() && gives_globals(scope, name->id)) {
      scope.module->doubt = cause;
    }
    return true;
  };
  ast::walk(statement, {visit_statement, visit_expression});
  forget(in, effects, cause);
}

void forget_effects(Interpreter& in, Scope& scope, const ast::Stmt& statement, Unknown& cause) {
  forget_changes(in, scope, statement, cause.doubt);
  for (const std::string_view name : names_bound_by(statement)) bind_name(in, scope, name, &cause);
}

}  // namespace scriptlint::eval
