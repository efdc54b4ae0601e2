#include "rules/evidence/callers.h"

#include <algorithm>
#include <set>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"
#include "rules/evidence/index.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// A base class's `forward` may be reached from all over a project.
constexpr size_t most_places = 400;

/// Follows a function or a module from where it is named or made to where it is called.
class CallFinder {
 public:
  explicit CallFinder(const Context& context) : context_(context) {}

  std::vector<KnownCall> calls;

  /// `value` gives the callable, or a container that holds it.
  void follow(const Expr& value) {
    if (!seen_.insert(&value).second) return;
    if (seen_.size() > most_places) throw TooManyCallers{};
    pending_.push_back(&value);
    if (pending_.size() > 1) return;  // A call further out is working through them.
    for (size_t next = 0; next < pending_.size(); ++next) follow_one_step(*pending_[next]);
    pending_.clear();
  }

  void follow_function(const FunctionDef& function) {
    for (const Expr* use : context_.index.uses_from(*function.span.file, function.name.text)) {
      if (may_name(*use, function, function.name.text)) follow(*use);
    }
  }

  void follow_method(const ClassDef& owner, std::string_view name) {
    for (const Expr* use : context_.index.uses_from(*owner.span.file, name)) {
      if (!use->is<Attribute>()) continue;
      const auto* type = Site(context_, use->span).enclosing<ClassDef>();
      const bool is_anothers =
          !self_attribute(*use).empty() && type && type != &owner && method(*type, name);
      if (!is_anothers) follow(*use);
    }
  }

  /// `name` is `__init__`, which the class's own calls reach, or `forward`, which its instances'
  /// do.
  void follow_class(const ClassDef& type, std::string_view name) {
    if (!seen_.insert(&type).second) return;
    for (const Expr* use : context_.index.uses_from(*type.span.file, type.name.text)) {
      if (!may_name(*use, type, type.name.text)) continue;
      if (name == "__init__") {
        follow(*use);
      } else if (const Call* call = Site(context_, use->span).call_of(use)) {
        follow(*call);
      }
    }
    follow_own_calls(type, name);
    for (const ClassDef* heir : context_.index.subclasses_of(type)) {
      method(*heir, name) ? follow_own_calls(*heir, name) : follow_class(*heir, name);
    }
  }

 private:
  /// Whether the use may mean this definition, and not its own file's of the same name.
  bool may_name(const Expr& use, const Stmt& definition, std::string_view name) const {
    if (use.is<StringLiteral>() || !self_attribute(use).empty()) return false;
    const Site site(context_, use.span);
    if (use.is<Attribute>()) {
      const std::string meaning = imported_name(site, use);
      return !meaning.empty() && !meaning.starts_with("torch.");
    }
    return use.span.file == definition.span.file ||
           !context_.index.of(*site.tree).globals.contains(name);
  }

  /// `self.forward(x)`, `self(x)` and `super().forward(x)`.
  void follow_own_calls(const ClassDef& type, std::string_view name) {
    walk(type.body, {.expression = [&](const Expr& each) {
           const auto* call = each.as<Call>();
           if (!call) return true;
           const bool is_instance = name == "forward" && dotted_name(*call->callee) == "self";
           const bool is_bases = call->callee->is<Attribute>() && called_name(*call) == name &&
                                 call->callee->to<Attribute>().value->is<Call>();
           if (is_instance || self_attribute(*call->callee) == name ||
               (is_bases && seen_.count(&type) == 0)) {
             calls.push_back({call, call->arguments});
           }
           return true;
         }});
  }

  void follow_one_step(const Expr& value) {
    const Site site(context_, value.span);
    if (!site.statement()) return;
    const Expr* parent = site.parent_of(&value);
    if (!parent) return follow_out_of_statement(site, value);

    if (const auto* call = parent->as<Call>()) {
      if (call->callee != &value) return follow_into(site, *call, value);
      calls.push_back({call, call->arguments});
    } else if (const auto* member = parent->as<Attribute>()) {
      const Call* call = site.call_of(member);
      if (is_among(member->name.text, "forward __call__")) follow(*member);
      if (call &&
          is_among(member->name.text,
                   "eval train to cpu cuda half float double requires_grad_ values items")) {
        follow(*call);
      }
    } else if (const auto* built = parent->as<Comprehension>()) {
      if (built->element == &value) follow(*built);
      for (const Comprehension::Clause& clause : built->clauses) {
        if (clause.iterable == &value) follow_target(site, *clause.target);
      }
    } else if (!parent->is<Compare>() && !parent->is<Unary>()) {
      follow(*parent);
    }
  }

