#include "analyzer/eval/imports/stores.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/picks.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/source/override.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

/// The methods of `nn.Module` and of its containers that add or drop a member.
constexpr std::string_view changers =
    "add_module register_module register_buffer register_parameter set_submodule append extend "
    "insert update pop clear";
/// Those that give its submodules.
constexpr std::string_view pickers =
    "modules named_modules children named_children get_submodule values items";

class StoreSearch {
 public:
  StoreSearch(Interpreter& in, const Doubt& cause) : in_(in), cause_(cause) {}

  /// An argument that is not known is null.
  void add_call(Value callee, std::vector<Value> arguments) {
    if (const auto* function = callee->as<Function>()) {
      add_body(unwrapped(*function), arguments);
    } else if (const auto* method = callee->as<BoundMethod>()) {
      arguments.insert(arguments.begin(), method->self);
      add_call(method->function, std::move(arguments));
    } else if (const auto* partial = opaque_as<Partial>(callee)) {
      auto place = arguments.begin();
      for (const Argument& fixed : partial->fixed.positional)
        place = arguments.insert(place, fixed.value) + 1;
      add_call(partial->function, std::move(arguments));
    }
  }

 private:
  /// What a function's names may stand for, or be a part of.
  struct Names {
    Scope* around = nullptr;
    std::map<std::string_view, Value> locals;
  };
  static constexpr int deepest = 4;

  void add_body(const Function& function, const std::vector<Value>& arguments) {
    if (depth_ == deepest || !seen_.emplace(&function, arguments).second) return;
    const Override deeper(depth_, depth_ + 1);
    in_.spend(5);
    Names names{function.scope};
    for (size_t index = 0; const ast::Parameter& parameter : parameters_of(function)) {
      names.locals[parameter.name.text] =
          index < arguments.size() ? arguments[index] : function.defaults[index];
      ++index;
    }
    const auto visit_statement = [&](const ast::Stmt& statement) {
      add_statement(names, statement);
      return true;
    };
    const auto visit_expression = [&](const ast::Expr& expression) {
      if (const auto* call = expression.as<ast::Call>()) add_call(names, *call);
      return true;
    };
    if (function.definition)
      ast::walk(function.definition->body, {visit_statement, visit_expression});
    if (function.lambda) ast::walk(*function.lambda->body, {.expression = visit_expression});
  }

  void add_statement(Names& names, const ast::Stmt& statement) {
    if (const auto* loop = statement.as<ast::For>()) bind(names, *loop->target, *loop->iterable);
    const auto* const assignment = statement.as<ast::Assign>();
    for (const ast::Expr* target : targets_of(statement)) {
      if (const auto* attribute = target->as<ast::Attribute>()) {
        note_store(find(names, *attribute->value), attribute->name.text);
      } else if (const auto* subscript = target->as<ast::Subscript>()) {
        note_store(find(names, *subscript->value), {});
      } else if (assignment) {
        bind(names, *target, *assignment->value);
      }
    }
  }

  void add_call(const Names& names, const ast::Call& call) {
    std::vector<Value> arguments;
    for (const ast::Expr* argument : call.arguments) arguments.push_back(find(names, *argument));
    if (is_setattr(call) && arguments.front()) return escape(in_, arguments.front(), cause_);
    if (Value callee = find(names, *call.callee)) return add_call(callee, std::move(arguments));
    const auto* const method = call.callee->as<ast::Attribute>();
    Value owner = method ? find(names, *method->value) : nullptr;
    if (owner == nullptr) return;
    for (Value part : candidates_in(owner)) {
      if (auto* instance = part->as<Instance>())
        add_method(*instance, method->name.text, arguments);
    }
  }

  /// A module that lacks the method may stand for one of its submodules.
  void add_method(Instance& object, std::string_view name, std::vector<Value> arguments) {
    const bool is_whole = as_module(&object) && !object.cls->find(name);
    if (is_whole && is_among(name, changers)) return note_store(&object, {});
    arguments.insert(arguments.begin(), nullptr);
    for (Instance* self : is_whole ? modules_in(object) : std::vector{&object}) {
      arguments.front() = self;
      if (const Member* member = self->cls->find(name)) add_call(member->value, arguments);
    }
  }

  void bind(Names& names, const ast::Expr& target, const ast::Expr& source) {
    Value value = find(names, source);
    ast::walk(target, {.expression = [&](const ast::Expr& part) {
                if (const auto* name = part.as<ast::Name>()) names.locals[name->id] = value;
                return !part.is<ast::Attribute>() && !part.is<ast::Subscript>();
              }});
  }

  /// Its value, or else the object that it is picked from. Nothing is run to find it.
  Value find(const Names& names, const ast::Expr& expression) {
    if (const auto* name = expression.as<ast::Name>()) {
      const auto local = names.locals.find(name->id);
      return local != names.locals.end() ? local->second : peek(*names.around, expression);
    }
    if (const auto* subscript = expression.as<ast::Subscript>())
      return find(names, *subscript->value);
    if (const auto* call = expression.as<ast::Call>()) {
      const auto* const method = call->callee->as<ast::Attribute>();
      Value owner = method ? find(names, *method->value) : nullptr;
      return owner && as_module(owner) && is_among(method->name.text, pickers) ? owner : nullptr;
    }
    const auto* const attribute = expression.as<ast::Attribute>();
    Value owner = attribute ? find(names, *attribute->value) : nullptr;
    auto* const instance = owner ? owner->as<Instance>() : nullptr;
    if (instance == nullptr) return owner ? peek(*names.around, expression) : nullptr;
    const Member* const member = instance->attributes.find(attribute->name.text);
    return member ? member->value : nullptr;
  }

  /// With no name, an item or a new member is set.
  void note_store(Value whole, std::string_view name) {
    if (whole == nullptr) return;
    for (Value part : candidates_in(whole)) {
      auto* const owner = part->as<Instance>();
      if (owner == nullptr) continue;
      const Member* const earlier = owner->attributes.find(name);
      // Nothing rests on the old value if it is a tensor, or is not known.
      if (earlier && (earlier->value->is<Tensor>() || is_open(*earlier->value))) continue;
      if (as_module(owner)) {
        for (Instance* module : modules_in(*owner)) modify(in_, *module).may_be_mended = true;
      } else if (earlier) {
        modify(in_, *owner).attributes.find(name)->value = in_.unknown_because(cause_);
      }
    }
  }

  Interpreter& in_;
  const Doubt& cause_;
  int depth_ = 0;
  std::set<std::pair<const Function*, std::vector<Value>>> seen_;
};

}  // namespace

void doubt_stores(Interpreter& in, Value callable, std::span<const Value> arguments,
                  const Doubt& cause) {
  StoreSearch(in, cause).add_call(callable, {arguments.begin(), arguments.end()});
}

void doubt_overrides(Interpreter& in, std::span<Instance* const> modules, std::string_view method) {
  const HashedName name(method);
  for (Instance* module : modules) {
    const Member* const member = module->cls->find(name);
    if (member == nullptr) continue;
    const Doubt cause{fmt::format("`{}` may change this", method), in.here};
    StoreSearch(in, cause).add_call(member->value, {module});
  }
}

}  // namespace scriptlint::eval
