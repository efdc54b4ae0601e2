#include "analyzer/targets/script/types/annotations.h"

#include <algorithm>
#include <cctype>

#include "analyzer/eval/inspect.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/modules/module_type.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

using AnnotationProblem = InvalidAnnotation::Problem;
using torch::Feature;

Type invalid(Context& context, Span place, AnnotationProblem problem, std::string_view detail) {
  refuse(context, place, InvalidAnnotation{problem, std::string(detail)});
  return {};
}

/// For a way of writing a type that only the compiler's own parser may lack.
void require_in_source(Context& context, Feature feature, Span place) {
  if (!context.has_evaluated_annotations) require(context, feature, place);
}

std::string_view last_part(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

bool is_tensor_subclass(std::string_view name) {
  constexpr std::string_view names[] = {"LongTensor", "FloatTensor", "DoubleTensor",
                                        "IntTensor",  "ShortTensor", "HalfTensor",
                                        "CharTensor", "ByteTensor",  "BoolTensor"};
  return std::ranges::find(names, name) != std::end(names);
}

int digit(char c) { return c >= '1' && c <= '9' ? c - '0' : 0; }

/// `_size_2_t` and its kin.
bool is_size_alias(std::string_view name) {
  return name.size() == 9 && name.starts_with("_size_") && name.ends_with("_t") &&
         digit(name[6]) > 0;
}

struct PlainType {
  /// What the compiler knows it by, with no import.
  std::string_view spelling;
  std::string_view python_name;
  TypeKind kind;
};

constexpr PlainType plain_types[] = {
    {"Tensor", "torch.Tensor", TypeKind::Tensor},
    {"torch.Tensor", "torch.nn.Parameter", TypeKind::Tensor},
    {"int", "builtins.int", TypeKind::Int},
    {"float", "builtins.float", TypeKind::Float},
    {"bool", "builtins.bool", TypeKind::Bool},
    {"complex", "builtins.complex", TypeKind::Complex},
    {"str", "builtins.str", TypeKind::Str},
    {"Any", "typing.Any", TypeKind::Any},
    {"NoneType", "builtins.NoneType", TypeKind::None},
    {"Device", "torch.device", TypeKind::Device},
    {"Generator", "torch.Generator", TypeKind::Generator},
    {"Stream", "torch.Stream", TypeKind::Stream},
    {"number", "", TypeKind::Scalar},
    {"", "torch.dtype", TypeKind::Int},
    {"", "torch.qscheme", TypeKind::Int},
    {"", "torch.SymInt", TypeKind::Int},
};

std::optional<Type> type_by_spelling(Context& context, std::string_view name, Span place) {
  if (name == "list" || name == "tuple") return Type::named(TypeKind::Opaque, std::string(name));
  if (is_tensor_subclass(name.starts_with("torch.") ? name.substr(6) : name)) {
    require(context, Feature::TensorSubclassAnnotation, place);
    return Type(TypeKind::Tensor);
  }
  const auto* found = std::ranges::find(plain_types, name, &PlainType::spelling);
  return found == std::end(plain_types) ? std::nullopt : std::optional(Type(found->kind));
}

bool is_constructor(std::string_view name) {
  constexpr std::string_view names[] = {"List",     "list",  "Tuple",     "tuple",  "Dict", "dict",
                                        "Optional", "Union", "UnionType", "Future", "Await"};
  return std::ranges::find(names, name) != std::end(names);
}

/// `List[...]` and its kin, from the constructor's bare name and the types in its brackets.
Type construct(Context& context, std::string_view name, std::vector<Type> parts, Span place) {
  if (std::islower(static_cast<unsigned char>(name.front())) != 0) {
    require(context, Feature::BuiltinGenerics, place);
  }
  if (name == "Tuple" || name == "tuple") return Type::tuple(std::move(parts));
  if (name == "Union" || name == "UnionType") {
    Type members = Type::union_of(parts);
    if (name == "UnionType") {
      require(context, Feature::UnionOperator, place);
    } else if (members.is(TypeKind::Union)) {
      require(context, Feature::Union, place);
    }
    const Type numbers =
        Type::union_of({Type(TypeKind::Int), Type(TypeKind::Float), Type(TypeKind::Complex)});
    return members == numbers ? Type(TypeKind::Scalar) : members;
  }
  const bool is_dict = name == "Dict" || name == "dict";
  if (parts.size() != (is_dict ? 2U : 1U))
    return invalid(context, place, AnnotationProblem::WrongArguments, name);
  if (is_dict) {
    if (is_valid_dict_key(parts[0])) return Type::dict(parts[0], parts[1]);
    return invalid(context, place, AnnotationProblem::DictKey, parts[0].str());
  }
  if (name == "Optional") return parts[0].is_unknown() ? Type() : Type::optional(parts[0]);
  if (name == "Future") return Type::future(parts[0]);
  return name == "Await" ? Type::await(parts[0]) : Type::list(parts[0]);
}

std::optional<Type> type_of_annotation(Context& context, eval::Object& value, Span place);

std::optional<Type> type_of_generic(Context& context, const eval::Generic& generic, Span place) {
  const std::string_view name = last_part(generic.base);
  if (!is_constructor(name)) return std::nullopt;
  std::vector<Type> parts;
  for (const eval::Value argument : generic.arguments) {
    if (library_name(*argument) == "builtins.Ellipsis")
      return invalid(context, place, AnnotationProblem::OpenTuple, "...");
    if (const auto* tuple = argument->as<eval::Tuple>(); tuple && tuple->items.empty()) continue;
    parts.push_back(resolve_annotation(context, *argument, place));
  }
  return construct(context, name, std::move(parts), place);
}

std::optional<Type> type_of_class(Context& context, eval::Class& cls, Span place) {
  if (cls.is_named_tuple) return named_tuple_type(context, cls, place);
  if (cls.derives_from("torch.Tensor") || cls.derives_from("torch.nn.Parameter"))
    return Type(TypeKind::Tensor);
  if (is_module_class(cls) && !cls.is_interface) {
    // A module's class only names a type once one of its instances has been given one.
    const ModuleType* first = first_type_of(context.program, cls);
    if (first) return first->type;
    return doubt_if_compiled_earlier(context, cls, place) ? std::optional(Type()) : std::nullopt;
  }
  if (!is_compilable(cls)) return std::nullopt;
  return compile_class(context, cls, place).type;
}

std::optional<Type> type_of_library_name(Context& context, std::string_view name, Span place) {
  const auto* plain = std::ranges::find(plain_types, name, &PlainType::python_name);
  if (plain != std::end(plain_types)) return Type(plain->kind);
  if (name.starts_with("torch.") && is_tensor_subclass(name.substr(6))) {
    return type_by_spelling(context, last_part(name), place);
  }
  if (name.starts_with("typing.") && is_constructor(last_part(name))) {
    return invalid(context, place, AnnotationProblem::WrongArguments, last_part(name));
  }
  const torch::Symbol* symbol = context.program.release.find(name);
  if (symbol && symbol->kind == torch::Symbol::Kind::ScriptClass) return symbol->type;

  const bool is_plainly_no_type =
      name.starts_with("builtins.") || name.starts_with("typing.") || name.starts_with("numpy.");
  const bool may_compile = !symbol || symbol->kind == torch::Symbol::Kind::Unknown ||
                           symbol->kind == torch::Symbol::Kind::Object;
  if (is_plainly_no_type || !may_compile) return std::nullopt;
  doubt(context, "the type `" + std::string(name) + "` is not modelled", place);
  return Type();
}

/// Empty when the compiler certainly finds no type in it.
std::optional<Type> type_of_annotation(Context& context, eval::Object& value, Span place) {
  const Nesting nesting(context.program, place);
  if (const auto* unknown = value.as<eval::Unknown>()) {
    doubt(context, *unknown, place);
    return Type();
  }
  if (value.is<eval::None>()) return Type(TypeKind::None);
  if (const auto* generic = value.as<eval::Generic>())
    return type_of_generic(context, *generic, place);
  auto* cls = value.as<eval::Class>();
  const std::string_view name = library_name(value);
  if (cls && (name.empty() || is_module_class(*cls))) return type_of_class(context, *cls, place);
  return name.empty() ? std::nullopt : type_of_library_name(context, name, place);
}

/// The Python object that a name or a dotted name stands for, or null.
eval::Value find_dotted(Program& program, const FunctionSource& source, const ast::Expr& node) {
  if (const auto* name = node.as<ast::Name>()) return find_in_annotation(program, source, name->id);
  const auto* attribute = node.as<ast::Attribute>();
  const eval::Value owner = attribute ? find_dotted(program, source, *attribute->value) : nullptr;
  return owner ? eval::attribute_of(program.interpreter, owner, attribute->name.text, node.span)
               : nullptr;
}

Type resolve_name(Context& context, const FunctionSource& source, const ast::Expr& node) {
  const std::string name = ast::dotted_name(node);
  if (broadcast_size(node) > 0) return Type::list(Type(TypeKind::Int));
  const eval::Value value = find_dotted(context.program, source, node);
  std::optional<Type> type;
  // `list` and `tuple` are only known by spelling, and `Tensor` is whatever it was imported from.
  if (!value || value->is<eval::Unknown>() || name == "list" || name == "tuple") {
    type = type_by_spelling(context, name, node.span);
  }
  if (!type && value) {
    const std::string_view meant = library_name(*value);
    if (meant == "torch.device") require_in_source(context, Feature::DeviceAnnotation, node.span);
    if (meant == "torch.dtype") require_in_source(context, Feature::DtypeAnnotation, node.span);
    // Where an alias means nothing to the compiler, its spelling still may.
    const bool is_alias = value->is<eval::Generic>();
    if (is_alias && !context.has(Feature::Union)) type = type_by_spelling(context, name, node.span);
    if (is_alias && !type) require_in_source(context, Feature::TypeAlias, node.span);
    if (!type) type = type_of_annotation(context, *value, node.span);
  }
  if (!type) type = type_by_spelling(context, name, node.span);
  if (type) return *type;
  const std::string head = name.substr(0, name.find('.'));
  if (!find_in_annotation(context.program, source, head) &&
      find_global(context.program, source, head))
    return invalid(context, node.span, AnnotationProblem::LocalName, head);
  return invalid(context, node.span, AnnotationProblem::UnknownType, name);
}

Type resolve_subscript(Context& context, const FunctionSource& source, const ast::Subscript& node) {
  const std::string spelling = ast::dotted_name(*node.value);
  if (spelling.starts_with("BroadcastingList")) {
    if (std::isdigit(static_cast<unsigned char>(spelling.back())) == 0)
      return invalid(context, node.span, AnnotationProblem::UnknownType, spelling);
    return Type::list(resolve_annotation(context, source, *node.index));
  }
  std::string_view name = spelling;
  if (!is_constructor(name)) {
    const eval::Value head = find_dotted(context.program, source, *node.value);
    if (const auto* unknown = head ? head->as<eval::Unknown>() : nullptr) {
      doubt(context, *unknown, node.span);
      return {};
    }
    name = head ? last_part(library_name(*head)) : "";
    if (!is_constructor(name))
      return invalid(context, node.span, AnnotationProblem::UnknownType, spelling);
    require_in_source(context, Feature::TypingPrefix, node.span);
  }
  std::vector<Type> parts;
  for (const ast::Expr* item : ast::indices_of(node)) {
    if (item->is<ast::Ellipsis>())
      return invalid(context, node.span, AnnotationProblem::OpenTuple, "...");
    const auto* const inner = item->as<ast::Subscript>();
    parts.push_back(inner ? resolve_subscript(context, source, *inner)
                          : resolve_annotation(context, source, *item));
  }
  return construct(context, name, std::move(parts), node.span);
}

/// The compiler first has Python evaluate an annotation, which works if it has only known names.
bool is_resolved_by_python(Context& context, const FunctionSource& source, const ast::Expr& node) {
  const auto* const subscript = node.as<ast::Subscript>();
  const ast::Expr& head = subscript ? *subscript->value : node;
  const eval::Value value = find_dotted(context.program, source, head);
  if (value == nullptr || value->is<eval::Unknown>()) return false;
  if (subscript == nullptr) return true;
  const bool is_builtin = library_name(*value).starts_with("builtins.");
  return (!is_builtin || context.has(Feature::UnionOperator)) &&
         std::ranges::all_of(ast::indices_of(*subscript), [&](const ast::Expr* item) {
           return is_resolved_by_python(context, source, *item);
         });
}

/// A bare `list` or `tuple` is no type to Python's resolver. That gives up quietly on a `List` of
/// one, but raises for any other holder.
const Type* bare_container_held(const Type& type, bool is_held = false) {
  if (type.is(TypeKind::Opaque))
    return is_held && (type.str() == "list" || type.str() == "tuple") ? &type : nullptr;
  for (const Type& part : type.parts()) {
    if (const Type* found = bare_container_held(part, is_held || !type.is(TypeKind::List)))
      return found;
  }
  return nullptr;
}

/// A field's annotation is a string under `from __future__ import annotations`.
Type field_type(Context& context, const eval::Class& cls, const eval::Member& annotation,
                Span place) {
  const auto* text = annotation.value->as<eval::Str>();
  if (!text || !text->value || !cls.scope)
    return resolve_annotation(context, *annotation.value, annotation.assigned_at);
  if (!require(context, Feature::NamedTupleStringAnnotations, place)) return {};
  eval::Function in_class_scope;
  in_class_scope.scope = cls.scope;
  return resolve_annotation(context, FunctionSource(in_class_scope), *text->value,
                            annotation.assigned_at);
}

}  // namespace

