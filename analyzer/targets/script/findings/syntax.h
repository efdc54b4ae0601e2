#pragma once

#include <string>

#include "analyzer/source/span.h"
#include "analyzer/torch/feature.h"

/// What the compiler refuses while it reads a function, before it looks at types.
namespace scriptlint::script {

struct UnsupportedSyntax {
  enum class Construct {
    Try,
    Lambda,
    NestedFunction,
    NestedClass,
    Import,
    Global,
    Match,
    TypeAlias,
    Yield,
    Async,
    Walrus,
    Set,
    Bytes,
    HugeInteger,
    LoopElse,
    /// A method of an interface has no `pass`.
    InterfaceBody,
    ComprehensionFilter,
    NestedComprehension,
    FormatSpec,
    FormatConversion,
    FloorDivideAssign,
    MatMulAssign,
    UnaryPlus,
    BareRaise,
    BareAnnotation,
    AttributeAnnotation,
    DictExpansion,
    PositionalOnlyParameter,
    ReservedName,
    /// `...` outside a Tensor's subscript.
    Ellipsis,
    /// `[a, b] = ...`, `del x.y`, `del x[1:]` or `with f() as x.y`.
    Target,
    /// `del` of a name that is first set in a branch or a loop.
    DeleteInBlock,
  };
  Construct construct;
};

/// `*args` or `**kwargs`.
struct VariadicParameter {
  std::string name;
  bool takes_keywords = false;
  /// Whether the body mentions it.
  bool is_used = false;
};

/// The finding is on the default.
struct KeywordOnlyDefault {
  std::string name;
};

/// `f(**options)`.
struct KeywordExpansion {};

/// The finding covers the text from `#` to the end of the line, or a header for `WrongCount`.
struct StrayTypeComment {
  enum class Problem {
    /// Prose, a variable's type or commented-out code.
    NotASignature,
    /// `# type: ignore` with several codes or with text after it.
    MalformedIgnore,
    /// `#type:` or `# type :`.
    WrongPrefix,
    /// A signature with more or fewer types than there are parameters.
    WrongCount,
  };
  Problem problem;
  bool is_in_string = false;
  /// For `WrongCount`.
  Span comment;
  size_t types = 0;
  size_t parameters = 0;
};

/// A line that is indented less than its `def`, so that torch cannot parse the function alone.
struct UnindentedLine {
  std::string function;
  bool is_comment = false;
};

/// The release being judged lacks a feature that others have.
struct MissingFeature {
  torch::Feature feature;
};

}  // namespace scriptlint::script
