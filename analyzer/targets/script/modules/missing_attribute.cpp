#include "analyzer/targets/script/modules/missing_attribute.h"

#include <algorithm>

#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::script {
namespace {

using WhyMissing = MissingAttribute::Why;

/// `self.name = ...`, or a call such as `self.register_buffer("name", ...)`.
bool sets(const ast::Stmt& statement, std::string_view self, std::string_view name) {
  const std::string prefix = std::string(self) + ".";
  const std::string dotted = prefix + std::string(name);
  const auto is_target = [&](const ast::Expr* target) {
    return ast::dotted_name(*target) == dotted;
  };
  if (const auto* assign = statement.as<ast::Assign>()) {
    return std::ranges::any_of(assign->targets, [&](const ast::Expr* target) {
      const auto* several = target->as<ast::Tuple>();
      return several ? std::ranges::any_of(several->items, is_target) : is_target(target);
    });
  }
  if (const auto* annotated = statement.as<ast::AnnAssign>()) return is_target(annotated->target);
  const auto* expression = statement.as<ast::ExprStmt>();
  const auto* call = expression ? expression->value->as<ast::Call>() : nullptr;
  const auto* first =
      call && !call->arguments.empty() ? call->arguments[0]->as<ast::StringLiteral>() : nullptr;
  return first && first->value == name && ast::dotted_name(*call->callee).starts_with(prefix);
}

struct Assignment {
  Span statement;
  /// The innermost `if` or loop around it.
  Span condition;
};

Assignment find_assignment(const ast::FunctionDef& method, std::string_view name) {
  Assignment found;
  if (method.parameters.empty()) return found;
  const std::string_view self = method.parameters.front().name.text;
  std::vector<const ast::Stmt*> branches;
  ast::walk(method.body, {.statement = [&](const ast::Stmt& statement) {
              if (statement.is<ast::If>() || statement.is<ast::For>())
                branches.push_back(&statement);
              if (!found.statement && sets(statement, self, name)) found.statement = statement.span;
              return !found.statement;
            }});
  for (const ast::Stmt* branch : branches) {
    if (branch->span.contains(found.statement)) found.condition = branch->header;
  }
  return found;
}

void search_methods(const eval::Class& cls, MissingAttribute& missing) {
  for (const ast::Stmt* statement : cls.definition->body) {
    const auto* method = statement->as<ast::FunctionDef>();
    const Assignment found = method ? find_assignment(*method, missing.name) : Assignment();
    const bool is_skipped = found.condition && method->name.text == "__init__";
    if (!found.statement || (missing.why != WhyMissing::NeverSet && !is_skipped)) continue;
    if (is_skipped) {
      missing.why = WhyMissing::SkippedInInit;
    } else if (method->name.text != "__init__") {
      missing.why = WhyMissing::SetOutsideInit;
    }
    missing.assignment = found.statement;
    missing.condition = found.condition;
  }
}

/// Whether one of torch's base classes has the name, or only `nn.Module` and its containers do.
std::optional<bool> is_plain_module_method(const eval::Class& cls, std::string_view name) {
  std::optional<bool> result;
  for (const eval::Class* base : cls.mro) {
    if (!base->layer || !base->layer->has_attribute(name)) continue;
    const std::string& layer = base->layer->name;
    result = layer == "torch.nn.Module" || layer == "torch.nn.Sequential" ||
             layer.ends_with("List") || layer.ends_with("Dict");
  }
  return result;
}

}  // namespace

std::optional<MissingAttribute> explain_missing(eval::Instance& instance, std::string_view name) {
  const eval::Class& cls = *instance.cls;
  MissingAttribute missing{cls.name, std::string(name)};
  if (cls.definition) missing.definition = cls.definition->header;

  const eval::Member* shared = cls.find(name);
  if (is_listed(cls.find("__jit_ignored_attributes__"), name) ||
      (shared && shared->value->is<eval::Property>())) {
    missing.why = WhyMissing::Ignored;
  } else if (shared) {
    missing.why = WhyMissing::ClassLevel;
    missing.assignment = shared->assigned_at;
  } else if (const std::optional<bool> is_plain = is_plain_module_method(cls, name)) {
    if (!*is_plain) return std::nullopt;
    missing.why = WhyMissing::ModuleMethod;
  } else {
    for (const eval::Class* base : cls.mro) {
      if (base->definition && missing.why != WhyMissing::SkippedInInit)
        search_methods(*base, missing);
    }
  }
  return missing;
}

}  // namespace scriptlint::script
