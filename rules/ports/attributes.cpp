#include <fmt/core.h>

#include <algorithm>

#include "analyzer/judge/judge.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/shared.h"
#include "rules/phrases.h"
#include "rules/ports/ports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// The target `….name` of the statement.
const Attribute* target_named(const Stmt* statement, std::string_view name) {
  for (const Expr* target : statement ? targets_of(*statement) : std::vector<const Expr*>()) {
    if (target->is<Attribute>() && target->to<Attribute>().name.text == name) {
      return target->as<Attribute>();
    }
  }
  return nullptr;
}

MaybeFix assign_through_method(const Site& site, const Attribute& target) {
  const Stmt& statement = *site.statement();
  const Expr* value = assigned_value(&statement);
  std::string_view verb = target.name.text == "data" ? "copy_" : "requires_grad_";
  if (const auto* update = statement.as<AugAssign>(); update && target.name.text == "data") {
    value = update->value;
    verb = update->op == BinaryOp::Add   ? "add_"
           : update->op == BinaryOp::Sub ? "sub_"
           : update->op == BinaryOp::Mul ? "mul_"
           : update->op == BinaryOp::Div ? "div_"
                                         : "";
  }
  if (!value || verb.empty() || !is_among(target.name.text, "data requires_grad")) return {};
  const Span receiver = target.name.text == "data" ? target.span : target.value->span;
  // Assigning to `.data` may change the shape, and leaves alone what shared the old values.
  return Patch(site)
      .replace(statement.span, fmt::format("{}.{}({})", receiver.text(), verb, value->span.text()))
      .finish(fmt::format("call `.{}(...)`", verb), verb != "copy_");
}

/// The one statement in the project that sets the attribute, if it is at the top of `__init__`.
bool is_set_once(const Site& assignment, std::string_view name) {
  return assignment.owner() && assignment.statements_in_function().size() == 1 &&
         is_only_set_in_init(assignment.context, name) &&
         assignments_to(fmt::format("self.{}", name), assignment.owner()->body).size() == 1;
}

/// `self.f = lambda x: ...` as a method, if it reads no variable of `__init__` but other names for
/// attributes.
MaybeFix make_method(const Site& assignment, const Lambda& lambda, std::string_view name) {
  std::vector<std::string> parameters{"self"};
  for (const ast::Parameter& each : lambda.parameters) {
    if (each.default_value) return {};
    parameters.emplace_back(each.span.text());
  }
  const FunctionDef& init = *assignment.enclosing<FunctionDef>();
  std::vector<Edit> edits;
  bool is_closed = lambda.body->span.text().find('\n') == std::string_view::npos;
  walk(*lambda.body, {.expression = [&](const Expr& part) {
    const auto* variable = part.as<Name>();
    if (!variable || std::ranges::count(parameters, variable->id) > 0 ||
        !is_local(assignment, variable->id)) {
      return true;
    }
    const auto settings = assignments_to(variable->id, init.body);
    const Expr* held = settings.size() == 1 ? assigned_value(settings[0]) : nullptr;
    is_closed &= held && !self_attribute(*held).empty() && !assignment.parameter(variable->id);
    if (is_closed) edits.push_back({part.span, dotted_name(*held)});
    return true;
  }});
  if (!is_closed || method(*assignment.owner(), name)) return {};
  // The line goes with the line end above it, since the method may be added at its own.
  Span line = whole_lines(assignment.statement()->span);
  if (!line || init.body.size() == 1) return {};
  line = {line.file, line.begin - 1, line.end - 1};
  return Patch(assignment)
      .replace(line, "")
      .add_method({fmt::format("def {}({}):", name, join(parameters, ", ")),
                   "\treturn " + text_after(lambda.body->span, edits)})
      .unsafe(fmt::format("make `{}` a method", name));
}

