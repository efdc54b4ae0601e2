#include "analyzer/targets/script/modules/module_type.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/reuse.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/torch/layer.h"

namespace scriptlint::script {
namespace {

using Role = eval::Member::Role;

Container container_of(const eval::Class& cls) {
  if (cls.derives_from("torch.nn.Sequential")) return Container::Sequential;
  if (cls.derives_from("torch.nn.ModuleList")) return Container::List;
  if (cls.derives_from("torch.nn.ModuleDict")) return Container::Dict;
  if (cls.derives_from("torch.nn.ParameterList")) return Container::ParameterList;
  if (cls.derives_from("torch.nn.ParameterDict")) return Container::ParameterDict;
  return Container::None;
}

const eval::Member* own_or_shared(const eval::Instance& instance, std::string_view name) {
  const eval::Member* own = instance.attributes.find(name);
  return own ? own : instance.cls->find(name);
}

std::vector<std::string_view> listed_names(const eval::Member* member) {
  std::vector<std::string_view> names;
  const std::vector<eval::Value>* items = member ? eval::items_of(*member->value) : nullptr;
  if (!items) return names;
  for (const eval::Value item : *items) {
    if (const auto* text = item->as<eval::Str>(); text && text->value)
      names.emplace_back(*text->value);
  }
  return names;
}

/// Only the nearest class with any annotations counts, and it hides those of its bases.
const eval::Class* annotated_class(const eval::Class& cls) {
  const auto found = std::ranges::find_if(cls.mro, [](const eval::Class* base) {
    return base->layer || !base->annotations.all.empty();
  });
  return found == cls.mro.end() ? nullptr : *found;
}

std::vector<std::string_view> constant_names(eval::Instance& instance,
                                             const eval::Class* annotated) {
  std::vector<std::string_view> names = listed_names(own_or_shared(instance, "__constants__"));
  const auto lister = std::ranges::find_if(instance.cls->mro, [](const eval::Class* base) {
    return (base->layer && !base->layer->constants.empty()) || base->members.find("__constants__");
  });
  if (lister != instance.cls->mro.end() && (*lister)->layer) {
    names.assign((*lister)->layer->constants.begin(), (*lister)->layer->constants.end());
  }
  if (!annotated) return names;
  for (const eval::Member& annotation : annotated->annotations.all) {
    if (is_final(*annotation.value)) names.emplace_back(annotation.name);
  }
  return names;
}

bool is_function(const eval::Object& value) {
  using enum torch::Symbol::Kind;
  const auto* external = value.as<eval::External>();
  if (!external) return value.is<eval::Function>();
  return external->name.starts_with("torch.ops.") ||
         (external->symbol &&
          (external->symbol->kind == Operator || external->symbol->kind == Function));
}

bool is_same(const Attribute& first, const Attribute& second) {
  if (first.kind != second.kind || first.data.constant != second.data.constant ||
      first.name != second.name)
    return false;
  if (first.kind == Attribute::Kind::Function) {
    const std::string_view name = library_name(*first.value);
    return first.value == second.value || (!name.empty() && name == library_name(*second.value));
  }
  return first.submodule == second.submodule && first.data.type == second.data.type &&
         first.inferred.failure == second.inferred.failure;
}

/// Whether two values of a layer's attribute are sure to get one type and one constant, without a
/// report.
bool is_plainly_equal(const eval::Object& first, const eval::Object& second, int depth = 0) {
  if (first.kind != second.kind) return false;
  switch (first.kind) {
    case eval::Kind::None:
    case eval::Kind::Float:
    case eval::Kind::Tensor:
      return true;
    case eval::Kind::Bool:
      return first.as<eval::Bool>()->value == second.as<eval::Bool>()->value &&
             first.as<eval::Bool>()->is_numpy == second.as<eval::Bool>()->is_numpy;
    case eval::Kind::Int:
      return first.as<eval::Int>()->value == second.as<eval::Int>()->value &&
             first.as<eval::Int>()->is_numpy == second.as<eval::Int>()->is_numpy;
    case eval::Kind::Str:
      return first.as<eval::Str>()->value == second.as<eval::Str>()->value;
    case eval::Kind::Tuple: {
      const eval::Tuple& a = *first.as<eval::Tuple>();
      const eval::Tuple& b = *second.as<eval::Tuple>();
      return depth == 0 && !a.cls && !b.cls && a.is_complete && b.is_complete &&
             std::ranges::equal(a.items, b.items, [](eval::Value x, eval::Value y) {
               return is_plainly_equal(*x, *y, 1);
             });
    }
    default:
      return false;
  }
}

/// Most instances are torch's layers, built just as an earlier one was. This finds that one's type
/// sooner than declaring them does. May be null.
ModuleType* type_of_repeated_layer(Program& program, const eval::Instance& instance) {
  const auto is_plain = [](const eval::Instance& layer) {
    return !layer.doubt && layer.hooks.empty() && !layer.has_assumed_length && !layer.is_traced;
  };
  if (!instance.cls->layer || !is_plain(instance)) return nullptr;
  const auto is_equal = [](const eval::Member& a, const eval::Member& b) {
    return is_plainly_equal(*a.value, *b.value) && a.role == b.role && is_same_text(a.name, b.name);
  };
  constexpr int most_tried = 16;
  const auto& known = program.module_types[instance.cls];
  for (auto latest = known.rbegin(); latest != known.rend() && latest - known.rbegin() < most_tried;
       ++latest) {
    ModuleType* const type = latest->get();
    if (type->is_flawless && is_plain(type->instance) &&
        std::ranges::equal(instance.attributes.all, type->instance.attributes.all, is_equal))
      return type;
  }
  return nullptr;
}

/// Builds one instance's type, reporting on that instance's own unit.
class Declaration {
 public:
  Declaration(Context& context, eval::Instance& instance)
      : context_(context), instance_(instance), annotated_(annotated_class(*instance.cls)) {}

