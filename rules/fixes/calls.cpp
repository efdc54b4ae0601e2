#include <fmt/core.h>

#include <algorithm>

#include "analyzer/source/word_list.h"
#include "rules/editing/imports.h"
#include "rules/evidence/values.h"
#include "rules/fixes/fixes.h"
#include "rules/fixes/shared.h"
#include "rules/phrases.h"
#include "rules/substitutes.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// `Variable(x)` is `x.detach()`: it shares the data and cuts the graph.
MaybeFix drop_variable(const Site& site, const Call& call) {
  if (call.arguments.size() != 1 || has_star(call.arguments)) return {};
  std::string text = as_operand(*call.arguments[0]) + ".detach()";
  for (const Keyword& each : call.keywords) {
    if (each.name.text != "requires_grad" || !each.value->is<BoolLiteral>()) return {};
    if (each.value->to<BoolLiteral>().value) text += ".requires_grad_()";
  }
  return Patch(site).replace(call.span, text).safe("replace `Variable(x)` with `x.detach()`");
}

/// A NumPy number has methods that Python's own lack. Arithmetic may make a Tensor of it, though.
bool needs_numpy_number(const Site& site, const Call& call) {
  const Expr* user = site.parent_of(&call);
  if (as<Attribute>(user)) return true;
  while (as<Binary>(user) || as<Unary>(user)) user = site.parent_of(user);
  const auto* member = as<Attribute>(user);
  return member && (member->name.text == "astype" || member->name.text == "item");
}

MaybeFix use_math(const Site& site, const Call& call, const script::UnsupportedFunction& facts) {
  const std::string_view function = math_function(last_name(facts.name));
  const auto is_number = [](const Type& type) {
    return type.is(TypeKind::Int) || type.is(TypeKind::Float) || type.is(TypeKind::Scalar);
  };
  if (function.empty() || !has_arguments(call, function == "pow" ? 2 : 1) ||
      facts.arguments.empty() || !std::ranges::all_of(facts.arguments, is_number) ||
      needs_numpy_number(site, call)) {
    return {};
  }
  // Outside its domain NumPy gives NaN, where `math` raises.
  Patch patch(site);
  const std::string name = fmt::format("math.{}", function);
  return patch.replace(call.callee->span, patch.name(name)).unsafe(fmt::format("use `{}`", name));
}

/// `torch.FloatTensor(2, 3)` is uninitialised, and `torch.FloatTensor([2, 3])` holds the data.
MaybeFix use_factory(const Site& site, const Call& call, const script::UnsupportedFunction& facts) {
  const std::string_view name = facts.name;
  const std::string_view dtype = name == "torch.Tensor" || name == "torch.FloatTensor" ? "float32"
                                 : name == "torch.LongTensor"                          ? "int64"
                                                                                       : "";
  if (dtype.empty() || call.arguments.empty() || !call.keywords.empty()) return {};
  const bool has_sizes = call.arguments.size() > 1 || has_star(call.arguments) ||
                         is_shape(*call.arguments[0]) ||
                         (facts.arguments.size() == 1 && facts.arguments[0].is(TypeKind::Int));
  if (!has_sizes && !call.arguments[0]->is<List>() && !call.arguments[0]->is<Comprehension>())
    return {};
  Patch patch(site);
  const std::string_view factory = has_sizes ? "torch.empty" : "torch.tensor";
  return patch.replace(call.callee->span, patch.name(factory))
      .add_argument(call, "dtype=" + patch.name(fmt::format("torch.{}", dtype)))
      .unsafe(fmt::format("use `{}`", factory));
}

/// `self.layer != None`.
MaybeFix compare_by_identity(const Context& context, Span module) {
  const Site site(context, module);
  const auto* compare = as<Compare>(site.parent_of(site.expression()));
  if (!compare || compare->ops.size() != 1 || !compare->operands[1]->is<NoneLiteral>()) return {};
  if (compare->ops[0] != CompareOp::Eq && compare->ops[0] != CompareOp::NotEq) return {};
  const std::string test = fmt::format("{} is {}None", as_operand(*compare->operands[0]),
                                       compare->ops[0] == CompareOp::Eq ? "" : "not ");
  return Patch(site).replace(compare->span, test).safe(fmt::format("write `{}`", test));
}

