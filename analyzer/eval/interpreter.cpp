#include "analyzer/eval/interpreter.h"

#include <fmt/core.h>

#include <utility>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/cutoffs.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/eval/values/text.h"

namespace scriptlint::eval {
namespace {

constexpr size_t block_size = size_t{32} << 10;

template <class T, class Scalar>
T* make_scalar(Interpreter& in, std::optional<Scalar> value) {
  T* const made = in.make<T>();
  if (!value) made->fingerprint = fingerprint_of(in.here);
  made->value = value;
  return made;
}

}  // namespace

template <class T>
T* Interpreter::make_sequence(std::vector<Value>&& items) {
  spend(items.size() * sizeof(void*) / bytes_per_step);
  T* const made = make<T>();
  made->items = std::move(items);
  return made;
}

const Argument* Arguments::find(size_t index, std::string_view name) const {
  if (index < positional.size()) return &positional[index];
  for (const Argument& argument : keywords) {
    if (is_same_text(argument.name, name)) return &argument;
  }
  return nullptr;
}

Value Arguments::get(size_t index, std::string_view name) const {
  const Argument* const argument = find(index, name);
  return argument ? argument->value : nullptr;
}

Value Arguments::keyword(std::string_view name) const { return get(SIZE_MAX, name); }

Value Arguments::named_at(size_t index) const {
  // A handler's first parameters are often given by name, and then nearly always in order.
  if (index - positional.size() < keywords.size()) return keywords[index - positional.size()].value;
  throw CannotEvaluate{{"a call with these arguments is not modelled", call}};
}

Arguments Arguments::with_first(Value first) const {
  Arguments result{{}, keywords, call, open_spread};
  result.positional.push_back({first, first->origin, {}});
  result.positional.append(positional);
  return result;
}

Arguments Arguments::without_first() const {
  Arguments result{{}, keywords, call, open_spread};
  if (!positional.empty()) result.positional.append(std::span(positional).subspan(1));
  return result;
}

Interpreter::Interpreter(const Project& project, const torch::Release& release,
                         torch::Version version)
    : project_(project),
      release_(release),
      version_(version),
      budget_{.step_limit = limits::steps_per_run},
      frames_(std::make_unique<Frames>()),
      modules_(std::make_unique<ModuleTable>()),
      libraries_(std::make_unique<LibraryState>()),
      path_(std::make_unique<Path>()) {}

Interpreter::~Interpreter() {
  for (Object* object : to_destroy_) object->~Object();
}

void Interpreter::add_block() {
  unused_ = {blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(block_size)).get(),
             block_size};
}

std::string_view Interpreter::intern(std::string_view name) {
  if (const auto* known = names_.find(name)) return **known;
  auto copy = std::make_unique<std::string>(name);
  std::unique_ptr<std::string>& kept = names_.add(*copy);
  kept = std::move(copy);
  return *kept;
}

void Interpreter::spend(uint64_t steps) {
  if (steps <= limits::steps_per_statement) budget_.steps += steps;
  if (steps > limits::steps_per_statement || budget_.steps > budget_.step_limit) {
    throw CannotEvaluate{{"evaluation ran out of its budget of steps and memory", here,
                          Doubt::Kind::ExhaustedBudget}};
  }
}

None* Interpreter::none() { return make<None>(); }
Bool* Interpreter::boolean(std::optional<bool> value) { return make_scalar<Bool>(*this, value); }
Int* Interpreter::integer(std::optional<int64_t> value) { return make_scalar<Int>(*this, value); }
Float* Interpreter::real(std::optional<double> value) { return make_scalar<Float>(*this, value); }

Str* Interpreter::string(std::optional<std::string> value) {
  if (value) spend(value->size() / bytes_per_step);
  Str* const made = make<Str>();
  if (!value) made->fingerprint = fingerprint_of(here);
  made->value = std::move(value);
  return made;
}

Str* Interpreter::string_of(std::string_view text) {
  spend(text.size() / bytes_per_step);
  Str* const made = make<Str>();
  made->value.emplace(text);
  return made;
}

Tuple* Interpreter::tuple(std::vector<Value> items) {
  return make_sequence<Tuple>(std::move(items));
}

List* Interpreter::list(std::vector<Value> items) { return make_sequence<List>(std::move(items)); }

Tensor* Interpreter::tensor(TensorFacts contents) {
  if (contents.numbers) spend(contents.numbers->size() * sizeof(double) / bytes_per_step);
  auto* const made = make<Tensor>();
  made->contents = std::move(contents);
  return made;
}

Tensor* Interpreter::parameter(TensorFacts contents) {
  Tensor* const made = tensor(std::move(contents));
  made->is_parameter = true;
  return made;
}

Opaque* Interpreter::opaque(std::string type_name) {
  auto* const made = make<Opaque>();
  made->type_name = std::move(type_name);
  return made;
}

Unknown* Interpreter::unknown(std::string reason) {
  auto* const made = make<Unknown>();
  made->fingerprint = fingerprint_of(here);
  made->doubt = {std::move(reason), here};
  return made;
}

Unknown* Interpreter::unknown_because(Doubt doubt) {
  Unknown* const made = unknown({});
  made->doubt = std::move(doubt);
  return made;
}

Unknown* Interpreter::unknown_from(const Object& cause) {
  auto* const made = make<Unknown>();
  made->fingerprint = mix(cause.fingerprint, fingerprint_of(here));
  made->assumption = cause.assumption;
  note_use(*this, cause);
  if (const Unknown* unknown = unknown_behind(cause)) {
    made->doubt = unknown->doubt;
    made->is_raised = unknown->is_raised;
  } else if (cause.assumption) {
    made->doubt = {fmt::format("no call gives `{}` a value", cause.assumption->parameter),
                   cause.assumption->span};
  } else {
    const Span place = cause.origin ? cause.origin : here;
    made->doubt = {fmt::format("the value of {} is not known", quoted(place.text())), place};
  }
  return made;
}

void raise(Interpreter& in, std::string type, std::string message) {
  in.spend(50);  // Unwinding is slow, and a loop may do it in every round.
  throw Raised{std::move(type), std::move(message), in.here};
}

void give_up(Interpreter& in, std::string reason) {
  in.spend(50);
  throw CannotEvaluate{{std::move(reason), in.here}};
}

void Nesting::run_out(Interpreter& in) {
  in.spend(0);  // Throws if it is the steps that ran out.
  throw CannotEvaluate{
      {"calls or data are nested too deeply to evaluate", in.here, Doubt::Kind::ExhaustedBudget}};
}

Unknown* note_failure(Interpreter& in, const Raised& raised) {
  in.here = raised.span;
  Unknown* const result = in.unknown(fmt::format(
      "evaluation raises {}{}{}", raised.type, raised.message.empty() ? "" : ": ", raised.message));
  result->doubt.kind = Doubt::Kind::SkippedStatement;
  result->is_raised = true;
  return in.path().last_failure = result;
}

Unknown* note_failure(Interpreter& in, const CannotEvaluate& failure) {
  in.here = failure.doubt.span;
  Unknown* const result = in.unknown_because(failure.doubt);
  result->is_raised = failure.is_dead_end;
  return in.path().last_failure = result;
}

}  // namespace scriptlint::eval
