#include "analyzer/targets/export/boundary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/project.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/export/findings.h"

namespace scriptlint::targets {
namespace {

using namespace tracing;

constexpr std::string_view registrars =
    "register_pytree_node _register_pytree_node register_dataclass register_constant";

/// Whether the code mentions one of torch's functions that register a class.
bool may_register(const syntax::Tree& tree) {
  bool found = false;
  const auto in_statement = [&](const ast::Stmt& statement) {
    if (const auto* import = statement.as<ast::ImportFrom>()) {
      for (const auto& alias : import->names) found |= is_among(alias.name.text, registrars);
    }
    return !found;
  };
  const auto in_expression = [&](const ast::Expr& expression) {
    if (const auto* attribute = expression.as<ast::Attribute>())
      found |= is_among(attribute->name.text, registrars);
    return !found;
  };
  ast::walk(tree.body, {.statement = in_statement, .expression = in_expression});
  return found;
}

/// A file other than these two may have registered any class, though we did not see it run.
bool may_be_registered_elsewhere(const Run& run, const eval::Class& cls) {
  const Project& project = run.in.project();
  return std::ranges::any_of(project.files(), [&](const std::string& path) {
    const SourceFile* const file = project.source(path);
    const bool has_run =
        file == run.request.call.file && (!cls.definition || file == cls.definition->span.file);
    if (file == nullptr || has_run || file->text().find("register_") == std::string_view::npos)
      return false;
    const syntax::Tree* const tree = project.tree(path);
    return tree && may_register(*tree);
  });
}

void declare_axis(Run& run, eval::Tensor& tensor, int64_t axis, Value declaration) {
  const auto* const dim = eval::opaque_as<eval::Native>(declaration);
  TensorFacts& facts = tensor.contents;
  if (dim == nullptr || dim->type_name != "torch.export.Dim") {
    // `Dim.AUTO` and `Dim.DYNAMIC` let export narrow the range as the code demands.
    doubt_if_unknown(run, declaration);
    return;
  }
  const auto field = [&](std::string_view name) { return dim->attributes.find(name)->value; };
  const std::string* const name = eval::text_of(field("__name__"));
  // Export takes every dynamic size to be at least 2.
  const Symbol size{.kind = Symbol::Kind::DeclaredSize,
                    .origin = dim->origin,
                    .dimension = name ? run.in.intern(*name) : "Dim",
                    .bounds = {{std::max(2.0, eval::number_of(field("min")).value_or(2)),
                                eval::number_of(field("max")).value_or(INFINITY)}}};
  Value symbol = make_symbol(run, facts.shape || axis == 0 ? size : widened(size));
  symbol->fingerprint = eval::fingerprint_of(size.dimension);
  if (!facts.shape) (axis == 0 ? facts.first_size : facts.other_size) = symbol;
  if (facts.shape && axis < 0) axis += std::ssize(*facts.shape);
  if (facts.shape && axis >= 0 && axis < std::ssize(*facts.shape)) (*facts.shape)[axis] = symbol;
}

/// The part of `dynamic_shapes` for the item at this position or under this key. May be null.
Value declared_for(Run& run, Value shapes, size_t position, Value key) {
  if (const auto* items = eval::sequence_of(shapes))
    return position < items->size() ? (*items)[position] : nullptr;
  if (auto* dict = shapes->as<eval::Dict>())
    return key ? eval::dict_find(run.in, *dict, key) : nullptr;
  doubt(run, "we cannot tell which sizes are declared dynamic", shapes->origin);
  return nullptr;
}

void declare(Run& run, Value input, Value shapes) {
  if (eval::is_absent(shapes)) return;
  const eval::Nesting nesting(run.in);
  auto* const tensor = input->as<eval::Tensor>();
  if (const auto* by_axis = tensor ? shapes->as<eval::Dict>() : nullptr) {
    for (const eval::Dict::Item& item : by_axis->items) {
      if (const auto axis = eval::int_of(item.key)) declare_axis(run, *tensor, *axis, item.value);
    }
  } else if (const auto* in_order = tensor ? eval::sequence_of(shapes) : nullptr) {
    for (int64_t axis = 0; axis < std::ssize(*in_order); ++axis)
      declare_axis(run, *tensor, axis, (*in_order)[axis]);
  } else if (const auto* dict = input->as<eval::Dict>()) {
    for (const eval::Dict::Item& item : dict->items)
      declare(run, item.value, declared_for(run, shapes, SIZE_MAX, item.key));
  } else if (const auto* items = eval::items_of(*input)) {
    for (size_t index = 0; index < items->size(); ++index)
      declare(run, (*items)[index], declared_for(run, shapes, index, nullptr));
  } else {
    doubt_if_unknown(run, shapes);
  }
}

}  // namespace

void check_class(Run& run, const eval::Class& cls, bool is_result, Span span) {
  if (cls.is_pytree_node || (!is_result && cls.is_module)) return;
  if (cls.doubt || may_be_registered_elsewhere(run, cls) ||
      (!is_result && cls.derives_from("enum.Enum")) || cls.derives_from("torch.Tensor") ||
      &cls == eval::library_class(run.in, "collections.deque")) {
    doubt(run, fmt::format("we cannot tell whether export can flatten `{}`", cls.name), span);
    return;
  }
  refuse(run, span,
         UnregisteredClass{cls.name, is_result, cls.is_dataclass,
                           cls.definition ? cls.definition->header : Span()});
}

void check_flattens(Run& run, Value value, bool is_result, Span span) {
  const eval::Nesting nesting(run.in);
  if (const auto* instance = value->as<eval::Instance>()) {
    check_class(run, *instance->cls, is_result, span);
  } else if (const auto* opaque = value->as<eval::Opaque>()) {
    const std::string& type = opaque->type_name;
    const bool is_refused = type.starts_with("torch.distributions.") ||
                            is_among(type, "set generator torch.dtype torch.device") ||
                            (type == "numpy.ndarray" && !run.manner.is_dynamo);
    if (is_result && is_refused) {
      refuse(run, span, UnregisteredClass{type, true});
    } else {
      doubt(run, fmt::format("we cannot tell whether export can flatten `{}`", type), span);
    }
  }
  if (is_result) report_operands(run, {value});
  for (Value part : parts_of(doubt_if_unknown(run, value)))
    check_flattens(run, part, is_result, span);
}

void declare_dynamic_sizes(Run& run, const eval::Arguments& inputs, Value shapes) {
  if (eval::is_absent(shapes)) return;
  const eval::Function* const forward = function_of(run.request.subject);
  const auto parameters =
      forward ? eval::parameters_of(eval::unwrapped(*forward)) : std::span<const ast::Parameter>{};
  size_t position = 0;
  for (const auto* given : {&inputs.positional, &inputs.keywords}) {
    for (const eval::Argument& input : *given) {
      const auto parameter = std::ranges::find(parameters, input.span, &ast::Parameter::span);
      const std::string name(parameter == parameters.end() ? input.name : parameter->name.text);
      declare(run, input.value, declared_for(run, shapes, position++, run.in.string(name)));
    }
  }
}

}  // namespace scriptlint::targets