Type resolve_annotation(Context& context, const FunctionSource& source,
                        const ast::Expr& annotation) {
  if (annotation.is<ast::NoneLiteral>()) return Type(TypeKind::None);
  if (const auto* subscript = annotation.as<ast::Subscript>()) {
    Type type = resolve_subscript(context, source, *subscript);
    const Type* const bare = context.has(Feature::Union) ? bare_container_held(type) : nullptr;
    if (bare && is_resolved_by_python(context, source, annotation))
      return invalid(context, annotation.span, AnnotationProblem::WrongArguments, bare->str());
    return type;
  }
  if (const auto* text = annotation.as<ast::StringLiteral>()) {
    require_in_source(context, Feature::QuotedAnnotation, text->span);
    if (is_size_alias(text->value)) {
      // Only the bare name is a list of sizes. In quotes it is Python's `Union`.
      const eval::Value alias = find_in_annotation(context.program, source, text->value);
      return alias ? resolve_annotation(context, *alias, text->span)
                   : invalid(context, text->span, AnnotationProblem::UnknownType, text->value);
    }
    return resolve_annotation(context, source, std::string(text->value), text->span);
  }
  if (const auto* either = annotation.as<ast::Binary>();
      either && either->op == ast::BinaryOp::BitOr) {
    return construct(context, "UnionType",
                     {resolve_annotation(context, source, *either->left),
                      resolve_annotation(context, source, *either->right)},
                     annotation.span);
  }
  if (!ast::dotted_name(annotation).empty()) return resolve_name(context, source, annotation);
  return invalid(context, annotation.span, AnnotationProblem::UnknownType, annotation.span.text());
}

