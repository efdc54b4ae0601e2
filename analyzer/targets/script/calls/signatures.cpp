#include "analyzer/targets/script/calls/signatures.h"

#include <algorithm>

#include "analyzer/eval/inspect.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/findings/types.h"
#include "analyzer/targets/script/types/annotations.h"
#include "analyzer/targets/script/types/python_types.h"

namespace scriptlint::script {
namespace {

using ParameterKind = ast::Parameter::Kind;
using torch::Feature;

bool is_variadic(const ast::Parameter& parameter) {
  return parameter.kind == ParameterKind::VarArgs || parameter.kind == ParameterKind::VarKeywords;
}

/// The comment that gives the types, unless it is refused for their number.
const SignatureComment* usable_comment(Context& context, const ast::FunctionDef& definition,
                                       const TypeComments& comments, size_t count) {
  if (!comments.signature) return nullptr;
  const SignatureComment& comment = *comments.signature;
  if (comment.parameters.size() == count) return &comment;
  if (std::ranges::none_of(definition.parameters, is_variadic)) {
    refuse(context, definition.header,
           StrayTypeComment{StrayTypeComment::Problem::WrongCount, false, comment.span,
                            comment.parameters.size(), count});
  }
  return nullptr;
}

/// The parameter if it is on the `def` line, which is the line that the compiler names.
Span place_of(const ast::FunctionDef& definition, const ast::Parameter& parameter) {
  const bool is_on_first_line =
      definition.header.through(parameter.span).text().find('\n') == std::string_view::npos;
  return is_on_first_line ? parameter.span : definition.header;
}

void check_default(Context& context, const Parameter& parameter, const eval::Object& value,
                   Span place) {
  if (const auto* unknown_value = value.as<eval::Unknown>())
    return doubt(context, *unknown_value, parameter.span);
  // A name of a library that was not probed may hold anything: `group.WORLD` is None.
  if (const auto* external = value.as<eval::External>(); external && !is_known_to_exist(*external))
    return doubt(context, "`" + external->name + "` is not modelled", parameter.span);
  const std::string python_type = eval::python_type_name(value);
  const Cause cause{parameter.span};
  if (is_mutable(value) && !context.has(Feature::MutableDefault)) {
    refuse(context, place,
           InvalidDefault{parameter.name, parameter.span, parameter.type, python_type, true},
           cause);
    return;
  }
  if (value.is<eval::None>() && parameter.type.is(TypeKind::Tensor)) {
    if (!require(context, Feature::UnannotatedNoneDefault, place)) return;
    context.unit.none_defaults.push_back(parameter.name);
    note_pitfall(context, Pitfall::Kind::NoneDefault, parameter.span, parameter.name);
    warn_python_callers(context, parameter.span, NoneDefault{parameter.name});
    return;
  }
  const bool is_repeated =
      parameter.broadcast_size > 0 && (value.is<eval::Int>() || value.is<eval::Float>());
  if (is_repeated || !find_misfit(&context.program, value, parameter.type))
    return doubt_tensor_conversion(context, value, parameter.type, parameter.span);
  if (parameter.is_inferred) {
    const std::optional<Data> constant = constant_of(value, {}, false);
    refuse(context, place,
           UnannotatedDefault{parameter.name, parameter.span, constant ? constant->type : Type(),
                              python_type},
           cause);
  } else {
    refuse(context, place,
           InvalidDefault{parameter.name, parameter.span, parameter.type, python_type}, cause);
  }
}

}  // namespace

Declared read_signature(Context& context, const FunctionSource& source,
                        const ast::FunctionDef& definition, const TypeComments& comments,
                        bool is_method) {
  const bool skips_self =
      is_method && !definition.parameters.empty() && !is_variadic(definition.parameters[0]);
  const auto parameters = definition.parameters.subspan(skips_self ? 1 : 0);
  const SignatureComment* comment =
      usable_comment(context, definition, comments, parameters.size());
  // A signature comment that is refused still says that the parameters are not all Tensors.
  const bool has_broken_comment =
      !comment && (comments.signature ||
                   std::ranges::any_of(comments.strays, [](const TypeComments::Stray& stray) {
                     return stray.span.text().find("->") != std::string_view::npos;
                   }));

  Declared declared{.signature = {.name = std::string(definition.name.text)}};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ast::Parameter& node = parameters[i];
    if (is_variadic(node)) {
      declared.is_open = true;
      continue;
    }
    Parameter parameter{.name = std::string(node.name.text),
                        .has_default = node.default_value != nullptr,
                        .keyword_only = node.kind == ParameterKind::KeywordOnly,
                        .span = node.span};
    if (comment) {
      parameter.type = resolve_annotation(context, source, comment->parameters[i], comment->span);
      const size_t marker = comment->parameters[i].find("BroadcastingList");
      parameter.broadcast_size = marker == std::string::npos ? 0 : 1;
    } else if (node.annotation) {
      parameter.type = resolve_annotation(context, source, *node.annotation);
      parameter.broadcast_size = broadcast_size(*node.annotation);
    } else if (!has_broken_comment) {
      parameter.type = Type(TypeKind::Tensor);
      parameter.is_inferred = true;
    }
    declared.signature.parameters.push_back(std::move(parameter));
  }

  if (comment && !comment->result.empty()) {
    declared.signature.result = resolve_annotation(context, source, comment->result, comment->span);
    declared.result_annotation = comment->span;
  } else if (!comment && definition.returns) {
    declared.signature.result = resolve_annotation(context, source, *definition.returns);
    declared.result_annotation = definition.returns->span;
  }
  declared.has_result = static_cast<bool>(declared.result_annotation);
  return declared;
}

void check_defaults(Context& context, const FunctionSource& source, const Signature& signature) {
  const ast::FunctionDef& definition = *source.inner.definition;
  for (size_t i = 0; i < definition.parameters.size() && i < source.inner.defaults.size(); ++i) {
    const ast::Parameter& node = definition.parameters[i];
    const auto parameter =
        std::ranges::find(signature.parameters, node.name.text, &Parameter::name);
    if (source.inner.defaults[i] && parameter != signature.parameters.end() &&
        node.kind == ParameterKind::Ordinary) {
      check_default(context, *parameter, *source.inner.defaults[i], place_of(definition, node));
    }
  }
}

}  // namespace scriptlint::script
