#include "analyzer/eval/explore/read_only.h"

#include <algorithm>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

constexpr int deepest_reader = 3;

/// Nothing that is done to it changes the module that holds it.
bool is_plain_data(Value value) {
  const auto* const tuple = value->as<Tuple>();
  return tuple ? std::ranges::all_of(tuple->items, is_number)
               : is_number(value) || value->is<Str>() || value->is<None>() || value->is<Tensor>();
}

/// The parameter that takes the argument with this position or keyword. Empty if none does alone.
std::string_view parameter_for(const Function& function, size_t position,
                               std::string_view keyword) {
  using enum ast::Parameter::Kind;
  const auto parameters = parameters_of(function);
  for (size_t index = 0; index < parameters.size(); ++index) {
    const ast::Parameter& parameter = parameters[index];
    if (keyword.empty() && parameter.kind == VarArgs) break;
    if (keyword.empty() ? index == position : parameter.name.text == keyword)
      return parameter.kind == VarKeywords ? "" : parameter.name.text;
  }
  return "";
}

/// Follows each use of a parameter through the attributes of the module that it stands for.
class Uses {
 public:
  Uses(Interpreter& in, const Function& function, std::string_view parameter, Instance& module,
       int depth)
      : in_(in), function_(function), parameter_(parameter), module_(module), depth_(depth) {}

  bool are_reads() {
    if (!function_.definition || parameter_.empty() || depth_ > deepest_reader) return false;
    const auto visit_statement = [&](const ast::Stmt& statement) {
      for (const ast::Expr* target : targets_of(statement)) note_store(*target);
      return are_reads_;
    };
    ast::walk(function_.definition->body,
              {visit_statement, [&](const ast::Expr& part) { return visit(part); }});
    return are_reads_;
  }

 private:
  void note_store(const ast::Expr& target) {
    ast::walk(target, {.expression = [&](const ast::Expr& part) {
                const auto* const attribute = part.as<ast::Attribute>();
                if (attribute && module_at(*attribute->value)) are_reads_ = false;
                return part.is<ast::Tuple>() || part.is<ast::List>();
              }});
  }

  /// The module that the parameter, or a chain of its attributes, is. Otherwise null.
  Instance* module_at(const ast::Expr& expression) const {
    if (const auto* name = expression.as<ast::Name>())
      return name->id == parameter_ ? &module_ : nullptr;
    const auto* const attribute = expression.as<ast::Attribute>();
    const Instance* const owner = attribute ? module_at(*attribute->value) : nullptr;
    const Member* const member = owner ? owner->attributes.find(attribute->name.text) : nullptr;
    return member ? as_module(member->value) : nullptr;
  }

  bool is_data_or_absent(const Instance& owner, std::string_view name) const {
    if (const Member* member = owner.attributes.find(name)) return is_plain_data(member->value);
    return !owner.cls->find("__getattr__") && class_has(in_, *owner.cls, name) == false;
  }

  /// Gives whether its parts are still to be visited.
  bool visit(const ast::Expr& expression) {
    if (const auto* call = expression.as<ast::Call>()) {
      visit_call(*call);
      return false;
    }
    const auto* const attribute = expression.as<ast::Attribute>();
    const Instance* const owner = attribute ? module_at(*attribute->value) : nullptr;
    if (owner && is_data_or_absent(*owner, attribute->name.text)) return false;
    if (module_at(expression)) are_reads_ = false;
    return are_reads_;
  }

  void visit_all(const ast::Expr& expression) {
    ast::walk(expression, {.expression = [&](const ast::Expr& part) { return visit(part); }});
  }

  void visit_call(const ast::Call& call) {
    const auto* const method = call.callee->as<ast::Attribute>();
    const Instance* const self = method ? module_at(*method->value) : nullptr;
    const bool lists_weights =
        self && !self->cls->find(method->name.text) &&
        is_among(method->name.text, "state_dict parameters named_parameters buffers named_buffers");
    if (!lists_weights) visit_all(*call.callee);
    bool is_spread = false;
    for (size_t index = 0; index < call.arguments.size(); ++index) {
      const ast::Expr& argument = *call.arguments[index];
      is_spread |= argument.is<ast::Starred>();
      if (is_spread || !is_only_read(call, argument, index, "")) visit_all(argument);
    }
    for (const ast::Keyword& keyword : call.keywords) {
      if (keyword.name.text.empty() || !is_only_read(call, *keyword.value, 0, keyword.name.text))
        visit_all(*keyword.value);
    }
  }

  /// Whether the argument is one of the modules, and the callee only reads it.
  bool is_only_read(const ast::Call& call, const ast::Expr& argument, size_t position,
                    std::string_view keyword) const {
    Instance* const module = module_at(argument);
    const auto* const name = module ? call.callee->as<ast::Name>() : nullptr;
    if (name == nullptr || is_local(name->id)) return false;
    Value callee = look_up(in_, *function_.scope, name->id);
    if (callee == nullptr) return false;
    if (const auto* helper = callee->as<Function>())
      return Uses(in_, *helper, parameter_for(*helper, position, keyword), *module, depth_ + 1)
          .are_reads();
    const auto* const literal =
        call.arguments.size() > 1 ? call.arguments[1]->as<ast::StringLiteral>() : nullptr;
    if (is_external(callee, "builtins.getattr"))
      return position == 0 && literal && is_data_or_absent(*module, literal->value);
    return is_external(callee, "builtins.hasattr") || is_external(callee, "builtins.isinstance");
  }

  bool is_local(std::string_view name) const {
    return !parameter_for(function_, 0, name).empty() ||
           std::ranges::any_of(function_.definition->body, [&](const ast::Stmt* statement) {
             return std::ranges::count(names_bound_by(*statement), name) > 0;
           });
  }

  Interpreter& in_;
  const Function& function_;
  std::string_view parameter_;
  Instance& module_;
  int depth_;
  bool are_reads_ = true;
};

}  // namespace

bool only_reads_module(Interpreter& in, const Function& function, const Arguments& arguments,
                       const Argument& argument) {
  Instance* const module = as_module(argument.value);
  // `super()` reaches a method's `self` without naming it.
  if (module == nullptr || arguments.open_spread || function.owner) return false;
  const size_t position = argument.name.empty() ? &argument - arguments.positional.begin() : 0;
  return Uses(in, function, parameter_for(function, position, argument.name), *module, 0)
      .are_reads();
}

}  // namespace scriptlint::eval
