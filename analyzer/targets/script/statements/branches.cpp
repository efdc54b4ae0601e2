#include "analyzer/targets/script/statements/branches.h"

#include <functional>
#include <utility>

#include "analyzer/source/override.h"
#include "analyzer/targets/script/expressions/conditions.h"
#include "analyzer/targets/script/expressions/expressions.h"
#include "analyzer/targets/script/expressions/variables.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/statements/statements.h"

namespace scriptlint::script {
namespace {

using Arm = std::function<void()>;

Block check_arm(Body& body, const std::vector<Refinement>& refinements, const Arm& arm) {
  body.locals.push();
  refine(body, refinements);
  arm();
  return body.locals.pop();
}

/// Of two origins, the one that explains the joined type.
Origin joined_origin(const Typed& first, const Typed& second) {
  if (second.type.is(TypeKind::None) ||
      (is_subtype(first.type, second.type) && first.type != second.type))
    return second.origin;
  const bool is_same =
      first.origin.kind == second.origin.kind && first.origin.span == second.origin.span;
  return is_same || first.type != second.type ? first.origin : Origin();
}

/// A name's type at the end of an arm: the arm's own, or the one from before the `if`.
const Typed* type_after(Body& body, const Block& arm, std::string_view name) {
  const Local* variable = arm.find(name);
  if (!variable) variable = body.locals.find(name);
  return variable && !variable->object ? &*variable->typed : nullptr;
}

void join_variable(Body& body, std::string_view name, const Block& then, const Block& otherwise,
                   Span header) {
  const Typed* first = then.exits ? nullptr : type_after(body, then, name);
  const Typed* second = otherwise.exits ? nullptr : type_after(body, otherwise, name);
  if (!first && !second) return;
  if (then.exits || otherwise.exits) return set_type(body, name, first ? *first : *second);
  if (!first || !second) {
    // When an inner `if` has already lost the name, the compiler still names the outer one.
    body.locals.lost[name] = {
        first ? LostName::Why::MissingFromElse : LostName::Why::MissingFromThen, header,
        first ? *first : *second};
    return;
  }
  const Local* before = body.locals.find(name);
  const Type declared = before && !before->object ? before->typed->type : Type(TypeKind::None);
  const bool allows_union = declared.is(TypeKind::Union) || declared.is(TypeKind::Optional) ||
                            declared.is(TypeKind::Scalar);
  const std::optional<Type> joined =
      allows_union ? unify_or_union(first->type, second->type) : unify(first->type, second->type);
  if (joined) {
    set_type(body, name,
             {before ? before->typed->span : first->span, *joined, joined_origin(*first, *second)});
  } else if (before) {
    refuse(body, header, BranchTypes{std::string(name), *first, *second});
    set_type(body, name, {first->span});
  } else {
    body.locals.lost[name] = {LostName::Why::TypesDiffer, header, *first, *second};
  }
}

void join(Body& body, const Block& then, const Block& otherwise, Span header) {
  if (then.exits && otherwise.exits) body.locals.innermost().exits = true;
  for (const Block* arm : {&then, &otherwise}) {
    for (const Local& variable : arm->variables) {
      const Block& other = arm == &then ? otherwise : then;
      const Local* twin = other.find(variable.name);
      if (variable.object && twin && !twin->object && !arm->exits &&
          !twin->typed->type.is_unknown()) {
        // The other arm makes it a variable, so the compiler asks this one for a value too.
        set_type(body, variable.name, as_data(body, *variable.object, header));
      } else if (twin && twin->object && !variable.object) {
        if (other.exits) set_type(body, variable.name, *variable.typed);
      } else if (variable.object) {
        body.locals.lost[variable.name] = {LostName::Why::BoundInBranch, header, *variable.typed};
      } else if (!twin || arm == &then) {
        join_variable(body, variable.name, then, otherwise, header);
      }
    }
  }
}

/// The compiler may keep either arm or both, so nothing in them is certain.
void check_undecidable(Body& body, const Condition& condition, const Arm& then,
                       const Arm& otherwise) {
  const bool had_returned = std::exchange(body.may_have_returned, false);
  Block arms[2];
  {
    const Speculation speculation(body);
    for (const bool is_then : {true, false}) {
      body.locals.push(true);
      refine(body, is_then ? condition.if_true : condition.if_false);
      (is_then ? then : otherwise)();
      arms[is_then ? 0 : 1] = body.locals.pop();
    }
  }
  for (Block& arm : arms) {
    if (arm.exits) continue;
    body.locals.push(true);
    body.locals.innermost().variables = std::move(arm.variables);
    close_open_block(body);
  }
  // What follows an arm that returns is dropped if that arm is the one kept.
  if (body.may_have_returned) body.is_speculative = true;
  body.may_have_returned |= had_returned;
  if (arms[0].exits && arms[1].exits) body.locals.innermost().exits = true;
}

void check_arms(Body& body, const Condition& condition, Span header, const Arm& then,
                const Arm& otherwise) {
  if (condition.fixed) {
    refine(body, *condition.fixed ? condition.if_true : condition.if_false);
    (*condition.fixed ? then : otherwise)();
  } else if (condition.may_be_fixed) {
    check_undecidable(body, condition, then, otherwise);
  } else {
    const bool was_foldable = body.may_be_folded;
    body.may_be_folded |= !condition.is_dynamic;
    const Block first = check_arm(body, condition.if_true, then);
    const Block second = check_arm(body, condition.if_false, otherwise);
    join(body, first, second, header);
    // What follows an arm that returns is in effect the other arm.
    if (!body.may_have_returned) body.may_be_folded = was_foldable;
  }
}

}  // namespace

void check_if(Body& body, const ast::If& statement) {
  check_arms(
      body, check_condition(body, *statement.test), statement.header,
      [&] { check_block(body, statement.body); }, [&] { check_block(body, statement.otherwise); });
}

void check_assert(Body& body, const ast::Assert& statement) {
  check_arms(
      body, check_condition(body, *statement.test), statement.header, [] {},
      [&] {
        if (statement.message && body.has(torch::Feature::CompilesRaiseMessages))
          check_data(body, *statement.message);
        body.note_raise(statement.span);
        body.locals.innermost().exits = true;
      });
}

Data check_conditional(Body& body, const ast::Conditional& node, const Type* hint) {
  const Condition condition = check_condition(body, *node.test);
  if (condition.fixed && body.has(torch::Feature::DropsConditionalExpressionArm)) {
    return check_data(body, *condition.fixed ? *node.then : *node.otherwise, hint);
  }
  const Speculation speculation(body, condition.may_be_fixed);
  const Override folded(body.may_be_folded, body.may_be_folded || !condition.is_dynamic);
  Data first;
  Data second;
  check_arm(body, condition.if_true, [&] { first = check_data(body, *node.then, hint); });
  check_arm(body, condition.if_false, [&] { second = check_data(body, *node.otherwise, hint); });
  // Each arm is cast to `Any` before the two are compared.
  if (hint && hint->is(TypeKind::Any) && body.has(torch::Feature::ConditionalAsAny))
    return data(*hint, node.span);
  if (condition.may_be_fixed && first.type != second.type) return unknown(node.span);
  if (const std::optional<Type> joined = unify(first.type, second.type))
    return data(*joined, node.span, joined_origin(first, second));
  refuse(body, node.span, BranchTypes{"", first, second});
  return unknown(node.span);
}

}  // namespace scriptlint::script
