#include <algorithm>
#include <set>

#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/project/locations.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/mobile/findings.h"
#include "analyzer/targets/mobile/stages.h"
#include "analyzer/targets/script/findings/hazards.h"

namespace scriptlint::targets {
namespace {

using script::Use;

constexpr torch::Version first_with_interface_calls{2, 0};
constexpr torch::Version first_with_named_tuples{1, 10};
constexpr torch::Version last_app_with_enums{1, 10};
constexpr const char* unless_folded = "unless freezing folds it away";

/// Whether some attribute that the expression reads passes the test.
bool has_attribute(const ast::Expr& root, const std::function<bool(const ast::Attribute&)>& test) {
  bool found = false;
  ast::walk(root, {.expression = [&](const ast::Expr& part) {
              found |= part.is<ast::Attribute>() && test(part.to<ast::Attribute>());
              return !found;
            }});
  return found;
}

/// Freezing makes attributes constants, and drops the branches that they rule out.
bool hangs_on_attribute(const Project& project, const Use& use) {
  const auto is_guarded = [&](Span span) {
    const ast::FunctionDef* const method = function_around(project, span);
    if (method == nullptr || method->parameters.empty()) return false;
    const auto is_of_module = [&](const ast::Attribute& attribute) {
      const auto* const owner = attribute.value->as<ast::Name>();
      return owner && owner->id == method->parameters.front().name.text;
    };
    return std::ranges::any_of(statements_around(project, span), [&](const ast::Stmt* statement) {
      const auto* const branch = statement->as<ast::If>();
      return branch && has_attribute(*branch->test, is_of_module);
    });
  };
  return is_guarded(use.span) || std::ranges::any_of(use.chain, is_guarded, &Frame::reached_from);
}

/// `Mode.FAST.value` is a plain constant by the time that it is saved.
bool is_folded_enum(const ast::Stmt& statement, Span member) {
  bool found = false;
  ast::walk(statement, {.expression = [&](const ast::Expr& part) {
              const auto* const read = part.as<ast::Attribute>();
              found |= read && read->value->span == member &&
                       (read->name.text == "value" || read->name.text == "name");
              return !found;
            }});
  return found;
}

void check_constructs(eval::Interpreter& in, bool is_frozen, script::ScriptResult& scripted) {
  std::vector<Finding>& findings = scripted.outcome.findings;
  Span last_with;
  for (const Use& use : scripted.uses) {
    if (use.kind == Use::Kind::EnumValue) continue;
    if (use.kind == Use::Kind::InterfaceCall &&
        (is_frozen || in.version() >= first_with_interface_calls)) {
      continue;
    }
    // The context manager that a `with` builds goes when the `with` goes.
    if (use.kind == Use::Kind::ClassConstruction && last_with.contains(use.span)) continue;
    if (use.kind == Use::Kind::With) last_with = use.span;
    std::erase_if(findings, [&](const Finding& milder) {
      return milder.span == use.span && milder.facts.type() == typeid(script::PythonCallBlocksSave);
    });
    const bool may_fold = is_frozen && hangs_on_attribute(in.project(), use);
    findings.push_back(
        {LiteConstruct{use.kind}, use.span, true, may_fold ? unless_folded : "", use.chain});
  }
}

/// The first member of an Enum in each statement that is saved with one.
std::vector<const Use*> saved_enums(const Project& project, const script::ScriptResult& scripted) {
  std::vector<const Use*> saved;
  const ast::Stmt* last = nullptr;
  for (const Use& use : scripted.uses) {
    if (use.kind != Use::Kind::EnumValue) continue;
    const std::vector<const ast::Stmt*> around = statements_around(project, use.span);
    if (around.empty() || around.back() == last || is_folded_enum(*around.back(), use.span))
      continue;
    last = around.back();
    saved.push_back(&use);
  }
  return saved;
}

void check_enums(const Project& project, eval::Instance* module, bool is_frozen,
                 script::ScriptResult& scripted) {
  std::vector<Finding>& findings = scripted.outcome.findings;
  const std::vector<const Use*> saved = saved_enums(project, scripted);
  for (const Use* use : saved) {
    findings.push_back(
        {UnloadableType{true}, use->span, true, is_frozen ? unless_folded : "", use->chain});
  }
  // An attribute is saved even if nothing reads it.
  if (!saved.empty() || is_frozen || module == nullptr) return;
  for (const eval::Instance* part : eval::modules_in(*module)) {
    for (const eval::Member& member : part->attributes.all) {
      const auto* const value = member.value->as<eval::Instance>();
      if (value && value->cls->definition && value->cls->derives_from("enum.Enum") &&
          !value->payload) {
        findings.push_back({UnloadableType{true, value->cls->name}, member.assigned_at});
      }
    }
  }
}

bool is_named_tuple(const Type& type) { return type.is(TypeKind::Tuple) && !type.name().empty(); }

/// The saved file defines a signature's named tuples, and those that are their direct fields.
void add_defined(const Type& type, std::set<std::string>& defined) {
  if (!is_named_tuple(type)) return;
  defined.insert(type.name());
  for (const Type& field : type.parts()) add_defined(field, defined);
}

const Type* undefined_part(const Type& type, const std::set<std::string>& defined) {
  if (type.is(TypeKind::Enum) || (is_named_tuple(type) && !defined.contains(type.name())))
    return &type;
  for (const Type& part : type.parts()) {
    if (const Type* undefined = undefined_part(part, defined)) return undefined;
  }
  return nullptr;
}

void check_signatures(eval::Interpreter& in, script::ScriptResult& scripted) {
  std::vector<Finding>& findings = scripted.outcome.findings;
  std::set<std::string> defined;
  for (const script::EntryPoint& entry : scripted.entry_points) {
    add_defined(entry.signature.result, defined);
    for (const Parameter& parameter : entry.signature.parameters)
      add_defined(parameter.type, defined);
  }
  const auto check_type = [&](const Type& type, Span span) {
    if (const Type* part = undefined_part(type, defined))
      findings.push_back({UnloadableType{part->is(TypeKind::Enum), part->name()}, span});
  };
  for (const script::EntryPoint& entry : scripted.entry_points) {
    for (const Parameter& parameter : entry.signature.parameters) {
      const Span span = parameter.span ? parameter.span : entry.span;
      check_type(parameter.type, span);
      if (parameter.keyword_only)
        findings.push_back({LiteConstruct{.keyword_only = parameter.name}, span});
    }
    const Type& result = entry.signature.result;
    const Span returned = result_span(in.project(), entry.span);
    check_type(result, returned);
    if (in.version() < first_with_named_tuples && is_named_tuple(result))
      findings.push_back({LiteConstruct{.named_tuple = result.name()}, returned});
  }
}

}  // namespace

void check_lite(eval::Interpreter& in, eval::Object& subject, bool is_frozen,
                script::ScriptResult& scripted) {
  eval::Instance* const module = eval::as_module(&subject);
  check_constructs(in, is_frozen, scripted);
  check_enums(in.project(), module, is_frozen, scripted);
  check_signatures(in, scripted);
  if (module == nullptr) return;
  for (const eval::Instance::Hook& hook : module->hooks) {
    scripted.outcome.findings.push_back(
        {DroppedHook{module->cls->name}, hook.registered_at, false});
  }
}

void check_full(eval::Interpreter& in, bool is_frozen, script::ScriptResult& scripted) {
  if (in.version() <= last_app_with_enums) return;
  const char* const on_release =
      in.version() == torch::Version{1, 13} ? "" : "if the runtime is like that of 1.13";
  for (const Use* use : saved_enums(in.project(), scripted)) {
    // A member that is only passed on loads well.
    const auto* const assignment =
        statements_around(in.project(), use->span).back()->as<ast::Assign>();
    const bool is_passed_on = assignment && assignment->value->span == use->span;
    const char* const condition = is_passed_on ? "if it is compared or returned" : on_release;
    scripted.outcome.findings.push_back({MissingOnAndroid{MissingOnAndroid::Kind::Enum}, use->span,
                                         true, is_frozen ? unless_folded : condition, use->chain});
  }
}

}  // namespace scriptlint::targets
