// Finds the trials that a call is like, and reports what the importer made of those.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "analyzer/eval/values/objects.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/word_list.h"
#include "analyzer/targets/tvm/findings.h"
#include "analyzer/targets/tvm/import.h"

namespace scriptlint::targets {
namespace {

enum class Likeness : uint8_t { No, Maybe, Yes };

Likeness likeness(bool is_so) { return is_so ? Likeness::Yes : Likeness::No; }

/// One "parameter=value" of a trial's label.
struct Term {
  std::string_view parameter;
  std::string_view value;

  explicit Term(std::string_view text)
      : parameter(text.substr(0, text.find('='))), value(text.substr(text.find('=') + 1)) {}
  /// "fed" for "fed-list".
  std::string_view kind() const { return value.substr(0, value.find('-')); }
  bool is_operand() const { return is_among(kind(), "computed fed input"); }
};

/// The word for a literal in a label. Empty if the value is not known.
std::string word_for(eval::Value value) {
  if (const auto number = eval::number_of(value)) {
    if (value->is<eval::Bool>()) return *number != 0 ? "true" : "false";
    return *number == 0 ? "0" : "other";
  }
  std::string word;
  if (const std::string* text = eval::text_of(value)) word = *text;
  // Such as `tf.image.ResizeMethod.NEAREST_NEIGHBOR`.
  if (const eval::GraphValue* member = eval::as_graph_value(value))
    word = last_name(member->name).substr(0, last_name(member->name).find('_'));
  for (char& letter : word)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return word;
}

class Comparison {
 public:
  Comparison(Import& import, const eval::GraphValue& call, const GraphFunction& function)
      : import_(import), call_(call), function_(function) {
    for (const eval::GraphValue* operand : direct_operands(call)) {
      if (!data_.is_node()) data_ = import.operands.of(operand);
    }
  }

  void check() {
    const Trial& usual = function_.trials.front();
    Likeness is_usual = Likeness::Yes;
    bool has_other_nodes = false;
    for (const Trial& trial : function_.trials) {
      if (&trial == &usual) continue;
      Likeness like = Likeness::Yes;
      for (const std::string_view term : parts_between(trial.label, ' '))
        like = std::min(like, compare(Term(term), trial));
      if (like == Likeness::No) continue;
      // A flag was only tried with the usual choices.
      if (has_other_nodes && Term(trial.label).value == "true") like = Likeness::Maybe;
      has_other_nodes |= like == Likeness::Yes && trial.operators != usual.operators;
      if (fails(trial)) report(trial, like);
      is_usual = std::min(is_usual, like == Likeness::Yes ? Likeness::No : Likeness::Maybe);
    }
    if (fails(usual) && is_usual != Likeness::No) report(usual, is_usual);
  }

 private:
  eval::Value argument(std::string_view parameter) const {
    return argument_of(call_, function_, parameter);
  }

  Likeness compare_operand(const Term& term, const Trial& trial, const Operand& operand) const {
    using enum Operand::Kind;
    Likeness like = Likeness::No;
    if (term.kind() == "input") {
      like = likeness(operand.is_placeholder);
    } else if (term.kind() == "fed") {
      like = operand.kind == MaybeFed ? Likeness::Maybe
                                      : likeness(operand.kind == Fed && !operand.is_placeholder);
    } else if (operand.kind == Computed || operand.kind == MaybeFed ||
               (operand.kind == Range && import_.release < first_late_tvm)) {
      // A function of several nodes may work out some constants by itself.
      like = parts_between(trial.operators, ' ').size() <= 2 ? Likeness::Yes : Likeness::Maybe;
    }
    if (term.kind() == term.value) return like;
    if (operand.rank == Operand::Rank::Unknown) return std::min(like, Likeness::Maybe);
    return std::min(
        like, likeness(term.value.ends_with("-scalar") == (operand.rank == Operand::Rank::Scalar)));
  }

  Likeness compare_training() const {
    if (eval::Value rate = argument("rate"); rate && eval::number_of(rate) == 0)
      return Likeness::No;
    if (eval::Value flag = argument("training"))
      return eval::int_of(flag) ? likeness(eval::int_of(flag) != 0) : Likeness::Maybe;
    return likeness(import_.graph.in_training.contains(&call_));
  }

