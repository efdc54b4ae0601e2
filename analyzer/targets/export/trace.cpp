// Following calls and tests, and reporting where Python needs what export does not know.

#include "analyzer/targets/export/trace.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::targets {
namespace {

using Data = Provenance::Data;
using Element = TensorFacts::Element;

/// Empty unless the code is in a loop that may have no rounds.
std::string loop_condition(const Trace& trace) {
  Value cause = trace.in.frames().open_loop.cause;
  const bool runs =
      !cause || cause->assumption || eval::as_module(cause) || trace.sizes.contains(cause);
  return runs ? "" : "if the loop around it runs";
}

Value call_function(Trace& trace, eval::Function& function, const eval::Arguments& arguments) {
  const size_t depth = trace.chain.size();
  trace.chain.push_back(
      {function.owner ? function.owner->name + "." + function.name : function.name,
       depth == 0 ? Span() : trace.in.here});
  try {
    Value result = eval::call_unobserved(trace.in, &function, arguments);
    trace.chain.resize(depth);
    return result;
  } catch (const eval::Raised&) {
    trace.chain.resize(depth);
    throw;
  }
}

Value call_method(Trace& trace, eval::BoundMethod& method, const eval::Arguments& arguments) {
  const eval::Instance* const module = eval::as_module(method.self);
  const auto* const external = method.function->as<eval::External>();
  const bool runs_module = module && (!external || external->name.ends_with(".__call__") ||
                                      external->name.ends_with(".forward"));
  if (!runs_module || trace.is_in_scripted_module || !(module->is_scripted || module->is_traced)) {
    return eval::call_unobserved(trace.in, &method, arguments);
  }
  if (module->is_traced && !trace.is_strict) {
    return doubt_if_unknown(trace, trace.in.unknown("the graph of a traced module is not known"));
  }
  refuse(trace, trace.in.here, ScriptedModule{module->cls->name, false, module->origin});
  // What it would do once it is no longer scripted is the user's next question.
  const Override inside(trace.is_in_scripted_module, true);
  return eval::call_unobserved(trace.in, &method, arguments);
}

}  // namespace

Trace::Trace(eval::Interpreter& interpreter, bool strict)
    : in(interpreter), is_strict(strict), first_serial(interpreter.next_serial()) {}

Value Trace::call(Value callee, const eval::Arguments& arguments) {
  if (auto* function = callee->as<eval::Function>())
    return call_function(*this, *function, arguments);
  if (auto* method = callee->as<eval::BoundMethod>()) return call_method(*this, *method, arguments);
  if (auto* external = callee->as<eval::External>()) {
    const auto follow = external->name.starts_with("torch.") ? call_torch : call_python;
    return doubt_if_unknown(*this, follow(*this, *external, arguments));
  }
  if (const auto* unknown = callee->as<eval::Unknown>()) {
    doubt(*this, unknown->doubt.reason, unknown->doubt.span);
  }
  const auto* const cls = callee->as<eval::Class>();
  if (is_strict && cls && cls->derives_from("torch.nn.Module")) {
    doubt(*this, "strict mode cannot build a layer that has parameters", in.here);
  }
  if (cls && cls->layer) return call_plainly(*this, *callee, arguments);
  return doubt_if_unknown(*this, eval::call_unobserved(in, callee, arguments));
}

void Trace::tested(Value value, Span test) {
  doubt_if_unknown(*this, value);
  std::optional<Symbol> symbol = read(*this, value);
  if (value->is<eval::Tensor>()) {
    // A test computes `!= 0`, which hides even a stored tensor. Strict mode reads no tensor at all.
    const Provenance& facts = facts_of(*this, value);
    const bool is_hidden = facts.data == Data::Stored || (is_strict && facts.data != Data::Guessed);
    if (is_hidden) symbol = Symbol{.origin = facts.origin};
  } else if (checks.contains(value->fingerprint | 1)) {
    return;
  }
  if (!symbol) return;
  // The truth of a size is `size != 0`.
  if (symbol->bounds && symbol->bounds->low > 0) {
    eval::settle(in, *value, true);
    return;
  }
  if (assertion == nullptr || !assertion->test->span.contains(test)) {
    demand(*this, *symbol, Demand::Branch, test);
    return;
  }
  // Strict mode turns a plain assertion into a check at run time.
  const bool is_plain = assertion->test->span == test &&
                        (!assertion->message || assertion->message->is<ast::StringLiteral>());
  demand(*this, *symbol, Demand::Assertion, test,
         is_plain && symbol->source != Symbol::Source::DeclaredSize);
}

