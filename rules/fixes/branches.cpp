#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/types/relations.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// Whether some runs of the function get by without evaluating the site.
bool is_in_a_branch(const Site& site) {
  return std::ranges::any_of(site.statements_in_function(), [&](const Stmt* statement) {
    const Block block = site.block_of(statement);
    const Block earlier = block.first(std::ranges::find(block, statement) - block.begin());
    return (statement->is<If>() && !statement->header.contains(site.span)) ||
           holds(earlier, StmtKind::Return);
  });
}

MaybeFix make_final(const script::MissingAttribute& facts, const Context& context) {
  const Site site(context, facts.assignment);
  const auto* assign = as<Assign>(site.statement());
  if (!assign || assign->targets.size() != 1 || !assign->targets[0]->is<Name>() ||
      has_string_annotations(site) || !is_only_set_in_init(context, facts.name)) {
    return {};
  }
  const Type type = evident_type(context, *assign->value);
  if (type.is_unknown() || type.is(TypeKind::Tuple) || type.is(TypeKind::Tensor)) return {};
  const auto* owner = site.enclosing<ClassDef>();
  if (!owner || reads_annotations(site, *owner)) return {};
  Patch patch(site);
  return patch
      .after(assign->targets[0]->span,
             fmt::format(": {}[{}]", patch.name("torch.jit.Final"), patch.annotation(type)))
      .safe(fmt::format("declare `{}` Final", facts.name));
}

/// Whether the block sets the attribute whichever branches it takes.
bool is_always_set(Block block, const std::string& attribute) {
  return std::ranges::any_of(block, [&](const Stmt* statement) {
    if (const auto* branch = statement->as<If>()) {
      return is_always_set(branch->body, attribute) && is_always_set(branch->otherwise, attribute);
    }
    return assigned_value(statement) && !assignments_to(attribute, {&statement, 1}).empty();
  });
}

/// Whether reading the attribute ahead of its first check cannot raise where the code did not.
bool can_read_early(const Site& check, const std::string& attribute) {
  const auto* type = check.enclosing<ClassDef>();
  const FunctionDef* init = type ? method(*type, "__init__") : nullptr;
  return check.is_always_evaluated() || (init && is_always_set(init->body, attribute));
}

/// Reads `self.name` once, before the statement that checks it for None, and uses the copy from
/// there on.
MaybeFix copy_to_local(const Context& context, const Site& site, std::string_view name) {
  const std::string attribute = fmt::format("self.{}", name);
  const auto is_check = [&](const Expr& each) {
    return each.span.begin < site.span.begin && is_none_check(each, attribute);
  };
  for (const Stmt* holder : site.statements_in_function()) {
    const Block block = site.block_of(holder);
    const auto end = std::ranges::find(block, holder) + 1;
    const auto start = std::find_if(block.begin(), end, [&](const Stmt* statement) {
      const Span tested = statement->is<If>() ? statement->header : statement->span;
      if (statement->is<For>() || statement->is<While>() || statement->is<With>()) return false;
      return std::ranges::any_of(find_all({&statement, 1}, is_check),
                                 [&](const Expr* check) { return tested.contains(check->span); });
    });
    if (start == end) continue;
    const Block stretch(start, end);
    if (!assignments_to(attribute, stretch).empty()) return {};

    const std::string local = unused_name(*site.enclosing<FunctionDef>(), name);
    Patch patch(site);
    patch.line_before(**start, fmt::format("{} = {}", local, attribute));
    for (const Expr* read :
         find_all(stretch, [&](const Expr& e) { return self_attribute(e) == name; })) {
      patch.replace(read->span, local);
    }
    const Site check(context, find_all(stretch, is_check).front()->span);
    // A method that is called meanwhile might assign it.
    return patch.finish(fmt::format("copy `{}` to a local variable", attribute),
                        is_only_set_in_init(context, name) && can_read_early(check, attribute));
  }
  return {};
}

/// Whether Python raises on this use of None, so that an `assert` only changes the exception.
bool raises_on_none(const script::OptionalValue& facts) {
  using enum script::OptionalValue::Use;
  if (facts.use == Operand) return !is_among(facts.detail, "== != in") && facts.detail != "not in";
  return facts.use == Attribute || facts.use == Subscript || facts.use == Iteration ||
         facts.use == Call;
}

/// The last `elif` of a chain that has no `else`.
const If* open_end(const If& branch) {
  if (branch.otherwise.empty()) return &branch;
  const bool is_elif = branch.otherwise[0]->span.text().starts_with("elif");
  return is_elif && branch.otherwise[0]->is<If>() ? open_end(branch.otherwise[0]->to<If>())
                                                  : nullptr;
}

