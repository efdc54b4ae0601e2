// Following calls and tests, and keeping what the policy finds.

#include "analyzer/tracing/run.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::tracing {
namespace {

using Element = TensorFacts::Element;

/// Empty unless the code is in a loop that may have no rounds.
std::string loop_condition(const Run& run) {
  Value cause = run.in.frames().open_loop.cause;
  const bool runs =
      !cause || cause->assumption || eval::as_module(cause) || run.sizes.contains(cause);
  return runs ? "" : "if the loop around it runs";
}

/// Keeps a function on the chain of calls until the end of the block.
class ChainLink {
 public:
  ChainLink(Run& run, const eval::Function& function) : chain_(run.chain) {
    chain_.push_back({function.owner ? function.owner->name + "." + function.name : function.name,
                      chain_.empty() ? Span() : run.in.here});
  }
  ~ChainLink() { chain_.pop_back(); }
  ChainLink(const ChainLink&) = delete;
  ChainLink& operator=(const ChainLink&) = delete;

 private:
  std::vector<Frame>& chain_;
};

void add_finding(Run& run, Finding finding) {
  std::vector<Finding>& findings = run.outcome.findings;
  const auto earlier = std::ranges::find_if(findings, [&](const Finding& each) {
    return each.span == finding.span && each.is_refusal == finding.is_refusal;
  });
  if (earlier != findings.end() && (earlier->condition.empty() || !finding.condition.empty()))
    return;
  eval::commit(run.in);
  if (earlier != findings.end()) findings.erase(earlier);
  const size_t choices = run.in.path().choices.size();
  finding.chain = run.chain;
  finding.precedes_choices = choices == 0;
  if (finding.is_certain_refusal() && !run.choices_before_refusal)
    run.choices_before_refusal = choices;
  findings.push_back(std::move(finding));
}

}  // namespace

Run::Run(eval::Interpreter& interpreter, const Request& traced)
    : in(interpreter), request(traced), first_serial(interpreter.next_serial()) {}

Value Run::call(Value callee, const eval::Arguments& arguments) {
  if (callee->is<eval::BoundMethod>()) return eval::call_unobserved(in, callee, arguments);
  if (auto* external = callee->as<eval::External>()) {
    const auto follow = external->name.starts_with("torch.") ? call_torch : call_python;
    return doubt_if_unknown(*this, follow(*this, *external, arguments));
  }
  if (const auto* unknown = callee->as<eval::Unknown>()) {
    doubt(*this, unknown->doubt.reason, unknown->doubt.span);
    has_called_assumed |= unknown->assumption != nullptr;
  } else if (Value result =
                 callee->is<eval::Instance>() ? nullptr : policy->on_call(callee, arguments)) {
    return result;
  }
  if (callee->is<eval::Function>()) return enter(*this, callee, arguments);
  const auto* const cls = callee->as<eval::Class>();
  if (cls && cls->layer) return call_plainly(*this, callee, arguments);
  return doubt_if_unknown(*this, eval::call_unobserved(in, callee, arguments));
}

void Run::tested(Value value, Span test) {
  doubt_if_unknown(*this, value);
  const std::optional<Symbol> symbol = symbol_in(*this, value);
  if (!symbol && test) policy->on_plain_test(value, test);
  if (!symbol || !test || (eval::is_open(*value) && checks.contains(value->fingerprint | 1)))
    return;
  // The truth of a size is `size != 0`.
  if (symbol->bounds && symbol->bounds->low > 0) {
    eval::settle(in, *value, true);
    return;
  }
  Read read{*symbol, Demand::Branch, test, value->is<eval::Tensor>()};
  if (assertion && assertion->test->span.contains(test)) {
    read.demand = Demand::Assertion;
    read.is_plain_assertion = assertion->test->span == test &&
                              (!assertion->message || assertion->message->is<ast::StringLiteral>());
    read.has_message = assertion->message != nullptr;
  }
  policy->on_read(read);
}

Value call_traced(Run& run, Value callee, const eval::Arguments& inputs) {
  const Override<eval::Observer*> observed(run.in.frames().observer, &run);
  return eval::call(run.in, callee, inputs);
}

Value enter(Run& run, Value callee, const eval::Arguments& arguments) {
  if (eval::Instance* module = eval::as_module(callee)) {
    if (module->doubt) doubt(run, module->doubt->reason, module->doubt->span);
    return eval::run_module(run.in, *module, arguments);
  }
  auto* const cls = callee->as<eval::Class>();
  if (cls && cls->derives_from("torch.autograd.Function"))
    return apply_function(run.in, *cls, function_context(run.in), arguments);
  const auto* const function = callee->as<eval::Function>();
  if (function == nullptr) return eval::call_unobserved(run.in, callee, arguments);
  const ChainLink link(run, *function);
  return eval::call_unobserved(run.in, callee, arguments);
}