  std::vector<Attribute> attributes() && {
    const std::vector<std::string_view> constants = constant_names(instance_, annotated_);
    const std::vector<std::string_view> ignored =
        listed_names(own_or_shared(instance_, "__jit_ignored_attributes__"));
    if (annotated_ && !context_.has(torch::Feature::TypingFinal)) doubt_final_annotations();
    attributes_.reserve(instance_.attributes.all.size());
    for (const eval::Member& member : instance_.attributes.all) {
      if (member.name.starts_with("__") || std::ranges::count(ignored, member.name) > 0) continue;
      if (member.role == Role::Plain && std::ranges::count(constants, member.name) > 0) {
        add_constant(member);
      } else {
        add(member);
      }
    }
    for (const std::string_view name : constants) {
      const eval::Member* shared =
          instance_.attributes.find(name) ? nullptr : instance_.cls->find(name);
      if (shared && !shared->value->is<eval::Property>()) add_constant(*shared);
    }
    if (instance_.cls->find("__getattr__")) add_forwarded_constants(constants);
    add_cached_properties();
    return std::move(attributes_);
  }

 private:
  Attribute& start(const eval::Member& member, Attribute::Kind kind) {
    Attribute& attribute = attributes_.emplace_back();
    attribute.name = member.name;
    attribute.kind = kind;
    attribute.role = member.role;
    attribute.value = member.value;
    attribute.assigned_at = member.assigned_at;
    return attribute;
  }

  void doubt_final_annotations() {
    for (const eval::Member& annotation : annotated_->annotations.all) {
      if (is_final(*annotation.value))
        doubt(context_, "this release knows `Final` only if it is not the one of `typing`",
              annotation.assigned_at);
    }
  }

  /// The compiler asks the instance for `__constants__` and for their values, so a `__getattr__`
  /// may hand on those of a module that it wraps.
  void add_forwarded_constants(std::vector<std::string_view> names) {
    const Span place = instance_.cls->find("__getattr__")->assigned_at;
    const auto ask = [&](std::string_view name) {
      return eval::attribute_of(context_.program.interpreter, &instance_, name, place);
    };
    if (const eval::Value list = names.empty() ? ask("__constants__") : nullptr) {
      if (const auto* unknown = list->as<eval::Unknown>()) doubt(context_, *unknown, place);
      const eval::Member listed{{}, list};
      names = listed_names(&listed);
    }
    for (const std::string_view name : names) {
      if (const eval::Value value = own_or_shared(instance_, name) ? nullptr : ask(name))
        add_constant({std::string(name), value, place});
    }
  }

  /// The compiler reads every name of the class first, which turns these into attributes.
  void add_cached_properties() {
    for (const eval::Class* base : instance_.cls->mro) {
      for (const eval::Member& member : base->members.all) {
        const bool is_cached = member.value->is<eval::Opaque>() &&
                               eval::python_type_name(*member.value) == "functools.cached_property";
        if (!is_cached || instance_.cls->find(member.name) != &member ||
            instance_.attributes.find(member.name))
          continue;
        const eval::Value value = eval::attribute_of(context_.program.interpreter, &instance_,
                                                     member.name, member.assigned_at);
        if (!value) continue;
        Attribute& attribute = start(member, Attribute::Kind::Data);
        attribute.value = value;
        infer(attribute);
      }
    }
  }

