#include "analyzer/eval/library/torch/layers.h"

#include <algorithm>
#include <span>
#include <string>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/torch/argument_kinds.h"

namespace scriptlint::eval {
namespace {

using torch::ArgumentKind;
using torch::AttributeRule;
using torch::LayerParameter;
using torch::Recipe;

/// A parameter of the constructor, and what it was given.
struct Binding {
  const LayerParameter* parameter = nullptr;
  Value value = nullptr;
  Span span;
  /// One of the kinds that were tried on this parameter, or `Other`.
  ArgumentKind kind;
};

struct Construction {
  Interpreter& in;
  Instance& instance;
  const torch::Layer& layer;
  SmallVector<Binding, 16> bindings;

  const Binding* find(std::string_view name) const {
    for (const Binding& binding : bindings) {
      if (is_same_text(binding.parameter->name, name)) return &binding;
    }
    return nullptr;
  }
  std::string class_name() const { return layer.name.substr(layer.name.rfind('.') + 1); }
};

// Making values.

Value make(Construction& c, const Recipe& recipe);

std::vector<Value> make_all(Construction& c, const std::vector<Recipe>& recipes) {
  std::vector<Value> values;
  values.reserve(recipes.size());
  for (const Recipe& recipe : recipes) values.push_back(make(c, recipe));
  return values;
}

Value unmodelled(Construction& c) {
  return c.in.unknown("this attribute of `" + c.class_name() + "` is not modelled");
}

std::optional<int64_t> integer_in(const Recipe& recipe) {
  if (!recipe.text) return std::nullopt;
  return static_cast<int64_t>(recipe.number);
}

TensorFacts contents_of(Construction& c, const Recipe& tensor) {
  TensorFacts contents;
  if (tensor.items.empty()) return contents;
  contents.shape = make_all(c, tensor.items);
  for (Value& size : *contents.shape) {
    const Int* number = size->as<Int>();
    if (number != nullptr && !number->is_numpy) continue;
    const Assumption* assumption = size->assumption;
    size = c.in.integer(number != nullptr ? number->value : std::nullopt);
    size->assumption = assumption;
  }
  return contents;
}

Value repeat(Interpreter& in, Value value, size_t count) {
  if (value->is<Tuple>() || (value->is<Unknown>() && value->assumption == nullptr)) return value;
  if (const List* list = value->as<List>()) {
    Tuple* tuple = in.tuple(list->items);
    tuple->is_complete = list->is_complete;
    return tuple;
  }
  return in.tuple(std::vector<Value>(count, value));
}

/// An instance with no attributes of its own yet.
Value blank_layer(Construction& c, std::string_view name) {
  Value found = library_value(c.in, name);
  if (found == nullptr || !found->is<Class>()) return unmodelled(c);
  auto* child = c.in.make<Instance>();
  child->cls = found->as<Class>();
  if (const Member* training = c.instance.attributes.find("training")) {
    child->attributes.set(*training);
  }
  return child;
}

/// The value of an int argument that counts something, if it is known.
std::optional<int64_t> count_in(const Construction& c, std::string_view parameter) {
  const Binding* binding = c.find(parameter);
  const Int* count = binding != nullptr ? binding->value->as<Int>() : nullptr;
  return count != nullptr ? count->value : std::nullopt;
}

/// The copies all have one type, so they share one object.
Value copies(Construction& c, const Recipe& recipe) {
  Value list = blank_layer(c, "torch.nn.ModuleList");
  if (!list->is<Instance>()) return list;
  const std::optional<int64_t> count = count_in(c, recipe.text.value_or(""));
  list->as<Instance>()->has_assumed_length = !count;
  Value original = make(c, recipe.items.front());
  for (int64_t index = 0; index < count.value_or(1); ++index) {
    c.in.spend(index);
    register_member(c.in, *list->as<Instance>(), std::to_string(index), original,
                    Member::Role::Submodule);
  }
  return list;
}

Value make(Construction& c, const Recipe& recipe) {
  using Form = Recipe::Form;
  Interpreter& in = c.in;
  switch (recipe.form) {
    case Form::Absent:
    case Form::Unknown:
      break;
    case Form::None:
      return in.none();
    case Form::Bool:
      return in.boolean(recipe.text ? std::optional(recipe.number == 1) : std::nullopt);
    case Form::Int:
    case Form::NumpyInt: {
      Int* number = in.integer(integer_in(recipe));
      number->is_numpy = recipe.form == Form::NumpyInt;
      return number;
    }
    case Form::Float:
      return in.real(recipe.text ? std::optional(recipe.number) : std::nullopt);
    case Form::Str:
      return in.string(recipe.text);
    case Form::Tuple:
      return in.tuple(make_all(c, recipe.items));
    case Form::List:
      return in.list(make_all(c, recipe.items));
    case Form::Tensor:
      return in.tensor(contents_of(c, recipe));
    case Form::Symbol:
      if (Value found = recipe.text ? library_value(in, *recipe.text) : nullptr) return found;
      break;
    case Form::Argument:
      if (const Binding* binding = recipe.text ? c.find(*recipe.text) : nullptr)
        return binding->value;
      break;
    case Form::Repeat:
      return repeat(in, make(c, recipe.items.front()), integer_in(recipe).value_or(1));
    case Form::Layer:
      return blank_layer(c, recipe.text.value_or(""));
    case Form::Copies:
      return copies(c, recipe);
  }
  return unmodelled(c);
}

// Binding and judging the arguments.

void reject_surplus(Construction& c, const Arguments& arguments) {
  const auto& parameters = c.layer.parameters;
  const auto positional = std::count_if(parameters.begin(), parameters.end(),
                                        [](const LayerParameter& p) { return !p.keyword_only; });
  if (arguments.size() > static_cast<size_t>(positional) && !arguments.open_spread) {
    raise(c.in, "TypeError", c.class_name() + "() was given too many positional arguments");
  }
  for (const Argument& keyword : arguments.keywords) {
    if (c.find(keyword.name) == nullptr) {
      raise(c.in, "TypeError",
            c.class_name() + "() has no parameter `" + std::string(keyword.name) + "`");
    }
  }
}

/// Lets the evaluator give a type to an argument that no call supplies.
void expect_typical(Interpreter& in, const Binding& binding) {
  if (!binding.value->assumption || binding.parameter->accepted.empty()) return;
  const std::string_view type = type_name(binding.parameter->accepted.front());
  if (type == "int") expect_kind(in, binding.value, Kind::Int);
  if (type == "float") expect_kind(in, binding.value, Kind::Float);
  if (type == "bool") expect_kind(in, binding.value, Kind::Bool);
}

void bind_arguments(Construction& c, const Arguments& arguments) {
  for (const LayerParameter& parameter : c.layer.parameters) {
    Binding binding{.parameter = &parameter, .span = arguments.call};
    const size_t index = parameter.keyword_only ? arguments.size() : c.bindings.size();
    if (const Argument* given = arguments.find(index, parameter.name)) {
      binding.value = given->value;
      binding.span = given->span;
      expect_typical(c.in, binding);
    } else if (arguments.open_spread != nullptr) {
      binding.value = c.in.unknown_from(*arguments.open_spread);
    } else if (parameter.default_value.form != Recipe::Form::Absent) {
      binding.value = make(c, parameter.default_value);
    } else {
      raise(c.in, "TypeError",
            c.class_name() + "() needs an argument for `" + parameter.name + "`");
    }
    binding.kind = tried_kind(parameter, *binding.value);
    c.bindings.push_back(binding);
  }
  if (!c.layer.is_variadic) reject_surplus(c, arguments);
}

Doubt doubt_about(const Construction& c, const Binding& binding) {
  const std::vector<Value>* items = items_of(*binding.value);
  for (const Object* part : items != nullptr ? *items : std::vector<Value>{binding.value}) {
    if (const auto* unknown = part->as<Unknown>()) return unknown->doubt;
  }
  return {"it is not known whether `" + c.class_name() + "` compiles with this `" +
              binding.parameter->name + "`",
          binding.span};
}

void judge_arguments(Construction& c) {
  for (const Binding& binding : c.bindings) {
    if (is_among(binding.parameter->breaking, binding.kind)) {
      c.instance.bad_arguments.push_back({binding.parameter->name, binding.value, binding.span,
                                          expected_type(*binding.parameter, *binding.value)});
    } else if (!binding.kind && !c.instance.doubt &&
               may_break(*binding.parameter, *binding.value)) {
      c.instance.doubt = doubt_about(c, binding);
    }
  }
}

// Setting the attributes.

/// The instance that a dotted name's last part belongs to, which is then all that `name` keeps.
Instance* owner_of(Instance& root, std::string_view& name) {
  Instance* owner = &root;
  for (size_t dot = 0; (dot = name.find('.')) != std::string_view::npos;) {
    const Member* child = owner->attributes.find(name.substr(0, dot));
    if (child == nullptr || !child->value->is<Instance>()) return nullptr;
    owner = child->value->as<Instance>();
    name.remove_prefix(dot + 1);
  }
  return owner;
}

/// `name` must outlive the interpreter.
void set_one(Construction& c, std::string_view name, AttributeRule::Role role, Value value) {
  Instance* owner = owner_of(c.instance, name);
  if (owner == nullptr) return;
  // The data shows only the first child of a container.
  if (name == "0") owner->has_assumed_length = true;
  owner->built_attributes.emplace_back(name, argument_type_of(*value));
  switch (role) {
    case AttributeRule::Role::Plain:
      return set_attribute(c.in, owner, name, value);
    case AttributeRule::Role::Parameter:
      return register_member(c.in, *owner, name, value, Member::Role::Parameter);
    case AttributeRule::Role::Buffer:
      return register_member(c.in, *owner, name, value, Member::Role::Buffer);
    case AttributeRule::Role::Submodule:
      return register_member(c.in, *owner, name, value, Member::Role::Submodule);
  }
}

/// `name` with each number that its `{parameter}` stands for.
std::vector<std::string_view> expand(const Construction& c, const std::string& name) {
  const size_t open = name.find('{');
  const size_t close = name.find('}');
  const int64_t count = count_in(c, name.substr(open + 1, close - open - 1)).value_or(1);
  std::vector<std::string_view> names;
  for (int64_t index = 0; index < count; ++index) {
    c.in.spend(index);
    names.push_back(
        c.in.intern(name.substr(0, open) + std::to_string(index) + name.substr(close + 1)));
  }
  return names;
}

/// Applies the rules of one attribute.
void set_by_rules(Construction& c, std::span<const AttributeRule> rules) {
  const AttributeRule* chosen = nullptr;
  const Binding* undecided = nullptr;
  for (const AttributeRule& rule : rules) {
    bool applies = true;
    for (const auto& [parameter, kind] : rule.conditions) {
      const Binding* binding = c.find(parameter);
      if (!binding->kind) undecided = binding;
      applies = applies && binding->kind == kind;
    }
    if (applies) chosen = &rule;
  }

  const auto set = [&](std::string_view name) {
    if (undecided != nullptr) {
      Unknown* unknown = c.in.unknown("");
      unknown->doubt = doubt_about(c, *undecided);
      set_one(c, name, AttributeRule::Role::Plain, unknown);
    } else if (chosen != nullptr && chosen->value.form != Recipe::Form::Absent) {
      const bool is_new_parameter = chosen->role == AttributeRule::Role::Parameter &&
                                    chosen->value.form == Recipe::Form::Tensor;
      set_one(c, name, chosen->role,
              is_new_parameter ? c.in.parameter(contents_of(c, chosen->value))
                               : make(c, chosen->value));
    }
  };
  const std::string& name = rules.front().name;
  if (name.find('{') == std::string::npos) return set(name);
  std::ranges::for_each(expand(c, name), set);
}

}  // namespace

Value layer_default(Interpreter& in, const torch::Layer& layer, const LayerParameter& parameter) {
  if (parameter.default_value.form == Recipe::Form::Absent) return nullptr;
  Construction c{in, *in.make<Instance>(), layer, {}};
  return make(c, parameter.default_value);
}

void initialize_layer(Interpreter& in, Instance& instance, const torch::Layer& layer,
                      const Arguments& arguments) {
  Construction c{in, instance, layer, {}};
  if (!layer.is_probed) {
    if (!instance.doubt) instance.doubt = Doubt{"`" + layer.name + "` is not modelled", in.here};
    return;
  }
  instance.attributes.all.reserve(layer.rules.size() + 1);
  instance.built_attributes.reserve(layer.rules.size());
  bind_arguments(c, arguments);
  judge_arguments(c);
  for (auto first = layer.rules.begin(); first != layer.rules.end();) {
    const auto last = std::find_if(first, layer.rules.end(), [&](const AttributeRule& rule) {
      return !is_same_text(rule.name, first->name);
    });
    set_by_rules(c, {first, last});
    first = last;
  }
}

}  // namespace scriptlint::eval
