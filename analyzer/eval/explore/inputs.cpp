#include "analyzer/eval/explore/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

const Assumption* make_assumption(Interpreter& in, std::string name, Span span) {
  // On the heap, it lives as long as the values that point to it.
  struct Held : Opaque {
    Assumption assumption;
  };
  auto* const held = in.make<Held>();
  held->assumption = {std::move(name), span};
  return &held->assumption;
}

/// A copy of a constant that hangs on an input. Any other value stays as it is.
Value marked(Interpreter& in, Value value, uint16_t input) {
  Value copy = nullptr;
  if (const auto* none = value->as<None>()) copy = shallow_copy(in, *none);
  if (const auto* flag = value->as<Bool>()) copy = shallow_copy(in, *flag);
  if (const auto* integer = value->as<Int>()) copy = shallow_copy(in, *integer);
  if (const auto* real = value->as<Float>()) copy = shallow_copy(in, *real);
  if (const auto* text = value->as<Str>()) copy = shallow_copy(in, *text);
  if (copy == nullptr || is_open(*value)) return value;
  copy->input = input;
  return copy;
}

/// Options that a library declares for the program all have one place.
uint64_t fingerprint_of_argument(std::string_view name, Span span) {
  return mix(fingerprint_of(span), fingerprint_of(name));
}

/// Whether it is the argument itself, rather than something computed from it.
bool is_bare_argument(Value value) {
  return value->is<Unknown>() && value->assumption &&
         value->fingerprint ==
             fingerprint_of_argument(value->assumption->parameter, value->assumption->span);
}

Kind kind_named_by(Value annotation) {
  if (is_external(annotation, "builtins.int")) return Kind::Int;
  if (is_external(annotation, "builtins.float")) return Kind::Float;
  if (is_external(annotation, "builtins.bool")) return Kind::Bool;
  if (is_external(annotation, "builtins.str")) return Kind::Str;
  if (is_external(annotation, "torch.Tensor")) return Kind::Tensor;
  return Kind::Unknown;
}

Value resolved(Interpreter& in, Scope& scope, const ast::Expr& annotation) {
  Value value = evaluate_in(in, scope, annotation);
  const std::string* const text = text_of(value);
  return text ? contained(in, [&] { return evaluate_text(in, scope, *text); }) : value;
}

/// A config class whose fields all have defaults is taken as its defaults make it.
Value default_config(Interpreter& in, const std::string& name, Value annotation) {
  auto* const cls = annotation->as<Class>();
  if (cls == nullptr || !cls->is_dataclass || in.path().assumes_no_types) return nullptr;
  if (!std::ranges::all_of(cls->fields.all, &Member::value)) return nullptr;
  Value config = contained(in, [&] { return call(in, cls, Arguments{.call = in.here}); });
  if (config->is<Unknown>()) return nullptr;
  in.path().has_assumed_types = true;
  note_assumption(in, fmt::format("`{}` is `{}()`", name, cls->name));
  return config;
}

Value assume_annotated(Interpreter& in, const std::string& name, Span span, Value annotation) {
  const auto* const generic = annotation->as<Generic>();
  if (generic == nullptr) {
    Value config = default_config(in, name, annotation);
    return config ? config : assumed_argument(in, name, span, kind_named_by(annotation));
  }
  std::vector<Value> parts = generic->arguments;
  if (generic->base == "typing.Optional" || generic->base == "typing.Union" ||
      generic->base == "types.UnionType") {
    if (std::erase_if(parts, is_absent) > 0 || generic->base == "typing.Optional") {
      in.path().expectations.optional.insert(fingerprint_of_argument(name, span));
    }
    return assumed_argument(in, name, span,
                            parts.size() == 1 ? kind_named_by(parts[0]) : Kind::Unknown);
  }
  const bool is_list = generic->base == "typing.List" || generic->base == "builtins.list";
  if (!is_list || parts.size() != 1 || kind_named_by(parts[0]) == Kind::Unknown ||
      in.path().assumes_no_types) {
    return assumed_argument(in, name, span);
  }
  Value item = assumed_argument(in, name + "[i]", span, kind_named_by(parts[0]));
  List* const list = in.list({item});
  lose_length(in, list, *item);
  return list;
}

/// The attributes that a class's methods assign to their `self`, but for those that build or run a
/// module.
std::vector<std::string_view> attributes_set_later(const Class& cls) {
  std::vector<std::string_view> names;
  for (const Class* base : cls.mro) {
    for (const Member& member : base->members.all) {
      const auto* const method = member.value->as<Function>();
      const ast::FunctionDef* const definition = method ? unwrapped(*method).definition : nullptr;
      if (definition && member.name != "__init__" && member.name != "forward")
        std::ranges::copy(attributes_assigned_by(*definition), std::back_inserter(names));
    }
  }
  return names;
}