/// `self.options.size` becomes `self.size`, which `__init__` copies.
MaybeFix copy_field(const Site& read, const Expr& holder) {
  const auto* field = as<Attribute>(read.parent_of(&holder));
  if (!field || read.call_of(field) || !read.owner() ||
      !is_only_set_in_init(read.context, field->name.text)) {
    return {};
  }
  // A field that only some runs read may be missing.
  const auto is_sure_read = [&](const Expr* each) {
    const Site other(read.context, each->span);
    return each->span.text() == field->span.text() && other.owner() == read.owner() &&
           other.is_always_evaluated() && other.statements_in_function().size() == 1;
  };
  if (std::ranges::none_of(uses_in_file(read, field->name.text), is_sure_read)) return {};
  const std::string name =
      fmt::format("{}_{}", snake_case(self_attribute(holder)), field->name.text);
  return Patch(read)
      .keep_in_init(name, field->span.text(), true)
      .replace(field->span, "self." + name)
      .unsafe(fmt::format("copy `{}` in `__init__`", field->span.text()));
}

/// Whether each read of the array outside `__init__` would take a list as well.
bool is_only_read_as_list(const Site& assignment, std::string_view name) {
  return std::ranges::all_of(uses_in_file(assignment, name), [&](const Expr* use) {
    const Site site(assignment.context, use->span);
    if (self_attribute(*use).empty() || site.owner() != assignment.owner()) return true;
    if (site.statement() == assignment.statement()) return true;
    const Call* call = site.call_taking(use);
    const Expr* parent = site.parent_of(use);
    return call ? is_among(called_name(*call), "len tensor new_tensor as_tensor")
                : as<Tuple>(parent) && as<Subscript>(site.parent_of(parent));
  });
}

}  // namespace

MaybeFix mend_assignment(const script::AttributeAssignment& facts, const Context& context) {
  using enum script::AttributeAssignment::Problem;
  const Site site(context, context.span);
  const Attribute* target = target_named(site.statement(), facts.name);
  if (!target) return {};
  if (facts.problem == NotAnObject) return assign_through_method(site, *target);
  if (facts.problem != Undeclared || self_attribute(*target).empty() ||
      may_be_probed(context, facts.name)) {
    return {};
  }
  Patch patch(site);
  const std::string value = placeholder(patch, facts.value.type);
  if (value.empty()) return {};
  return patch.add_to_init(fmt::format("self.{} = {}", facts.name, value), false)
      .finish(fmt::format("set `self.{}` in `__init__`", facts.name),
              site.owner() && derives_only_from_module(site, *site.owner()));
}

MaybeFix replace_untyped(const script::UntypedAttribute& facts, const Context& context) {
  const Site read(context, context.span);
  const Site assignment(context, facts.assignment);
  const Expr* value = assigned_value(assignment.statement());
  const auto is_it = [&](const Expr* each) { return self_attribute(*each) == facts.name; };
  const auto holder = std::ranges::find_if(read.expressions, is_it);
  if (!value || !assignment.owner() || holder == read.expressions.end()) return {};
  const std::string_view type = last_name(facts.python_type);

  if (facts.why == script::UntypedAttribute::Why::EmptyContainer && type == "list") {
    MaybeFix fix = declare_attribute(assignment, facts.name, Type::list(Type(TypeKind::Int)));
    if (fix) fix->is_safe = false;
    return fix;
  }
  if (type.ends_with("Namespace")) return copy_field(read, **holder);
  if (type == "range" || type == "set") {
    return Patch(assignment).wrap(value->span, "list").unsafe("keep it as a list");
  }
  if (!is_set_once(assignment, facts.name)) return {};
  if (const auto* lambda = value->as<Lambda>()) return make_method(assignment, *lambda, facts.name);
  if (type == "ndarray" && is_only_read_as_list(assignment, facts.name) &&
      !(value->is<Call>() && called_name(value->to<Call>()) == "tolist")) {
    return Patch(assignment)
        .replace(value->span, as_operand(*value) + ".tolist()")
        .unsafe("keep it as a list");
  }
  if (const std::string function = imported_name(assignment, *value);
      function.starts_with("torch.") && read.call_of(*holder)) {
    Patch patch(read);
    return patch.replace((*holder)->span, patch.name(function))
        .unsafe(fmt::format("call `{}` by its name", last_name(function)));
  }
  return {};
}