Value call_plainly(Trace& trace, eval::Object& callee, const eval::Arguments& arguments) {
  const Override<eval::Observer*> unobserved(trace.in.frames().observer, nullptr);
  return eval::call_unobserved(trace.in, &callee, arguments);
}

void refuse(Trace& trace, Span span, std::any facts, std::string condition) {
  eval::commit(trace.in);
  if (condition.empty() && trace.in.frames().is_trying && !trace.is_strict) {
    condition = "unless the `try` around it catches the failure, and its handler is exported";
  }
  if (condition.empty()) condition = loop_condition(trace);
  const auto is_repeat = [&](const Sighting& earlier) {
    return earlier.finding.span == span &&
           (earlier.finding.condition.empty() || !condition.empty());
  };
  if (std::ranges::any_of(trace.sightings, is_repeat)) return;
  trace.sightings.push_back({{std::move(facts), span, true, std::move(condition), trace.chain},
                             trace.in.path().choices.size()});
}

void doubt(Trace& trace, std::string reason, Span span) {
  Doubt made{std::move(reason), span ? span : trace.in.here};
  if (std::ranges::find(trace.doubts, made) == trace.doubts.end())
    trace.doubts.push_back(std::move(made));
}

Value doubt_if_unknown(Trace& trace, Value value) {
  const auto* const unknown = value->as<eval::Unknown>();
  if (unknown && !unknown->assumption) doubt(trace, unknown->doubt.reason, unknown->doubt.span);
  return value;
}

const Symbol* symbol_of(const Trace& trace, Value value) {
  const auto found = trace.symbols.find(value);
  return found == trace.symbols.end() ? nullptr : &found->second;
}

Value make_symbol(Trace& trace, const Symbol& symbol) {
  Value number = nullptr;
  if (symbol.element == Element::Int) {
    number = trace.in.integer({});
  } else if (symbol.element == Element::Bool) {
    number = trace.in.boolean({});
  } else {
    number = trace.in.real({});
  }
  trace.symbols.emplace(number, symbol);
  return number;
}

Provenance& facts_of(Trace& trace, Value tensor) {
  const auto [place, is_new] = trace.tensors.try_emplace(tensor);
  Provenance& facts = place->second;
  if (!is_new) return facts;
  facts.origin = tensor->origin;
  if (!tensor->as<eval::Tensor>()->is_parameter) {
    facts.data = tensor->serial < trace.first_serial ? Data::Stored : Data::Unsure;
  }
  facts.is_mask = eval::contents_of(tensor)->element == Element::Bool;
  return facts;
}

std::optional<Symbol> read(Trace& trace, Value value) {
  if (const Symbol* symbol = symbol_of(trace, value)) return *symbol;
  if (!value->is<eval::Tensor>()) return std::nullopt;
  const Provenance& facts = facts_of(trace, value);
  if (!trace.is_strict && (facts.data == Data::Literal || facts.data == Data::Stored))
    return std::nullopt;
  return Symbol{.origin = facts.origin,
                .is_certain = facts.data == Data::Hidden || facts.data == Data::Stored,
                .element = facts.is_mask ? Element::Bool : eval::contents_of(value)->element};
}

void demand(Trace& trace, const Symbol& symbol, Demand need, Span span,
            bool is_followed_in_strict) {
  if (is_followed_in_strict && trace.is_strict) return;
  if (!symbol.is_certain) {
    doubt(trace,
          fmt::format("we cannot tell whether export knows the value of {}",
                      eval::quoted(span.text())),
          span);
    return;
  }
  if (symbol.source == Symbol::Source::DeclaredSize) {
    refuse(trace, span, DynamicSizeFixed{need, symbol.dimension, symbol.origin},
           fmt::format("while `{}` is declared dynamic", symbol.dimension));
    return;
  }
  const bool is_size = symbol.source == Symbol::Source::SizeOfSelection;
  std::string condition =
      trace.checks.empty() || need == Demand::Array ? "" : "unless `torch._check` settles it";
  if (need == Demand::Number || need == Demand::Length || need == Demand::Array) {
    refuse(trace, span, ContentsConverted{need, is_size, symbol.origin, is_followed_in_strict},
           std::move(condition));
  } else {
    refuse(trace, span, DataDependentFlow{need, is_size, symbol.origin}, std::move(condition));
  }
}

}  // namespace scriptlint::targets