/// Those that real arguments, or a call of another method, may well have filled in.
std::vector<std::string_view> unsettled_attributes(const Instance& instance) {
  std::vector<std::string_view> names = attributes_set_later(*instance.cls);
  std::erase_if(names, [&](std::string_view name) {
    const Member* const member = instance.attributes.find(name);
    return member ? !member->value->is<None>() : instance.cls->find(name) != nullptr;
  });
  for (const Member& member : instance.attributes.all) {
    // A default is older than the instance.
    if (member.value->is<None>() && member.value->serial < instance.serial)
      names.emplace_back(member.name);
  }
  return names;
}

/// Whether `forward` does nothing but raise, as one does that subclasses must replace.
bool leaves_forward_open(Class& cls) {
  const Member* const member = cls.find("forward");
  const auto* const method = member ? member->value->as<Function>() : nullptr;
  const ast::FunctionDef* const definition = method ? unwrapped(*method).definition : nullptr;
  return definition && std::ranges::all_of(definition->body, [](const ast::Stmt* statement) {
           return statement->is<ast::Raise>() || statement->is<ast::Pass>() ||
                  is_docstring(*statement);
         });
}

/// A function that takes one of the project's own modules gets one that is built on assumptions.
Value assumed_module(Interpreter& in, const Function& function, const std::string& name,
                     Value annotation) {
  auto* const cls = annotation->as<Class>();
  if (function.name == "__init__" || !cls || !cls->definition || !cls->is_module) return nullptr;
  note_assumption(in, fmt::format("`{}` is a `{}`", name, cls->name));
  return contained(in, [&] { return assumed_instance(in, *cls, false); });
}

/// Typer takes a parameter's default from the option that stands in its place. Null if the
/// parameter needs an argument.
Value default_behind(Interpreter& in, Value declared) {
  const auto* const option = declared ? declared->as<Instance>() : nullptr;
  if (option == nullptr || !option->cls->derives_from("typer.ParameterInfo")) return declared;
  Value value = get_attribute(in, declared, "default");
  return is_external(value, "builtins.Ellipsis") ? nullptr : value;
}

/// For a parameter of the function that stands in for the program.
Value assumed_default(Interpreter& in, const Function& function, const std::string& name,
                      Value default_value) {
  Path& path = in.path();
  if (path.has_unseen_callers) {
    if (path.assumes_no_types) return assumed_argument(in, name, in.here);
    path.has_assumed_defaults = true;
    path.assumed_condition = fmt::format("if `{}` is called with its defaults", function.name);
  }
  return as_input(in, name, default_value, Kind::Unknown);
}

Arguments assume_parameters(Interpreter& in, const Function& outermost, size_t skipped,
                            std::span<const Argument> given) {
  const Function* function = &unwrapped(outermost);
  Arguments arguments{.call = in.here};
  arguments.keywords.append(given);
  // Only the function that stands in for the program has inputs.
  const bool has_inputs = !in.path().goals.empty() && in.frames().call_stack.empty();
  const auto parameters = parameters_of(*function);
  for (size_t index = skipped; index < parameters.size(); ++index) {
    const ast::Parameter& parameter = parameters[index];
    using enum ast::Parameter::Kind;
    if (parameter.kind == VarArgs || parameter.kind == VarKeywords ||
        arguments.keyword(parameter.name.text) ||
        (parameter.default_value && (!has_inputs || parameter.kind == PositionalOnly)))
      continue;
    const Override place(in.here, parameter.name.span);
    const std::string name(parameter.name.text);

    if (Value otherwise = default_behind(in, function->defaults[index])) {
      arguments.keywords.push_back({assumed_default(in, *function, name, otherwise),
                                    otherwise->origin, parameter.name.text});
      continue;
    }
    Value annotation =
        parameter.annotation ? resolved(in, *function->scope, *parameter.annotation) : in.none();
    Value value = assumed_module(in, *function, name, annotation);
    if (value == nullptr) value = assume_annotated(in, name, parameter.name.span, annotation);
    if (parameter.kind == KeywordOnly || !arguments.keywords.empty()) {
      arguments.keywords.push_back({value, parameter.name.span, parameter.name.text});
    } else {
      arguments.positional.push_back({value, parameter.name.span, {}});
    }
  }
  return arguments;
}

}  // namespace

Value assumed_argument(Interpreter& in, std::string name, Span span, Kind kind) {
  Path& path = in.path();
  const Override place(in.here, span);
  const uint64_t fingerprint = fingerprint_of_argument(name, span);
  Unknown* const argument = in.unknown(fmt::format("no call gives `{}` a value", name));
  argument->fingerprint = fingerprint;
  argument->assumption = make_assumption(in, name, span);

  if (path.expectations.optional.contains(fingerprint) &&
      !choose(in, *derived(in, Kind::Bool, "is given", {argument}),
              fmt::format("`{}` is not None", name), fmt::format("`{}` is None", name))) {
    return in.none();
  }
  if (const auto expected = path.expectations.kinds.find(fingerprint);
      kind == Kind::Unknown && expected != path.expectations.kinds.end()) {
    kind = expected->second;
  }
  if (kind == Kind::Unknown || path.assumes_no_types) {
    note_assumption(in, fmt::format("`{}` has the type that its use calls for", name));
    return argument;
  }
  Value typed = derived(in, kind, "", {argument});
  typed->fingerprint = fingerprint;
  typed->assumption = argument->assumption;
  path.has_assumed_types = true;
  note_assumption(in, fmt::format("`{}` is {} {}", name, kind == Kind::Int ? "an" : "a",
                                  python_type_name(*typed)));
  return typed;
}