/// What `forward` of this layer of torch computes, with `{0}` for its inputs and `{1}` for
/// `torch.nn.functional`.
std::string_view forward_of(std::string_view layer) {
  if (is_among(layer, "Conv1d Conv2d Conv3d"))
    return "self._conv_forward({0}, self.weight, self.bias)";
  if (layer == "Bilinear") return "{1}.bilinear({0}, self.weight, self.bias)";
  if (layer == "CrossEntropyLoss") {
    return "{1}.cross_entropy({0}, self.weight, ignore_index=self.ignore_index, "
           "reduction=self.reduction, label_smoothing=self.label_smoothing)";
  }
  if (layer == "Linear") return "{1}.linear({0}, self.weight, self.bias)";
  if (layer == "Embedding") {
    return "{1}.embedding({0}, self.weight, self.padding_idx, self.max_norm, self.norm_type, "
           "self.scale_grad_by_freq, self.sparse)";
  }
  if (is_among(layer, "BatchNorm1d BatchNorm2d BatchNorm3d")) {
    return "{1}.batch_norm({0}, self.running_mean, self.running_var, self.weight, self.bias, "
           "self.training or not self.track_running_stats, self.momentum, self.eps)";
  }
  if (layer == "LayerNorm") {
    return "{1}.layer_norm({0}, self.normalized_shape, self.weight, self.bias, self.eps)";
  }
  if (layer == "GroupNorm")
    return "{1}.group_norm({0}, self.num_groups, self.weight, self.bias, self.eps)";
  return "";
}

/// For `y = super().forward(x)` or `return super().forward(x)` in a subclass of Sequential.
MaybeFix loop_over_self(const Site& site, const Call& call) {
  const Stmt& statement = *site.statement();
  const FunctionDef& function = *site.enclosing<FunctionDef>();
  const auto* assign = statement.as<Assign>();
  const bool is_assigned = assign && assign->value == &call && assign->targets.size() == 1 &&
                           assign->targets[0]->is<Name>();
  const bool is_returned = statement.is<Return>() && statement.to<Return>().value == &call;
  if (!is_assigned && !is_returned) return {};

  const Expr& input = *call.arguments[0];
  const std::string result = is_assigned        ? std::string(assign->targets[0]->span.text())
                             : input.is<Name>() ? std::string(input.span.text())
                                                : unused_name(function, "output");
  const std::string module = unused_name(function, "module");
  const std::string header = fmt::format("for {} in self:", module);
  std::vector<std::string> lines{fmt::format("\t{0} = {1}({0})", result, module)};
  if (is_returned) lines.push_back("return " + result);

  Patch patch(site);
  if (result == input.span.text()) {
    patch.replace(statement.span, header);
  } else {
    const bool spans_lines = input.span.text().find('\n') != std::string_view::npos;
    patch.replace(statement.span, fmt::format("{} = {}", result,
                                              spans_lines ? as_operand(input) : input.span.text()));
    lines.insert(lines.begin(), header);
  }
  return patch.lines_after(statement, lines).unsafe("loop over the modules of the Sequential");
}

}  // namespace

MaybeFix replace_function(const script::UnsupportedFunction& facts, const Context& context) {
  const Site site(context, facts.call);
  const auto* call = as<Call>(site.expression());
  if (!call) return {};
  if (facts.name.starts_with("torch.") && last_name(facts.name) == "Variable") {
    return drop_variable(site, *call);
  }
  if (facts.name.starts_with("numpy.")) return use_math(site, *call, facts);

  Patch patch(site);
  if (facts.name == "torch.spmm") {
    return patch.replace(call->callee->span, patch.name("torch.mm")).safe("use `torch.mm`");
  }
  if (facts.name == "torch.is_tensor" && has_arguments(*call, 1)) {
    return patch
        .replace(call->span,
                 fmt::format("{}({}, {})", patch.builtin("isinstance"),
                             as_operand(*call->arguments[0]), patch.name("torch.Tensor")))
        .safe("use `isinstance`");
  }
  return use_factory(site, *call, facts);
}