  Likeness compare(const Term& term, const Trial& trial) const {
    if (term.parameter == "training") return compare_training();
    if (term.parameter == "batch") {
      if ((term.value == "given") != import_.has_shapes) return Likeness::No;
      return data_.open == Operand::Open::Batch || data_.open == Operand::Open::None
                 ? likeness(data_.open == Operand::Open::Batch)
                 : Likeness::Maybe;
    }
    eval::Value value = argument(term.parameter);
    if (term.value == "none") {
      // The trial's tensor has several axes.
      if (value || data_.kind == Operand::Kind::Python || data_.rank < Operand::Rank::Higher)
        return Likeness::No;
      return data_.rank == Operand::Rank::Higher ? Likeness::Yes : Likeness::Maybe;
    }
    // The first API may give a dropout's rate the other way round.
    const bool lacks_rate = term.parameter == "rate" && term.value == "0" && value == nullptr;
    if (eval::Value kept = lacks_rate ? argument("keep_prob") : nullptr) {
      if (import_.operands.of(kept).is_node()) return Likeness::No;
      return eval::number_of(kept) ? likeness(eval::number_of(kept) == 1) : Likeness::Maybe;
    }
    if (value == nullptr) return Likeness::No;
    const Operand operand = import_.operands.of(value);
    if (term.is_operand()) return compare_operand(term, trial, operand);
    if (term.value == "several") {
      const std::vector<eval::Value>* const listed = eval::sequence_of(value);
      return likeness(listed ? listed->size() > 1
                             : term.parameter == "groups" && eval::int_of(value) > 1);
    }
    if (operand.is_node()) return Likeness::No;
    // The first API numbers its ways to resize.
    const std::string word =
        term.parameter == "method" && eval::int_of(value) ? "" : word_for(value);
    return word.empty() ? Likeness::Maybe : likeness(word == term.value);
  }

  void report(const Trial& trial, Likeness like) {
    const bool is_usual = &trial == &function_.trials.front();
    const Term term(trial.label.substr(trial.label.rfind(' ') + 1));
    std::string condition;
    if (like == Likeness::Maybe) {
      condition = is_usual ? "unless its arguments rule these nodes out"
                           : fmt::format("if the call is like one with `{}`", trial.label);
    }
    // What the trial's own conditionals and loops become hangs on the graph and on constants.
    if (is_among("If", trial.operators) ||
        trial.operators.find("StatelessIf") != std::string_view::npos ||
        trial.operators.find("TensorList") != std::string_view::npos) {
      if (import_.graph.has_plain_control_flow)
        return import_.doubt(call_, "its conditionals and loops were not tried in this form");
      if (data_.kind != Operand::Kind::Fed && !is_layer(function_) && condition.empty())
        condition = "unless TensorFlow works it out while it builds the graph";
    }
    const std::string op(trial.refused);
    const std::string message(trial.message);
    if (const std::string missing = missing_operators(trial); !missing.empty()) {
      const bool is_own = !is_usual && missing != missing_operators(function_.trials.front());
      import_.refuse(call_,
                     MissingConverter{missing, is_own ? std::string(trial.label) : "",
                                      &defining_call(call_) == &call_ ? Span() : call_.origin,
                                      has_trial(function_, "unroll=true")},
                     condition);
    } else if (!is_usual && term.is_operand()) {
      const Span input = import_.operands.of(argument(term.parameter)).placeholder;
      import_.refuse(call_, ComputedOperand{op, std::string(term.parameter), input, message},
                     condition);
    } else {
      using enum RefusedArgument::Kind;
      RefusedArgument facts{Other, op, message};
      if (term.parameter.starts_with("ax")) facts.kind = SeveralAxes;
      if (term.parameter == "sorted") facts.kind = Unsorted;
      facts.attribute = trial.attribute;
      if (term.parameter == "batch") facts = {OpenSize, op, message, data_.placeholder};
      if (facts.kind == Other && condition.empty()) condition = condition_of_raising(trial);
      import_.refuse(call_, std::move(facts), condition);
    }
  }

  /// An attribute is refused on any node that has it. Another failure may be the sample's alone.
  std::string condition_of_raising(const Trial& trial) const {
    if (trial.attribute.empty() && &trial == &function_.trials.front())
      return "if it is like the call that was tried";
    if (import_.has_older_tensorflow)
      return fmt::format("if TensorFlow writes the node as {} does", probed_tensorflow.str());
    return is_layer(function_) && !import_.graph.is_function
               ? "if its nodes are those of a tf.function"
               : "";
  }

  Import& import_;
  const eval::GraphValue& call_;
  const GraphFunction& function_;
  /// The first of its operands that the graph computes.
  Operand data_;
};

}  // namespace

void check_trials(Import& import, const eval::GraphValue& call, const GraphFunction& function) {
  Comparison(import, call, function).check();
}

}  // namespace scriptlint::targets