Type resolve_annotation(Context& context, const FunctionSource& source, const std::string& text,
                        Span place) {
  const Nesting nesting(context.program, place);
  const syntax::Fragment& fragment =
      *context.program.fragments.emplace_back(syntax::parse_fragment(text, place));
  if (!fragment.expression || fragment.expression->is<ast::Ellipsis>()) {
    return invalid(context, place, AnnotationProblem::UnknownType, text);
  }
  return resolve_annotation(context, source, *fragment.expression);
}

Type resolve_annotation(Context& context, eval::Object& annotation, Span place) {
  if (const auto* text = annotation.as<eval::Str>()) {
    return invalid(context, place, AnnotationProblem::StringOnAttribute, text->value.value_or(""));
  }
  if (const std::optional<Type> type = type_of_annotation(context, annotation, place)) return *type;
  std::string name(library_name(annotation));
  if (const auto* generic = annotation.as<eval::Generic>()) name = generic->base;
  if (const auto* cls = annotation.as<eval::Class>()) name = cls->name;
  return invalid(context, place, AnnotationProblem::UnknownType,
                 name.empty() ? annotation.origin.text() : name);
}

int broadcast_size(const ast::Expr& annotation) {
  if (const auto* name = annotation.as<ast::Name>())
    return is_size_alias(name->id) ? digit(name->id[6]) : 0;
  const auto* subscript = annotation.as<ast::Subscript>();
  const std::string head = subscript ? ast::dotted_name(*subscript->value) : "";
  if (head == "Optional") return broadcast_size(*subscript->index);
  return head.starts_with("BroadcastingList") ? digit(head.back()) : 0;
}