/// Gives `else: raise` to a chain that picks among modes, when Python would raise just after it.
MaybeFix raise_otherwise(const script::PossiblyUndefined& facts, const Site& site,
                         const Site& read) {
  const auto* branch = as<If>(site.statement());
  const If* last = branch ? open_end(*branch) : nullptr;
  if (!last || !facts.is_missing_from_else || !read.is_always_evaluated()) return {};
  const auto* test = last->test->as<Compare>();
  if (!test || test->ops[0] != CompareOp::Eq || !test->operands[1]->is<StringLiteral>()) return {};

  // A chain starts at its `if`, although the finding may be on an `elif`.
  auto first = site.statements.end() - 1;
  while ((*first)->span.text().starts_with("elif")) --first;
  const Block block = site.block_of(*first);
  const auto from = std::ranges::find(block, *first);
  const auto to = std::ranges::find_if(from, block.end(), [&](const Stmt* statement) {
    return statement->span.contains(read.span);
  });
  if (to == block.end() || to == from || holds({from + 1, to}, StmtKind::Return)) return {};
  if (!assignments_to(facts.name, {from + 1, to}).empty()) return {};
  if (*to != read.statement()) return {};

  const std::string_view subject = test->operands[0]->span.text();
  const bool is_plain = !dotted_name(*test->operands[0]).empty();
  return Patch(site)
      .lines_after(**first, {"else:", fmt::format("\traise ValueError(\"unsupported {}\")",
                                                  is_plain ? subject : "choice")})
      .unsafe("add an `else` that raises");
}

bool always_leaves(Block block) {
  if (block.empty()) return false;
  const auto* branch = block.back()->as<If>();
  if (branch) return always_leaves(branch->body) && always_leaves(branch->otherwise);
  return block.back()->is<Return>() || block.back()->is<Raise>();
}

MaybeFix agree_on_float(const Context& context, const script::Typed& a, const script::Typed& b) {
  if (a.type.is(TypeKind::Int) && b.type.is(TypeKind::Float)) {
    return write_as_float(
        context, a.origin.kind == script::Origin::Kind::Literal ? a.origin.span : a.span, false);
  }
  return a.type.is(TypeKind::Float) && b.type.is(TypeKind::Int) ? agree_on_float(context, b, a)
                                                                : MaybeFix{};
}

}  // namespace

MaybeFix assert_before(const Site& site, std::string_view test) {
  const Stmt* statement = site.statement();
  if (!site.enclosing<FunctionDef>() || !site.is_always_evaluated() || statement->is<While>() ||
      statement->is<FunctionDef>()) {
    return {};
  }
  const std::string line = fmt::format("assert {}", test);
  const Block block = site.block_of(statement);
  for (auto earlier = std::ranges::find(block, statement);
       earlier != block.begin() && (*--earlier)->is<Assert>();) {
    if ((*earlier)->span.text() == line) return {};
  }
  return Patch(site).line_before(*statement, line).unsafe(fmt::format("add `{}`", line));
}

MaybeFix guard_attribute(const script::MissingAttribute& facts, const Context& context) {
  using enum script::MissingAttribute::Why;
  if (facts.why == ClassLevel) return make_final(facts, context);
  if (facts.why != SkippedInInit && facts.why != NeverSet) return {};
  const Site site(context, context.span);
  if (MaybeFix fix = freeze_flags(site)) return fix;

  const auto is_the_read = [&](const Expr* each) { return self_attribute(*each) == facts.name; };
  if (!is_in_a_branch(site) || std::ranges::none_of(site.expressions, is_the_read)) return {};
  // One that is set later, as a cache is, would never get past the assertion once compiled.
  if (!is_only_set_in_init(context, facts.name)) return {};
  // Python mangles a private name in code but not in a string, and the compiler in neither.
  if (facts.name.starts_with("__") || !is_free(site, "hasattr")) return {};
  return assert_before(site, fmt::format("hasattr(self, \"{}\")", facts.name));
}

MaybeFix drop_side_without_module(const script::ModuleIndex& facts, const Context& context) {
  if (facts.problem != script::ModuleIndex::Problem::NoSuchItem) return {};
  return freeze_flags(Site(context, context.span));
}

