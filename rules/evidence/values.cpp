#include "rules/evidence/values.h"

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/evidence/callers.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

Type type_named(std::string_view name) {
  using enum TypeKind;
  return Type(name == "int"     ? Int
              : name == "float" ? Float
              : name == "bool"  ? Bool
              : name == "str"   ? Str
                                : Unknown);
}

Type common_type(const std::vector<Type>& types) {
  const bool agree = std::ranges::adjacent_find(types, std::not_equal_to<>()) == types.end();
  return agree && !types.empty() ? types.front() : Type();
}

/// Follows values back through variables, attributes and callers, for a limited number of steps.
class TypeFinder {
 public:
  explicit TypeFinder(const Context& context) : context_(context) {}

  Type of(const Expr& value) {
    if (Type type = literal_type(value); !type.contains(TypeKind::Unknown)) return type;
    if (value.is<NoneLiteral>()) return Type(TypeKind::None);
    if (--steps_left_ < 0) return {};
    if (const auto* name = value.as<Name>()) return of_variable(*name);
    if (const auto* call = value.as<Call>()) return of_call(*call);
    if (const auto* binary = value.as<Binary>()) return of_arithmetic(*binary);
    if (const auto* choice = value.as<Conditional>()) {
      return common_type({of(*choice->then), of(*choice->otherwise)});
    }
    if (const auto* logic = value.as<BoolOp>()) {
      return common_type({of(*logic->left), of(*logic->right)});
    }
    if (const auto* unary = value.as<Unary>()) return of(*unary->operand);
    if (const auto* item = value.as<Subscript>()) {
      return is_shape(*item->value) && !item->index->is<Slice>() ? Type(TypeKind::Int) : Type();
    }
    return self_attribute(value).empty() ? Type() : of_attribute(value);
  }

  std::vector<Type> passed(const ast::Parameter& parameter, const Site& site, Span skipped) {
    std::vector<Type> types;
    for (const KnownCall& call : known_calls(site)) {
      const Passed argument = passed_to(parameter, site, call);
      if (argument.is_hidden) types.emplace_back();
      if (argument.value && argument.value->span != skipped) types.push_back(of(*argument.value));
    }
    return types;
  }

 private:
  Type of_call(const Call& call) const {
    const std::string_view name = called_name(call);
    if (call.callee->is<Name>()) return type_named(name == "len" ? "int" : name);
    if (imported_name(Site(context_, call.span), *call.callee) == "torch." + std::string(name) &&
        is_among(name, "tensor as_tensor zeros ones full empty rand randn arange")) {
      return Type(TypeKind::Tensor);
    }
    if (name == "item") return Type(TypeKind::Scalar);
    const bool counts = name == "size" ? call.arguments.size() == 1 : is_among(name, "dim numel");
    return counts ? Type(TypeKind::Int) : Type();
  }

  Type of_arithmetic(const Binary& binary) {
    const auto is_number = [](const Type& type) {
      return type.is(TypeKind::Int) || type.is(TypeKind::Float);
    };
    const Type left = of(*binary.left);
    const Type right = of(*binary.right);
    if (!is_number(left) || !is_number(right)) return {};
    if (binary.op == BinaryOp::Div || left != right) return Type(TypeKind::Float);
    const bool may_invert = binary.op == BinaryOp::Pow && !binary.right->is<IntLiteral>();
    return may_invert && left.is(TypeKind::Int) ? Type() : left;
  }

  void add_assigned(std::string_view target, Block block, std::vector<Type>& types) {
    for (const Stmt* statement : assignments_to(target, block)) {
      const auto* loop = statement->as<For>();
      const auto* assign = statement->as<Assign>();
      const bool counts = loop && loop->iterable->is<Call>() &&
                          dotted_name(*loop->iterable->to<Call>().callee) == "range";
      const bool unpacks_shape = assign && assign->targets[0]->is<Tuple>() &&
                                 !has_star(assign->targets[0]->to<Tuple>().items) &&
                                 is_shape(*assign->value);
      const Expr* value = assigned_value(statement);
      types.push_back(counts || unpacks_shape ? Type(TypeKind::Int) : value ? of(*value) : Type());
    }
  }

  Type of_variable(const Name& name) {
    const Site site(context_, name.span);
    if (!site.tree) return {};
    std::vector<Type> types;
    const auto* function = site.enclosing<FunctionDef>();
    add_assigned(name.id, function && is_local(site, name.id) ? function->body : site.tree->body,
                 types);
    if (const ast::Parameter* parameter = site.parameter(name.id)) {
      if (parameter->annotation) {
        types.push_back(type_named(dotted_name(*parameter->annotation)));
      } else {
        if (parameter->default_value) types.push_back(of(*parameter->default_value));
        std::ranges::move(passed(*parameter, site, {}), std::back_inserter(types));
      }
    }
    return common_type(types);
  }

  Type of_attribute(const Expr& read) {
    if (self_attribute(read) == "training") return Type(TypeKind::Bool);
    const auto* type = Site(context_, read.span).enclosing<ClassDef>();
    std::vector<Type> types;
    if (type) add_assigned(dotted_name(read), type->body, types);
    return common_type(types);
  }

  const Context& context_;
  int steps_left_ = 200;
};