bool doubt_if_compiled_earlier(Context& context, const eval::Class& cls, Span place) {
  if (!eval::was_compiled(context.program.interpreter, cls)) return false;
  doubt(context, "`" + cls.name + "` has the type that an earlier call of the compiler gave it",
        place);
  return true;
}

bool is_final(const eval::Object& annotation) {
  const auto* generic = annotation.as<eval::Generic>();
  return (generic ? std::string_view(generic->base) : library_name(annotation)) == "typing.Final";
}

Type named_tuple_type(Context& context, const eval::Class& cls, Span place) {
  if (!context.is_speculative && cls.identity.all.empty()) {
    const eval::Class* first =
        context.program.named_tuples.try_emplace({cls.origin.file, cls.name}, &cls).first->second;
    if (!std::ranges::equal(first->fields.all, cls.fields.all, {}, &eval::Member::name,
                            &eval::Member::name))
      return invalid(context, place, AnnotationProblem::SharedName, cls.name);
  }
  std::vector<std::string> fields;
  std::vector<Type> types;
  for (const eval::Member& field : cls.fields.all) {
    const eval::Member* annotation = nullptr;
    for (const eval::Class* base : cls.mro) {
      if (!annotation) annotation = base->annotations.find(field.name);
    }
    fields.push_back(field.name);
    types.push_back(annotation ? field_type(context, cls, *annotation, place)
                               : Type(TypeKind::Tensor));
  }
  if (std::ranges::any_of(cls.fields.all, [](const eval::Member& field) { return field.value; })) {
    require(context, Feature::NamedTupleDefaults, place);
  }
  return Type::named_tuple(cls.name, std::move(fields), std::move(types));
}

}  // namespace scriptlint::script