MaybeFix narrow_optional(const script::OptionalValue& facts, const Context& context) {
  const Site site(context, facts.value.span);
  const Expr* value = site.expression();
  if (!value || !site.enclosing<FunctionDef>()) return {};
  const std::string_view attribute = self_attribute(*value);
  const std::string test = fmt::format("{} is not None", site.span.text());

  if (facts.value.type.is(TypeKind::None)) {
    if (MaybeFix fix = freeze_flags(site)) return fix;
    if (attribute.empty() || !is_in_a_branch(site) || !raises_on_none(facts)) return {};
    return is_only_set_in_init(context, attribute) ? assert_before(site, test) : MaybeFix{};
  }
  if (!attribute.empty()) return copy_to_local(context, site, attribute);
  // A check that is spelt `!= None` narrows it once that has been mended.
  const auto is_misspelt_check = [&](const Expr& each) {
    if (!is_none_check(each, site.span.text())) return false;
    const CompareOp op = each.to<Compare>().ops[0];
    return op == CompareOp::Eq || op == CompareOp::NotEq;
  };
  if (!find_all(site.enclosing<FunctionDef>()->body, is_misspelt_check).empty()) return {};
  return value->is<Name>() && raises_on_none(facts) ? assert_before(site, test) : MaybeFix{};
}

MaybeFix compare_with_none(const script::InvalidCondition& facts, const Context& context) {
  const Type held = without_none(facts.value.type);
  const Site site(context, facts.value.span);
  const Expr* value = site.expression();
  // A number or a container is false when it is zero or empty, too.
  if (!value || dotted_name(*value).empty() ||
      !(held.is(TypeKind::None) || held.is(TypeKind::Module) || held.is(TypeKind::Class))) {
    return {};
  }
  if (held.name().ends_with("List") || held.name().ends_with("Dict")) return {};
  const auto* negation = as<Unary>(site.parent_of(value));
  const std::string test = fmt::format("{} is {}None", site.span.text(), negation ? "" : "not ");
  // `a or b` may be there for its value.
  const Stmt& statement = *site.statement();
  const auto* choice = site.enclosing<Conditional>();
  if (!statement.is<If>() && !statement.is<While>() && !statement.is<Assert>() && !negation &&
      !(choice && choice->test->span.contains(site.span))) {
    return {};
  }
  if (as<Call>(site.parent_of(value))) return {};
  return Patch(site)
      .replace(negation ? negation->span : site.span, test)
      .unsafe(fmt::format("write `{}`", test));
}

MaybeFix define_on_every_path(const script::PossiblyUndefined& facts, const Context& context) {
  const Site site(context, context.span);
  const Site read(context, facts.read);
  if (MaybeFix fix = freeze_flags(site)) return fix;
  if (MaybeFix fix = freeze_flags(read)) return fix;
  return raise_otherwise(facts, site, read);
}

MaybeFix unify_branches(const script::BranchTypes& facts, const Context& context) {
  if (MaybeFix fix = annotate_from_defaults(context, {facts.first, facts.second})) return fix;
  if (MaybeFix fix = freeze_flags(Site(context, context.span))) return fix;
  return agree_on_float(context, facts.first, facts.second);
}

MaybeFix unify_returns(const script::ReturnTypes& facts, const Context& context) {
  const Site site(context, context.span);
  if (MaybeFix fix = freeze_flags(site)) return fix;
  if (MaybeFix fix = freeze_flags(Site(context, facts.earlier.span))) return fix;
  if (MaybeFix fix = annotate_from_defaults(context, {facts.earlier, facts.later})) return fix;
  if (MaybeFix fix = agree_on_float(context, facts.earlier, facts.later)) return fix;

  // A compiled caller would have to narrow a Union, so only the entry's own result gets one.
  const auto* function = site.enclosing<FunctionDef>();
  if (!function || function->returns || context.finding.chain.empty() ||
      !always_leaves(function->body) ||
      !torch::releases_judging(context.version).front()->has(torch::Feature::Union)) {
    return {};
  }
  const auto is_a_call = [](const Frame& frame) { return bool(frame.reached_from); };
  if (std::ranges::any_of(context.finding.chain, is_a_call)) return {};

  const std::string_view header = function->header.text();
  const auto close = static_cast<uint32_t>(function->header.begin + header.rfind(')') + 1);
  Patch patch(site);
  const std::string annotation =
      patch.annotation(Type::union_of({facts.earlier.type, facts.later.type}));
  return patch.replace({site.span.file, close, close}, " -> " + annotation)
      .safe("declare the result as a Union");
}

}  // namespace scriptlint::rules::fixes