MaybeFix replace_method(const script::UnknownMember& facts, const Context& context) {
  if (MaybeFix fix = annotate_from_defaults(context, {facts.object})) return fix;
  if (facts.object.type.is(TypeKind::Module))
    return compare_by_identity(context, facts.object.span);
  if (!facts.object.type.is(TypeKind::Tensor)) return {};
  const Site site(context, facts.object.span);
  const auto* member = as<Attribute>(site.parent_of(site.expression()));
  const auto* call = as<Call>(site.parent_of(member));
  if (!member || !call || call->callee != member || member->name.text != facts.name) return {};

  Patch patch(site);
  const auto rewrite = [&](const std::string& text) {
    return patch.replace(member->name.span.through(call->span), text)
        .safe(fmt::format("write `.{}`", text));
  };
  if (has_arguments(*call, 0)) {
    if (facts.name == "bool" || facts.name == "bfloat16") {
      return rewrite(fmt::format("to({})", patch.name("torch." + facts.name)));
    }
    if (facts.name == "new") return rewrite("new_empty(0)");
    if (facts.name == "nelement") return rewrite("numel()");
    if (facts.name == "ndimension") return rewrite("dim()");
  }
  // With one argument that is no shape, `new` takes data.
  const bool has_sizes = call->arguments.size() > 1 || has_star(call->arguments) ||
                         (call->arguments.size() == 1 && is_shape(*call->arguments[0]));
  if (facts.name == "new" && has_sizes && call->keywords.empty()) {
    // A lone `*items` may hold one list, which is data too.
    const auto* spread = call->arguments.size() == 1 ? call->arguments[0]->as<Starred>() : nullptr;
    return patch.replace(member->name.span, "new_empty")
        .finish("write `.new_empty`", !spread || is_shape(*spread->value));
  }
  if (facts.name == "new_tensor" && has_arguments(*call, 1) && is_pure(*member->value)) {
    // Once compiled, `torch.tensor` takes a Tensor for a single number.
    const Expr& data = *call->arguments[0];
    const Type type = evident_type(context, data);
    const bool may_be_tensor = items_of(data).empty() && !data.is<Comprehension>() &&
                               !is_shape(data) && (type.is_unknown() || type.is(TypeKind::Tensor));
    const std::string_view maker = may_be_tensor ? "torch.as_tensor" : "torch.tensor";
    return patch
        .replace(call->span,
                 fmt::format("{0}({1}, dtype={2}.dtype, device={2}.device){3}", patch.name(maker),
                             data.span.text(), as_operand(*member->value),
                             may_be_tensor ? ".detach().clone()" : ""))
        .safe(fmt::format("use `{}`", maker));
  }
  return {};
}

MaybeFix inline_super_forward(const script::SuperCall&, const Context& context) {
  const Site site(context, context.span);
  const auto* type = site.enclosing<ClassDef>();
  if (!type || !site.parameter("self")) return {};
  const auto is_plain_mixin = [&](const Expr* each) {
    const auto* mixin = as<ClassDef>(top_level_definition(site, *each));
    return mixin && mixin->bases.empty() && !method(*mixin, "forward");
  };
  const auto nearest = std::ranges::find_if_not(type->bases, is_plain_mixin);
  const std::string base = nearest == type->bases.end() ? "" : imported_name(site, **nearest);
  if (!base.starts_with("torch.nn.")) return {};

  const size_t input_count = is_among(last_name(base), "Bilinear CrossEntropyLoss") ? 2 : 1;
  const auto is_super_forward = [&](const Expr* each) {
    if (!each->is<Call>() || !has_arguments(each->to<Call>(), input_count)) return false;
    const std::string_view callee = each->to<Call>().callee->span.text();
    return callee == "super().forward" ||
           callee == fmt::format("super({}, self).forward", type->name.text);
  };
  const auto found =
      std::find_if(site.expressions.rbegin(), site.expressions.rend(), is_super_forward);
  if (found == site.expressions.rend()) return {};
  const Call& call = (*found)->to<Call>();
  if (last_name(base) == "Sequential") return loop_over_self(site, call);

  const std::string_view pattern = forward_of(last_name(base));
  if (pattern.empty()) return {};
  std::vector<std::string> inputs;
  for (const Expr* each : call.arguments) inputs.emplace_back(each->span.text());
  Patch patch(site);
  const std::string functional =
      pattern.starts_with("self") ? "" : patch.name("torch.nn.functional");
  return patch
      .replace(call.span, fmt::format(fmt::runtime(pattern), join(inputs, ", "), functional))
      .unsafe(fmt::format("write out what `{}.forward` does", last_name(base)));
}

}  // namespace scriptlint::rules::fixes
