#include "rules/evidence/derivatives.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"
#include "rules/editing/imports.h"

namespace scriptlint::rules::fixes {
namespace {

using namespace ast;

/// It spreads through arithmetic, and agrees with nothing.
constexpr double not_followed = std::numeric_limits<double>::quiet_NaN();

double elementwise(std::string_view function, double x) {
  if (function == "sigmoid") return 1 / (1 + std::exp(-x));
  if (function == "softplus") return std::log1p(std::exp(x));
  if (function == "tanh") return std::tanh(x);
  if (function == "cosh") return std::cosh(x);
  if (function == "exp") return std::exp(x);
  if (function == "log") return std::log(x);
  return not_followed;
}

double arithmetic(BinaryOp op, double left, double right) {
  return op == BinaryOp::Add   ? left + right
         : op == BinaryOp::Sub ? left - right
         : op == BinaryOp::Mul ? left * right
         : op == BinaryOp::Div ? left / right
         : op == BinaryOp::Pow ? std::pow(left, right)
                               : not_followed;
}

/// Runs the methods of one `autograd.Function` with a number in place of each Tensor.
class NumberRun {
 public:
  explicit NumberRun(const Site& site) : site_(site) {}

  double call(const FunctionDef& method, double argument) {
    if (method.parameters.size() != 2) return not_followed;
    variables_ = {{method.parameters[1].name.text, argument}};
    for (const Stmt* statement : method.body) {
      if (const auto* exit = statement->as<Return>()) {
        return exit->value ? value_of(*exit->value) : not_followed;
      }
      if (!is_docstring(*statement) && !execute(*statement)) break;
    }
    return not_followed;
  }

 private:
  bool execute(const Stmt& statement) {
    if (const auto* assign = statement.as<Assign>()) {
      const std::vector<const Expr*> targets = targets_of(statement);
      if (targets.size() != 1 || !targets[0]->is<Name>()) return false;
      variables_[targets[0]->to<Name>().id] = value_of(*assign->value);
      return true;
    }
    const Call* call = call_made_by(statement);
    if (!call || called_name(*call) != "save_for_backward" || !has_arguments(*call, 1))
      return false;
    saved_ = value_of(*call->arguments[0]);
    return true;
  }

  double value_of(const Expr& value) {
    if (const auto* number = value.as<FloatLiteral>()) return number->value;
    if (const auto* number = value.as<IntLiteral>())
      return static_cast<double>(number->value.value_or(0));
    if (const auto* name = value.as<Name>()) {
      return variables_.contains(name->id) ? variables_[name->id] : not_followed;
    }
    if (const auto* binary = value.as<Binary>()) {
      return arithmetic(binary->op, value_of(*binary->left), value_of(*binary->right));
    }
    if (const auto* unary = value.as<Unary>(); unary && unary->op == UnaryOp::Minus) {
      return -value_of(*unary->operand);
    }
    if (const auto* call = value.as<Call>()) return result_of(*call);
    const auto* item = value.as<Subscript>();
    const auto* member = (item ? item->value : &value)->as<Attribute>();
    return member && is_among(member->name.text, "saved_tensors saved_variables") ? saved_
                                                                                  : not_followed;
  }

  double result_of(const Call& call) {
    std::vector<double> operands;
    if (!imported_name(site_, *call.callee).starts_with("torch.")) {
      if (!call.callee->is<Attribute>()) return not_followed;
      operands.push_back(value_of(*call.callee->to<Attribute>().value));
    }
    for (const Expr* each : call.arguments) operands.push_back(value_of(*each));
    const std::string_view name = called_name(call);
    if (!call.keywords.empty()) return not_followed;
    if (operands.size() == 1) return elementwise(name, operands[0]);
    if (operands.size() != 2 || !is_among(name, "mul pow")) return not_followed;
    return arithmetic(name == "mul" ? BinaryOp::Mul : BinaryOp::Pow, operands[0], operands[1]);
  }

  const Site& site_;
  std::map<std::string_view, double> variables_;
  double saved_ = not_followed;
};

}  // namespace

bool has_true_derivative(const Site& site, const FunctionDef& forward,
                         const FunctionDef& backward) {
  constexpr double step = 1e-5;
  constexpr double gradient = 1.7;
  return std::ranges::all_of(
      std::initializer_list<double>{-3.1, -0.6, 0.2, 0.9, 4.3}, [&](double x) {
        NumberRun run(site);
        const double slope =
            (run.call(forward, x + step) - run.call(forward, x - step)) / (2 * step);
        run.call(forward, x);
        return std::abs(run.call(backward, gradient) - gradient * slope) <
               1e-6 * (1 + std::abs(slope));
      });
}

}  // namespace scriptlint::rules::fixes