MaybeFix convert_constant(const script::InvalidConstant& facts, const Context& context) {
  const Site made(context, facts.value);
  const auto* call = as<Call>(made.expression());
  if (!facts.python_type.starts_with("numpy.int") || !call || !has_arguments(*call, 1) ||
      !is_among(imported_name(made, *call->callee), "numpy.prod numpy.sum")) {
    return {};
  }
  return convert(made, "int");
}

MaybeFix test_function_in_init(const Context& context) {
  const Site site(context, context.span);
  const auto* check = as<Compare>(site.parent_of(site.expression()));
  const std::string_view name = check ? self_attribute(*site.expression()) : "";
  if (name.empty() || !site.owner() || check->ops.size() != 1 ||
      !check->operands[1]->is<NoneLiteral>() || !is_only_set_in_init(context, name) ||
      has_string_annotations(site)) {
    return {};
  }
  const std::string flag = "has_" + snake_case(name);
  Patch patch(site);
  if (!declares(*site.owner(), flag))
    patch.declare(*site.owner(), fmt::format("{}: {}[bool]", flag, patch.name("torch.jit.Final")));
  patch.keep_in_init(flag, fmt::format("self.{} is not None", name), true);
  const bool is_negated = check->ops[0] == CompareOp::Is || check->ops[0] == CompareOp::Eq;
  return patch.replace(check->span, fmt::format("{}self.{}", is_negated ? "not " : "", flag))
      .unsafe("test it in `__init__`, and keep the answer in a flag");
}

MaybeFix remove_norm_hooks(const script::InvalidHook& facts, const Context& context) {
  const std::string_view hook = last_name(facts.hook);
  const bool is_weight_norm = hook == "WeightNorm" || hook == "weight_norm";
  if (facts.problem != script::InvalidHook::Problem::NoName || !context.entry.has_call ||
      (!is_weight_norm && hook != "SpectralNorm" && hook != "spectral_norm")) {
    return {};
  }
  const Site site(context, context.entry.span);
  const auto* call = site.enclosing<Call>();
  if (!call || call->arguments.empty() || has_star(call->arguments) ||
      !site.is_always_evaluated()) {
    return {};
  }
  const std::string remover = is_weight_norm ? "remove_weight_norm" : "remove_spectral_norm";
  const Stmt& statement = *site.statement();
  const Block block = site.block_of(&statement);
  const Block earlier(block.begin(), std::ranges::find(block, &statement));
  const auto removes = [&](const Expr& each) {
    return each.is<Call>() && called_name(each.to<Call>()) == remover;
  };
  const auto is_loop_that_removes = [&](const Stmt* each) {
    return each->is<For>() && !find_all({&each, 1}, removes).empty();
  };
  if (std::ranges::any_of(earlier, is_loop_that_removes)) return {};

  Patch patch(site);
  const auto fresh = [&](const std::string& wish) {
    std::string name = wish;
    for (int attempt = 2; !is_free(site, name); ++attempt)
      name = fmt::format("{}_{}", wish, attempt);
    return name;
  };
  const std::string margin = patch.indentation(statement);
  std::string model = dotted_name(*call->arguments[0]);
  std::string text;
  if (model.empty()) {
    model = fresh("model");
    text = fmt::format("{} = {}\n{}", model, call->arguments[0]->span.text(), margin);
    patch.replace(call->arguments[0]->span, model);
  }
  text += fmt::format("for {0} in {1}.modules():\n{2}{3}if {4}({0}, \"{5}\"):\n{2}{3}{3}{6}({0})",
                      fresh("layer"), model, margin, patch.step(), patch.builtin("hasattr"),
                      is_weight_norm ? "weight_g" : "weight_u",
                      patch.name("torch.nn.utils." + remover));
  return patch.line_before(statement, text)
      .unsafe(fmt::format("call `{}` on each such layer before scripting", remover));
}

}  // namespace scriptlint::rules::fixes