/// Whether the expression is made with NumPy, or is a variable that is.
bool comes_from_numpy(const Site& site, const Expr& value, bool follows_variables = true) {
  bool found = false;
  const auto* function = site.enclosing<FunctionDef>();
  walk(value, {.expression = [&](const Expr& part) {
         if (const auto* call = part.as<Call>()) {
           if (imported_name(site, *call->callee).starts_with("torch.")) return false;
           found |= called_name(*call) == "numpy";
         }
         if (!part.is<Name>()) return true;
         found |= imported_name(site, part).starts_with("numpy");
         if (!follows_variables) return true;
         for (const Stmt* each :
              assignments_to(part.to<Name>().id, function ? function->body : site.tree->body)) {
           found |= assigned_value(each) && comes_from_numpy(site, *assigned_value(each), false);
         }
         return true;
       }});
  return found;
}

bool takes_only_tensors(const Site& site, int levels_left) {
  const auto* function = site.enclosing<FunctionDef>();
  if (!function || levels_left == 0) return false;
  // Tensors are what a module is for, so there only an evident array counts against it.
  const bool is_forward = site.owner() && function->name.text == "forward";
  return std::ranges::all_of(known_calls(site), [&](const KnownCall& known) {
    const Site caller(site.context, known.call->span);
    std::vector<const Expr*> values(known.arguments.begin(), known.arguments.end());
    for (const Keyword& each : known.call->keywords) values.push_back(each.value);
    const auto is_array = [&](const Expr* each) { return comes_from_numpy(caller, *each); };
    const auto is_evident = [&](const Expr* each) {
      return !evident_type(site.context, *each).is_unknown();
    };
    if (std::ranges::any_of(values, is_array)) return false;
    if (is_forward || std::ranges::all_of(values, is_evident)) return true;
    const auto* outer = caller.enclosing<FunctionDef>();
    if (outer == function) return true;
    const bool is_compiled = std::ranges::any_of(
        site.context.finding.chain,
        [&](const Frame& each) { return outer && outer->span.contains(each.reached_from); });
    return (is_compiled || caller.owner() || (outer && !known_calls(caller).empty())) &&
           takes_only_tensors(caller, levels_left - 1);
  });
}

}  // namespace

Type evident_type(const Context& context, const Expr& value) {
  return TypeFinder(context).of(value);
}

std::vector<Type> types_passed_to(const ast::Parameter& parameter, const Site& site, Span skipped) {
  return TypeFinder(site.context).passed(parameter, site, skipped);
}

bool runs_only_on_tensors(const Site& site) { return takes_only_tensors(site, 5); }

bool is_shape(const Expr& expression) {
  if (const auto* part = expression.as<Subscript>()) {
    return part->index->is<Slice>() && is_shape(*part->value);
  }
  const auto* call = expression.as<Call>();
  const auto* member = (call ? call->callee : &expression)->as<Attribute>();
  return member && self_attribute(*member).empty() &&
         member->name.text == (call ? "size" : "shape") && (!call || has_arguments(*call, 0));
}

bool is_only_set_in_init(const Context& context, std::string_view attribute) {
  return std::ranges::none_of(context.index.uses_of(attribute), [&](const Expr* use) {
    if (use->is<Name>()) return false;
    const Site site(context, use->span);
    if (!site.statement()) return false;
    const Call* call = site.call_taking(use);
    const bool is_set = use->is<Attribute>()
                            ? std::ranges::count(targets_of(*site.statement()), use) > 0
                            : call && is_among(called_name(*call), "setattr __setattr__ delattr");
    const auto* function = site.enclosing<FunctionDef>();
    return is_set && !(function && function->name.text == "__init__");
  });
}

bool may_be_probed(const Context& context, std::string_view attribute) {
  return std::ranges::any_of(context.index.uses_of(attribute), [&](const Expr* use) {
    return use->is<StringLiteral>() ||
           (use->is<Attribute>() && Site(context, use->span).enclosing<Try>() != nullptr);
  });
}

bool may_be_empty(const Site& site) {
  const Expr* list = site.expression();
  if (const auto* function = site.enclosing<FunctionDef>(); function && as<Name>(list)) {
    const auto assignments = assignments_to(list->to<Name>().id, function->body);
    list = assignments.size() == 1 ? assigned_value(assignments[0]) : nullptr;
  }
  const auto* built = as<Comprehension>(list);
  const FunctionDef* init = built && site.owner() ? method(*site.owner(), "__init__") : nullptr;
  if (!init) return false;
  const Site inside(site.context, init->name.span);
  const auto inputs = inputs_of(inside);
  const auto items =
      std::ranges::find(inputs, ast::Parameter::Kind::VarArgs, &ast::Parameter::kind);
  const auto keeps_items = [&](const Stmt* each) {
    return ast::mentions({&each, 1}, items->name.text);
  };
  const auto gives_none = [&](const KnownCall& each) {
    return !has_star(each.arguments) && std::ssize(each.arguments) <= items - inputs.begin();
  };
  return items != inputs.end() &&
         std::ranges::any_of(assignments_to(dotted_name(*built->clauses[0].iterable), init->body),
                             keeps_items) &&
         std::ranges::any_of(known_calls(inside), gives_none);
}

bool is_only_tested(const Site& site) {
  const Expr* value = site.expression();
  if (!value) return false;
  while (as<BoolOp>(site.parent_of(value))) value = site.parent_of(value);
  const Expr* parent = site.parent_of(value);
  if (const auto* unary = as<Unary>(parent)) return unary->op == UnaryOp::Not;
  if (const auto* choice = as<Conditional>(parent)) return choice->test == value;
  const Stmt& statement = *site.statement();
  return !parent && (statement.is<If>() || statement.is<While>() ||
                     (statement.is<Assert>() && statement.to<Assert>().test == value));
}

}  // namespace scriptlint::rules::fixes