Value function_context(eval::Interpreter& in) {
  eval::Native* const context = eval::make_native(in, "torch.autograd.function.FunctionCtx");
  const auto save = [&in, context](const eval::Arguments& saved) {
    std::vector<Value> tensors;
    for (const eval::Argument& argument : saved.positional) tensors.push_back(argument.value);
    for (const char* name : {"saved_tensors", "saved_variables"})
      eval::modify(in, *context).attributes.set({name, in.tuple(tensors)});
    return in.none();
  };
  context->attributes.set({"save_for_backward", eval::make_native(in, "method", save)});
  context->attributes.set(
      {"needs_input_grad", eval::tuple_of(in, {{in.boolean({})}, in.integer({})})});
  for (const char* method : {"mark_dirty", "mark_non_differentiable", "set_materialize_grads"})
    context->attributes.set({method, eval::make_native(in, "method", [&in](const eval::Arguments&) {
                               return in.none();
                             })});
  return context;
}

Value apply_function(eval::Interpreter& in, eval::Class& function, Value context,
                     const eval::Arguments& arguments) {
  Value forward = eval::get_attribute(in, &function, "forward");
  return eval::call(in, forward,
                    function.find("setup_context") ? arguments : arguments.with_first(context));
}

Value call_plainly(Run& run, Value callee, const eval::Arguments& arguments) {
  const Override<eval::Observer*> unobserved(run.in.frames().observer, nullptr);
  return eval::call_unobserved(run.in, callee, arguments);
}

void refuse(Run& run, Span span, std::any facts, std::string condition) {
  // Dynamo's errors do not pass through the code that it reads.
  if (condition.empty() && run.in.frames().is_trying && !run.manner.is_dynamo)
    condition = "unless the `try` around it catches the failure, and its handler is traced";
  if (condition.empty()) condition = loop_condition(run);
  add_finding(run, {std::move(facts), span, true, std::move(condition)});
}

void warn(Run& run, Span span, std::any facts) {
  add_finding(run, {std::move(facts), span, false});
}

void doubt(Run& run, std::string reason, Span span) {
  Doubt made{std::move(reason), span ? span : run.in.here};
  std::vector<Doubt>& doubts = run.outcome.doubts;
  if (std::ranges::find(doubts, made) == doubts.end()) doubts.push_back(std::move(made));
}

Value doubt_if_unknown(Run& run, Value value) {
  const auto* const unknown = value->as<eval::Unknown>();
  std::vector<Doubt>& doubts = run.outcome.doubts;
  if (unknown && !unknown->assumption && std::ranges::find(doubts, unknown->doubt) == doubts.end())
    doubts.push_back(unknown->doubt);
  return value;
}

std::optional<Symbol> symbol_in(const Run& run, Value value) {
  if (const Symbol* symbol = symbol_of(run, value)) return *symbol;
  const auto* const tensor = value->as<eval::Tensor>();
  if (tensor == nullptr) return std::nullopt;
  return Symbol{.origin = tensor->origin,
                .sources = sources_of(run, *tensor),
                .element = tensor->contents.element,
                .computation = graph_of(run, value)};
}

Value make_symbol(Run& run, const Symbol& symbol) {
  Value number = nullptr;
  if (symbol.element == Element::Int) {
    number = run.in.integer({});
  } else if (symbol.element == Element::Bool) {
    number = run.in.boolean({});
  } else {
    number = run.in.real({});
  }
  run.symbols.add(number, symbol);
  return number;
}

Value plain_number(Run& run, Value number) {
  if (!symbol_of(run, number)) return number;
  if (const auto* integer = number->as<eval::Int>()) return eval::shallow_copy(run.in, *integer);
  if (const auto* real = number->as<eval::Float>()) return eval::shallow_copy(run.in, *real);
  return eval::shallow_copy(run.in, *number->as<eval::Bool>());
}

Symbol widened(Symbol symbol) {
  symbol.is_certain = false;
  symbol.bounds.reset();
  symbol.element = Element::Int;
  return symbol;
}

bool report_read(Run& run, const Symbol& symbol, Demand demand, bool is_of_tensor) {
  return run.policy->on_read({symbol, demand, run.in.here, is_of_tensor});
}

}  // namespace scriptlint::tracing