  void add_constant(const eval::Member& member) {
    Attribute& attribute = start(member, Attribute::Kind::Constant);
    std::optional<Data> constant = constant_of(*member.value, {}, true);
    if (!constant) {
      refuse(context_, member.assigned_at,
             InvalidConstant{instance_.cls->name, member.name,
                             eval::python_type_name(*member.value), member.value->origin},
             {member.value->origin, "constant"});
      return;
    }
    attribute.data = std::move(*constant);
    if (attribute.data.type.contains(TypeKind::Unknown)) attribute.inferred.culprit = member.value;
  }

  void add(const eval::Member& member) {
    const eval::Member* annotation =
        annotated_ ? annotated_->annotations.find(member.name) : nullptr;
    auto* child = member.value->as<eval::Instance>();
    if (child && member.role == Role::Submodule) return add_submodule(member, *child, annotation);
    if (is_function(*member.value) ||
        (member.value->is<eval::Unknown>() && traced_signature(context_.program, *member.value))) {
      start(member, Attribute::Kind::Function);
      return;
    }
    Attribute& attribute = start(member, Attribute::Kind::Data);
    const Type* built_in =
        annotated_ && annotated_->layer ? annotated_->layer->annotation(member.name) : nullptr;
    const auto* wrapped = member.value->as<eval::JitAttribute>();
    if (wrapped) attribute.value = wrapped->value;

    if (annotation) {
      declare(attribute, resolve_annotation(context_, *annotation->value, annotation->assigned_at),
              annotation->assigned_at);
    } else if (wrapped) {
      declare(attribute, resolve_annotation(context_, *wrapped->annotation, member.assigned_at),
              member.assigned_at);
    } else if (built_in && !member.value->is<eval::External>()) {
      declare(attribute, *built_in, {});
    } else {
      infer(attribute);
    }
  }

  void declare(Attribute& attribute, const Type& type, Span annotation) {
    attribute.data.type = type;
    if (const auto misfit = find_misfit(&context_.program, *attribute.value, type)) {
      refuse(context_, attribute.assigned_at,
             AttributeValue{instance_.cls->name, std::string(attribute.name), misfit->expected,
                            eval::python_type_name(*misfit->value),
                            misfit->declared_at ? misfit->declared_at : annotation});
    } else {
      doubt_tensor_conversion(context_, *attribute.value, type, attribute.assigned_at);
    }
  }

  void infer(Attribute& attribute) {
    attribute.inferred = infer_type(context_, *attribute.value, attribute.assigned_at);
    if (attribute.inferred.failure) {
      attribute.kind = Attribute::Kind::Untyped;
    } else if (attribute.inferred.type.contains(TypeKind::Class)) {
      declare(attribute, attribute.inferred.type, {});
    } else {
      attribute.data.type = attribute.inferred.type;
    }
    // It may be a submodule, which is compiled even if nothing reads it.
    if (const auto* unknown = attribute.value->as<eval::Unknown>())
      doubt(context_, *unknown, attribute.assigned_at);
  }

  void add_submodule(const eval::Member& member, eval::Instance& child,
                     const eval::Member* annotation) {
    if (is_compile_wrapper(*child.cls)) {
      refuse(context_, member.assigned_at,
             UnscriptableModule{child.cls->name, UnscriptableModule::Why::Compiled});
      start(member, Attribute::Kind::Data);
      return;
    }
    if (annotation) {
      const auto* cls = annotation->value->as<eval::Class>();
      if (cls && !cls->is_interface && is_module_class(*cls)) {
        refuse(context_, annotation->assigned_at,
               InvalidAnnotation{InvalidAnnotation::Problem::Submodule, cls->name});
      } else if (const Type type =
                     resolve_annotation(context_, *annotation->value, annotation->assigned_at);
                 !type.is(TypeKind::Interface) && !type.is_unknown()) {
        refuse(context_, annotation->assigned_at,
               InvalidAnnotation{InvalidAnnotation::Problem::Submodule, type.str()});
      }
    }
    if (instance_.cls->find(member.name))
      doubt(context_, "a submodule that its class hides is not modelled", member.assigned_at);
    const DeclaredModule declared = declare_module(context_.program, child);
    if (!declared.type)
      return doubt(context_, "a module that holds itself is not modelled", member.assigned_at);
    Attribute& attribute = start(member, Attribute::Kind::Submodule);
    attribute.submodule = declared.type;
    attribute.data.type = declared.type->type;
    if (annotation && annotation->value->is<eval::Class>() &&
        annotation->value->as<eval::Class>()->is_interface) {
      attribute.data.type =
          resolve_annotation(context_, *annotation->value, annotation->assigned_at);
    }
    reach(context_, *declared.unit, member.assigned_at);
  }