  void follow_into(const Site& site, const Call& call, const Expr& argument) {
    const std::string_view name = called_name(call);
    const auto position = std::ranges::find(call.arguments, &argument);
    const auto* receiver = call.callee->as<Attribute>();
    if (position == call.arguments.begin() && position != call.arguments.end() &&
        is_among(name, "partial checkpoint fork")) {
      calls.push_back({&call, call.arguments.subspan(1)});
    } else if (receiver && is_among(name, "append extend insert")) {
      follow_target(site, *receiver->value);
    } else if (const FunctionDef* callee = top_level_function(site, *call.callee)) {
      const Site inside(context_, callee->name.span);
      for (const ast::Parameter& parameter : callee->parameters) {
        if (passed_to(parameter, inside, {&call, call.arguments}).value == &argument) {
          follow_variable(inside, parameter.name.text);
        }
      }
    } else if (!is_among(name, "isinstance len print")) {
      follow(call);  // As `torch.jit.script` and `nn.ModuleList` do, it may give the same again.
    }
  }

  void follow_out_of_statement(const Site& site, const Expr& value) {
    const Stmt& statement = *site.statement();
    if (const auto* assign = statement.as<Assign>(); assign && assign->value == &value) {
      for (const Expr* target : assign->targets) follow_target(site, *target);
    } else if (assigned_value(&statement) == &value) {
      follow_target(site, *statement.to<AnnAssign>().target);
    } else if (const auto* loop = statement.as<For>(); loop && loop->iterable == &value) {
      follow_target(site, *loop->target);
    } else if (const auto* factory = site.enclosing<FunctionDef>();
               factory && statement.is<Return>()) {
      for (const Expr* use : context_.index.uses_from(*factory->span.file, factory->name.text)) {
        if (const Call* call = Site(context_, use->span).call_of(use)) follow(*call);
      }
    }
  }

  void follow_target(const Site& site, const Expr& target) {
    if (const auto* name = target.as<Name>()) return follow_variable(site, name->id);
    if (const auto* item = target.as<Subscript>()) return follow_target(site, *item->value);
    if (const auto* several = target.as<Tuple>()) {
      for (const Expr* each : several->items) follow_target(site, *each);
    }
    const auto* attribute = target.as<Attribute>();
    if (!attribute) return;
    const auto* type = site.enclosing<ClassDef>();
    for (const Expr* use : uses_in_file(site, attribute->name.text)) {
      const bool is_anothers = type && !self_attribute(*use).empty() &&
                               !type->span.contains(use->span) &&
                               context_.index.subclasses_of(*type).empty();
      if (use->is<Attribute>() && !is_anothers) follow(*use);
    }
  }

  void follow_variable(const Site& site, std::string_view name) {
    if (const auto* function = site.enclosing<FunctionDef>()) {
      for (const Expr* use : uses_of_variable(function->body, name)) follow(*use);
      return;
    }
    for (const Expr* use : context_.index.uses_from(*site.span.file, name)) {
      if (may_name(*use, *site.statement(), name) && !is_local(Site(context_, use->span), name)) {
        follow(*use);
      }
    }
  }

  const Context& context_;
  std::set<const void*> seen_;
  std::vector<const Expr*> pending_;
};

std::vector<KnownCall> find_calls(const Site& site) {
  const auto* function = site.enclosing<FunctionDef>();
  if (!function) return {};
  CallFinder finder(site.context);
  const std::string_view name = function->name.text;
  if (const ClassDef* owner = site.owner(); !owner) {
    finder.follow_function(*function);
  } else if (name == "forward" || name == "__call__" || name == "__init__") {
    finder.follow_class(*owner, name == "__init__" ? name : "forward");
  } else {
    finder.follow_method(*owner, name);
  }
  return std::move(finder.calls);
}

}  // namespace

const std::vector<KnownCall>& known_calls(const Site& site) {
  const auto* function = site.enclosing<FunctionDef>();
  const std::string place =
      function ? std::to_string(function->span.begin) + function->span.file->path() : "";
  const auto& calls =
      site.context.index.calls().get(place, [&]() -> std::optional<std::vector<KnownCall>> {
        try {
          return find_calls(site);
        } catch (const TooManyCallers&) {
          return std::nullopt;
        }
      });
  if (!calls) throw TooManyCallers{};
  return *calls;
}

std::span<const ast::Parameter> inputs_of(const Site& site) {
  const FunctionDef& function = *site.enclosing<FunctionDef>();
  const bool has_self =
      site.owner() && !function.parameters.empty() && !decorator(function, "staticmethod");
  return function.parameters.subspan(has_self ? 1 : 0);
}

Passed passed_to(const ast::Parameter& parameter, const Site& site, const KnownCall& call) {
  if (const Keyword* named = keyword(*call.call, parameter.name.text)) return {named->value};
  const auto position = static_cast<size_t>(&parameter - inputs_of(site).data());
  if (parameter.kind != ast::Parameter::Kind::KeywordOnly) {
    if (has_star(call.arguments.first(std::min(position + 1, call.arguments.size())))) {
      return {.is_hidden = true};
    }
    if (position < call.arguments.size()) return {call.arguments[position]};
  }
  return {.is_hidden = keyword(*call.call, "") != nullptr};
}

}  // namespace scriptlint::rules::fixes