Value as_input(Interpreter& in, const std::string& name, Value default_value, Kind kind) {
  if (is_open(*default_value)) return default_value;
  // Two names with one number would only be opened together.
  const auto input = static_cast<uint16_t>(fingerprint_of(name) % UINT16_MAX + 1);
  if (in.is_importing) in.modules().inputs_read.insert(input);
  if (!in.path().open_inputs.contains(input)) return marked(in, default_value, input);
  if (in.is_importing) in.modules().serves_one_run = true;
  note_assumption(in, fmt::format("`{}` has a value that leads to this call", name),
                  Doubt::Kind::ChosenInput);
  Unknown* const unknown = in.unknown(fmt::format("no call gives `{}` a value", name));
  unknown->fingerprint = fingerprint_of(name);
  unknown->assumption = make_assumption(in, name, in.here);
  if (!default_value->is<None>()) return derived(in, default_value->kind, "", {unknown});
  const bool is_given =
      choose(in, *derived(in, Kind::Bool, "is given", {unknown}),
             fmt::format("`{}` is given", name), fmt::format("`{}` is not given", name));
  return is_given ? derived(in, kind, "", {unknown}) : default_value;
}

Value with_input_of(Interpreter& in, Value result, const Object& operand) {
  return operand.input != 0 && result->input == 0 ? marked(in, result, operand.input) : result;
}

void note_decision(Interpreter& in, const Object& value) {
  // An import may as well have run for an earlier path, and its tests seldom bear on this one.
  if (in.is_importing) return;
  Path& path = in.path();
  if (value.input != 0) {
    path.last_input = value.input;
    path.is_last_input_imported = in.modules().inputs_read.contains(value.input);
  } else if (path.is_last_input_imported) {
    path.last_input = 0;
  }
}

Value call_with_assumptions(Interpreter& in, Value callee, std::span<const Argument> given) {
  Value function = callee;
  size_t skipped = 0;
  if (const auto* method = callee->as<BoundMethod>()) {
    function = method->function;
    skipped = 1;
  } else if (callee->is<Class>()) {
    function = get_attribute(in, callee, "__init__");
    skipped = 1;
  }
  const auto* const definition = function->as<Function>();
  Arguments arguments =
      definition ? assume_parameters(in, *definition, skipped, given) : Arguments{.call = in.here};
  const auto is_variadic = [](const ast::Parameter& parameter) {
    return parameter.kind == ast::Parameter::Kind::VarArgs ||
           parameter.kind == ast::Parameter::Kind::VarKeywords;
  };
  try {
    return call(in, callee, arguments);
  } catch (const Raised& raised) {
    if (raised.type == "SystemExit" ||
        (definition && std::ranges::none_of(parameters_of(*definition), is_variadic)))
      throw;
  }
  // It requires more than its signature shows, as when it hands `**kwargs` on to a layer.
  arguments.open_spread = assumed_argument(in, "*args", in.here);
  return call(in, callee, arguments);
}

Value assumed_instance(Interpreter& in, Class& cls, bool has_subclass) {
  Value made = call_with_assumptions(in, &cls);
  auto* const instance = made->as<Instance>();
  if (instance == nullptr) return made;
  if (has_subclass || leaves_forward_open(cls)) {
    in.path().assumed_condition = fmt::format("if the object is a `{}`, not a subclass", cls.name);
    return in.path().assumes_no_types ? in.unknown("no call tells the object's class") : made;
  }
  const std::vector<std::string_view> unsettled = unsettled_attributes(*instance);
  if (!unsettled.empty()) {
    in.path().assumed_condition = fmt::format(
        "if `{}` is built with the assumed arguments, and no other method runs first", cls.name);
  }
  if (!in.path().assumes_no_types) return made;
  for (const std::string& name : std::vector<std::string>(unsettled.begin(), unsettled.end())) {
    Unknown* const value = in.unknown(fmt::format("no call gives `{}` a value", name));
    value->fingerprint = fingerprint_of(name);
    register_member(in, *instance, name, value, Member::Role::Plain);
  }
  return made;
}

void expect_kind(Interpreter& in, Value value, Kind kind) {
  if (is_bare_argument(value)) in.path().expectations.kinds.emplace(value->fingerprint, kind);
}

bool expect_optional(Interpreter& in, Value value) {
  if (!is_bare_argument(value)) return false;
  in.path().expectations.optional.insert(value->fingerprint);
  return true;
}

}  // namespace scriptlint::eval