  Context& context_;
  eval::Instance& instance_;
  const eval::Class* annotated_;
  std::vector<Attribute> attributes_;
};

size_t digest_of(const std::vector<Attribute>& attributes) {
  size_t digest = 0;
  for (const Attribute& attribute : attributes) {
    digest = digest * 1'000'003 + std::hash<Constant>{}(attribute.data.constant) +
             std::hash<ModuleType*>{}(attribute.submodule);
  }
  return digest;
}

ModuleType& declare_type(Context& context, eval::Instance& instance) {
  Program& program = context.program;
  auto made = std::make_unique<ModuleType>(ModuleType{instance, {}, container_of(*instance.cls)});
  if (const auto& reason = made->doubt()) context.unit.doubts.push_back(*reason);
  if (!instance.is_traced) made->attributes = Declaration(context, instance).attributes();
  made->digest = digest_of(made->attributes);

  auto& known = program.module_types[instance.cls];
  const auto same =
      std::ranges::find_if(known, [&](const auto& type) { return is_same_type(*type, *made); });
  if (same != known.end()) return **same;
  if (auto earlier = take_earlier_type(program, *made))
    return *known.emplace_back(std::move(earlier));
  made->type = Type::named(TypeKind::Module, instance.cls->name, made.get());
  made->roots = &program.add_unit("");
  made->is_flawless = context.unit.reports.empty() && context.unit.doubts.empty();
  return *known.emplace_back(std::move(made));
}

}  // namespace

const Attribute* ModuleType::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      attributes, [&](const Attribute& each) { return is_same_text(each.name, name); });
  return found == attributes.end() ? nullptr : &*found;
}

bool is_same_type(const ModuleType& first, const ModuleType& second) {
  const eval::Instance& a = first.instance;
  const eval::Instance& b = second.instance;
  return first.digest == second.digest && a.doubt == b.doubt &&
         a.has_assumed_length == b.has_assumed_length && !a.is_traced && !b.is_traced &&
         std::ranges::equal(a.hooks, b.hooks, {}, &eval::Instance::Hook::callable,
                            &eval::Instance::Hook::callable) &&
         std::ranges::equal(first.attributes, second.attributes,
                            [](const Attribute& x, const Attribute& y) { return is_same(x, y); });
}

DeclaredModule declare_module(Program& program, eval::Instance& instance) {
  if (const DeclaredModule* known = program.instances.find(&instance)) return *known;
  program.instances.add(&instance);
  const Nesting nesting(program, instance.origin);
  Unit& unit = program.add_unit(instance.cls->name);
  Context context{program, unit};
  ModuleType* type = type_of_repeated_layer(program, instance);
  if (type == nullptr) type = &declare_type(context, instance);
  // Methods come before submodules, so that a finding's chain follows calls where it can.
  unit.edges.insert(unit.edges.begin(), {type->roots});
  return program.instances[&instance] = {type, &unit};
}

bool is_module_class(const eval::Class& cls) { return cls.is_module; }

bool is_compile_wrapper(const eval::Class& cls) {
  return cls.derives_from("torch._dynamo.eval_frame.OptimizedModule");
}

const Signature* traced_signature(Program& program, const eval::Object& traced) {
  const eval::Compiled* record = eval::compiled_record(program.interpreter, traced);
  return record && record->traced_signature ? &*record->traced_signature : nullptr;
}

const ModuleType* first_type_of(Program& program, const eval::Class& cls) {
  program.hangs_on_subject = true;
  const auto found = program.module_types.find(&cls);
  return found == program.module_types.end() || found->second.empty() ? nullptr
                                                                      : found->second.front().get();
}

ModuleType* module_of(Program& program, const Type& type) {
  for (const auto& [cls, types] : program.module_types) {
    for (const auto& module : types) {
      if (module.get() == type.identity()) return module.get();
    }
  }
  return nullptr;
}

bool is_listed(const eval::Member* list, std::string_view name) {
  return std::ranges::count(listed_names(list), name) > 0;
}

}  // namespace scriptlint::script
