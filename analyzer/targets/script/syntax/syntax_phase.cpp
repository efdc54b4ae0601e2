#include "analyzer/targets/script/syntax/syntax_phase.h"

#include <algorithm>

#include "analyzer/syntax/walk.h"
#include "analyzer/targets/script/findings/hazards.h"
#include "analyzer/targets/script/syntax/source_text.h"

namespace scriptlint::script {
namespace {

using Construct = UnsupportedSyntax::Construct;
using torch::Feature;

void refuse_in_frontend(Context& context, Span span, std::any facts) {
  if (Report* report = refuse(context, span, std::move(facts)))
    report->finding.is_from_frontend = true;
}

bool require_in_frontend(Context& context, Feature feature, Span span) {
  if (!context.has(feature)) refuse_in_frontend(context, span, MissingFeature{feature});
  return context.has(feature);
}

/// Returns false, so that a walk skips what is inside the refused construct.
bool unsupported(Context& context, Span span, Construct construct) {
  // Python's own errors escape from the frontend for these two.
  const bool is_accident =
      construct == Construct::BareRaise || construct == Construct::AttributeAnnotation;
  if (Report* report = refuse(context, span, UnsupportedSyntax{construct}))
    report->finding.is_from_frontend = !is_accident;
  return false;
}

void check_augmented(Context& context, const ast::AugAssign& statement) {
  using enum ast::BinaryOp;
  switch (statement.op) {
    case FloorDiv:
      unsupported(context, statement.span, Construct::FloorDivideAssign);
      break;
    case MatMul:
      unsupported(context, statement.span, Construct::MatMulAssign);
      break;
    case Mod:
      require_in_frontend(context, Feature::ModuloAssignment, statement.span);
      break;
    case Pow:
      require_in_frontend(context, Feature::PowerAssignment, statement.span);
      break;
    case BitAnd:
    case BitOr:
    case BitXor:
    case LeftShift:
    case RightShift:
      require_in_frontend(context, Feature::BitwiseAssignment, statement.span);
      break;
    default:
      break;
  }
}

void check_annotated(Context& context, const ast::AnnAssign& statement, bool is_in_init) {
  if (!require_in_frontend(context, Feature::AnnotatedAssignment, statement.span)) return;
  const auto* attribute = statement.target->as<ast::Attribute>();
  if (!statement.value) {
    unsupported(context, statement.span, Construct::BareAnnotation);
  } else if (attribute && !is_in_init && ast::dotted_name(*attribute->value) == "self") {
    unsupported(context, statement.span, Construct::AttributeAnnotation);
  }
}

void check_with(Context& context, const ast::With& statement) {
  if (statement.is_async) unsupported(context, statement.header, Construct::Async);
  for (const ast::With::Item& item : statement.items)
    require_in_frontend(context, feature_of(item), item.context->span);
}

bool check_statement(Context& context, const ast::Stmt& statement, bool is_in_init) {
  using enum ast::StmtKind;
  const Span header = statement.header;
  switch (statement.kind) {
    case FunctionDef:
      return unsupported(context, header, Construct::NestedFunction);
    case ClassDef:
      return unsupported(context, header, Construct::NestedClass);
    case Import:
    case ImportFrom:
      return unsupported(context, header, Construct::Import);
    case Global:
      return unsupported(context, header, Construct::Global);
    case TypeAlias:
      return unsupported(context, header, Construct::TypeAlias);
    case Try:
      unsupported(context, header, Construct::Try);
      break;
    case Match:
      unsupported(context, header, Construct::Match);
      break;
    case While:
      if (!statement.to<ast::While>().otherwise.empty())
        unsupported(context, header, Construct::LoopElse);
      break;
    case For:
      if (statement.to<ast::For>().is_async) unsupported(context, header, Construct::Async);
      if (statement.to<ast::For>().otherwise.empty()) break;
      if (context.has(torch::Feature::IgnoresForElse)) {
        warn(context, header, DifferentResult{DifferentResult::Kind::ForElseDropped});
      } else {
        unsupported(context, header, Construct::LoopElse);
      }
      break;
    case Raise:
      if (!statement.to<ast::Raise>().exception) unsupported(context, header, Construct::BareRaise);
      break;
    case Delete:
      if (require_in_frontend(context, Feature::Delete, header) &&
          statement.to<ast::Delete>().targets.size() > 1) {
        require_in_frontend(context, Feature::DeleteSeveral, header);
      }
      break;
    case Break:
    case Continue:
      require_in_frontend(context, Feature::BreakAndContinue, header);
      break;
    case With:
      if (ignoring_call(statement.to<ast::With>())) return false;
      check_with(context, statement.to<ast::With>());
      break;
    case AugAssign:
      check_augmented(context, statement.to<ast::AugAssign>());
      break;
    case AnnAssign:
      check_annotated(context, statement.to<ast::AnnAssign>(), is_in_init);
      break;
    default:
      break;
  }
  return true;
}

void check_comprehension(Context& context, const ast::Comprehension& node) {
  using enum ast::Comprehension::Form;
  if (node.form == Set) {
    unsupported(context, node.span, Construct::Set);
  } else if (node.clauses.size() > 1) {
    unsupported(context, node.span, Construct::NestedComprehension);
  } else if (!node.clauses[0].conditions.empty()) {
    unsupported(context, node.span, Construct::ComprehensionFilter);
  } else if (node.form == Dict) {
    require_in_frontend(context, Feature::DictComprehension, node.span);
  } else if (node.form == Generator) {
    require_in_frontend(context, Feature::GeneratorExpression, node.span);
  }
}

void check_f_string(Context& context, const ast::FString& node) {
  if (!require_in_frontend(context, Feature::FString, node.span)) return;
  for (const ast::FString::Part& part : node.parts) {
    if (part.conversion != 0) {
      unsupported(context, part.span, Construct::FormatConversion);
    } else if (part.format) {
      unsupported(context, part.span, Construct::FormatSpec);
    }
  }
}

bool check_expression(Context& context, const ast::Expr& node) {
  using enum ast::ExprKind;
  switch (node.kind) {
    case Lambda:
      return unsupported(context, node.span, Construct::Lambda);
    case Yield:
      return unsupported(context, node.span, Construct::Yield);
    case Await:
      return unsupported(context, node.span, Construct::Async);
    case Set:
      return unsupported(context, node.span, Construct::Set);
    case Walrus:
      unsupported(context, node.span, Construct::Walrus);
      break;
    case Name:
      if (node.to<ast::Name>().id.starts_with("__jit"))
        unsupported(context, node.span, Construct::ReservedName);
      break;
    case StringLiteral:
      if (node.to<ast::StringLiteral>().is_bytes) unsupported(context, node.span, Construct::Bytes);
      break;
    case Unary:
      if (node.to<ast::Unary>().op == ast::UnaryOp::Plus)
        unsupported(context, node.span, Construct::UnaryPlus);
      break;
    case Binary:
      if (const auto op = node.to<ast::Binary>().op;
          op == ast::BinaryOp::LeftShift || op == ast::BinaryOp::RightShift) {
        require_in_frontend(context, Feature::ShiftOperator, node.span);
      }
      break;
    case Compare:
      if (std::ranges::any_of(node.to<ast::Compare>().ops, [](ast::CompareOp op) {
            return op == ast::CompareOp::In || op == ast::CompareOp::NotIn;
          })) {
        require_in_frontend(context, Feature::InOperator, node.span);
      }
      break;
    case Slice:
      if (node.to<ast::Slice>().step) require_in_frontend(context, Feature::SliceStep, node.span);
      break;
    case Call:
      for (const ast::Keyword& keyword : node.to<ast::Call>().keywords) {
        if (keyword.name.text.empty())
          refuse_in_frontend(context, keyword.span, KeywordExpansion{});
      }
      break;
    case Dict:
      if (std::ranges::any_of(node.to<ast::Dict>().items,
                              [](const ast::Dict::Item& item) { return !item.key; })) {
        unsupported(context, node.span, Construct::DictExpansion);
      }
      break;
    case Comprehension:
      check_comprehension(context, node.to<ast::Comprehension>());
      break;
    case FString:
      check_f_string(context, node.to<ast::FString>());
      break;
    default:
      break;
  }
  return true;
}

void check_parameters(Context& context, const ast::FunctionDef& function) {
  using enum ast::Parameter::Kind;
  // The compiler looks at `**kwargs` first, and then at `*args`.
  for (const ast::Parameter::Kind kind : {VarKeywords, VarArgs, KeywordOnly, PositionalOnly}) {
    for (const ast::Parameter& parameter : function.parameters) {
      if (parameter.kind != kind) continue;
      const std::string name(parameter.name.text);
      if (kind == VarKeywords || kind == VarArgs) {
        refuse_in_frontend(
            context, parameter.span,
            VariadicParameter{name, kind == VarKeywords, ast::mentions(function.body, name)});
      } else if (kind == KeywordOnly && parameter.default_value) {
        refuse_in_frontend(context, parameter.default_value->span, KeywordOnlyDefault{name});
      } else if (kind == KeywordOnly) {
        require_in_frontend(context, Feature::KeywordOnlyParameter, parameter.span);
      } else if (name == "self" || ast::mentions(function.body, name)) {
        // The compiler leaves these out of the signature, so each use is an undefined name.
        refuse(context, parameter.span, UnsupportedSyntax{Construct::PositionalOnlyParameter},
               {function.header, "/"});
      }
    }
  }
}

bool is_in_string(const ast::FunctionDef& function, Span comment) {
  bool found = false;
  ast::walk(function.body, {.expression = [&](const ast::Expr& node) {
              const bool is_string = node.is<ast::StringLiteral>() || node.is<ast::FString>();
              found |=
                  is_string && node.span.begin < comment.begin && comment.begin < node.span.end;
              return true;
            }});
  return found;
}

TypeComments check_comments(Context& context, const ast::FunctionDef& function) {
  const Span source = source_read(context, function);
  if (!context.has(Feature::CommentAtColumnZero)) {
    if (const Span line = find_unindented_line(source, false)) {
      refuse(context, line,
             UnindentedLine{std::string(function.name.text), line.text().starts_with('#')});
    }
  }
  TypeComments comments = find_type_comments(source);
  for (const TypeComments::Stray& stray : comments.strays) {
    refuse(context, stray.span,
           StrayTypeComment{stray.problem, is_in_string(function, stray.span)});
  }
  for (const TypeComments::Ignore& ignore : comments.ignores) {
    require(context, ignore.has_code ? Feature::TypeIgnoreCode : Feature::TypeIgnoreComment,
            ignore.span);
  }
  return comments;
}

}  // namespace

TypeComments check_syntax(Context& context, const ast::FunctionDef& function) {
  if (function.is_async) unsupported(context, function.header, Construct::Async);
  TypeComments comments = check_comments(context, function);
  check_parameters(context, function);

  const bool is_init = function.name.text == "__init__";
  const ast::Expr* unread_cause = nullptr;
  ast::walk(function.body, {.statement =
                                [&](const ast::Stmt& statement) {
                                  if (const auto* raise = statement.as<ast::Raise>())
                                    unread_cause = raise->cause;
                                  return check_statement(context, statement, is_init);
                                },
                            .expression =
                                [&](const ast::Expr& node) {
                                  return &node != unread_cause && check_expression(context, node);
                                }});
  return comments;
}

Span source_read(const Context& context, const ast::FunctionDef& function) {
  return context.has(Feature::ReadsTrailingComments) ? source_of(function) : lines_of(function);
}

const ast::Call* ignoring_call(const ast::With& statement) {
  const auto* call = statement.items.front().context->as<ast::Call>();
  return call && ast::dotted_name(*call->callee) == "torch.jit._IgnoreContextManager" ? call
                                                                                      : nullptr;
}

torch::Feature feature_of(const ast::With::Item& item) {
  return item.target || item.context->is<ast::Name>() ? Feature::WithName : Feature::WithCall;
}

}  // namespace scriptlint::script
