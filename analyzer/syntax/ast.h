#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "analyzer/source/span.h"

/// Python's syntax tree, shaped as CPython's `ast` shapes it and with the same spans.
/// Nodes are immutable, trivially destructible and owned by their `syntax::Tree`.
namespace scriptlint::ast {

enum class ExprKind : uint8_t {
  Name,
  NoneLiteral,
  Ellipsis,
  BoolLiteral,
  IntLiteral,
  FloatLiteral,
  ComplexLiteral,
  StringLiteral,
  FString,
  Attribute,
  Subscript,
  Slice,
  Call,
  Starred,
  Unary,
  Binary,
  BoolOp,
  Compare,
  Conditional,
  Tuple,
  List,
  Set,
  Dict,
  Comprehension,
  Lambda,
  Walrus,
  Await,
  Yield,
};

enum class StmtKind : uint8_t {
  ExprStmt,
  Assign,
  AnnAssign,
  AugAssign,
  Return,
  Raise,
  Assert,
  Delete,
  Pass,
  Break,
  Continue,
  If,
  While,
  For,
  With,
  Try,
  Match,
  FunctionDef,
  ClassDef,
  Import,
  ImportFrom,
  Global,
  TypeAlias,
};

template <class Kind>
struct Node {
  Span span;
  Kind kind;

  template <class T>
  bool is() const {
    return kind == T::node_kind;
  }
  /// Null for a node of another kind.
  template <class T>
  const T* as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }
  /// For a node whose kind is already known.
  template <class T>
  const T& to() const {
    return static_cast<const T&>(*this);
  }
};

struct Expr : Node<ExprKind> {};
struct Stmt : Node<StmtKind> {
  /// Through the colon of a compound statement, without decorators; otherwise the whole statement.
  Span header;
};

template <ExprKind K>
struct ExprOf : Expr {
  static constexpr ExprKind node_kind = K;
};
template <StmtKind K>
struct StmtOf : Stmt {
  static constexpr StmtKind node_kind = K;
};

using Exprs = std::span<const Expr* const>;
using Block = std::span<const Stmt* const>;

struct Identifier {
  std::string_view text;
  Span span;
  /// `hash_of(text)`, unless it names a module.
  uint32_t hash = 0;
};

enum class UnaryOp : uint8_t { Not, Minus, Plus, Invert };
enum class BinaryOp : uint8_t {
  Add,
  Sub,
  Mul,
  MatMul,
  Div,
  FloorDiv,
  Mod,
  Pow,
  LeftShift,
  RightShift,
  BitAnd,
  BitOr,
  BitXor,
};
enum class CompareOp : uint8_t { Eq, NotEq, Lt, LtEq, Gt, GtEq, Is, IsNot, In, NotIn };

std::string_view spelling(UnaryOp op);
std::string_view spelling(BinaryOp op);
std::string_view spelling(CompareOp op);

struct Parameter {
  enum class Kind : uint8_t { PositionalOnly, Ordinary, VarArgs, KeywordOnly, VarKeywords };
  Kind kind = Kind::Ordinary;
  Identifier name;
  const Expr* annotation = nullptr;
  const Expr* default_value = nullptr;
  /// From the star or name through the default.
  Span span;
};

/// `name=value`, or `**value` when the name is empty.
struct Keyword {
  Identifier name;
  const Expr* value = nullptr;
  Span span;
};

// Expressions

struct Name : ExprOf<ExprKind::Name> {
  std::string_view id;
  /// `hash_of(id)`, which the evaluator would work out at every read.
  uint32_t hash = 0;
};
struct NoneLiteral : ExprOf<ExprKind::NoneLiteral> {};
struct Ellipsis : ExprOf<ExprKind::Ellipsis> {};
struct BoolLiteral : ExprOf<ExprKind::BoolLiteral> {
  bool value = false;
};
struct IntLiteral : ExprOf<ExprKind::IntLiteral> {
  /// Empty when it does not fit in 64 bits.
  std::optional<int64_t> value;
};
struct FloatLiteral : ExprOf<ExprKind::FloatLiteral> {
  double value = 0;
};
struct ComplexLiteral : ExprOf<ExprKind::ComplexLiteral> {};
struct StringLiteral : ExprOf<ExprKind::StringLiteral> {
  /// With escapes decoded and adjacent literals joined.
  std::string_view value;
  bool is_bytes = false;
};
struct FString : ExprOf<ExprKind::FString> {
  /// Literal text, or a replacement field when `value` is set.
  struct Part {
    std::string_view text;
    const Expr* value = nullptr;
    /// 'r', 's' or 'a'; `{x=}` has 'r', as in CPython.
    char conversion = 0;
    const FString* format = nullptr;
    Span span;
  };
  std::span<const Part> parts;
};
struct Attribute : ExprOf<ExprKind::Attribute> {
  const Expr* value = nullptr;
  Identifier name;
};
struct Subscript : ExprOf<ExprKind::Subscript> {
  const Expr* value = nullptr;
  const Expr* index = nullptr;
};
struct Slice : ExprOf<ExprKind::Slice> {
  const Expr* lower = nullptr;
  const Expr* upper = nullptr;
  const Expr* step = nullptr;
};
struct Call : ExprOf<ExprKind::Call> {
  const Expr* callee = nullptr;
  Exprs arguments;
  std::span<const Keyword> keywords;
};
struct Starred : ExprOf<ExprKind::Starred> {
  const Expr* value = nullptr;
};
struct Unary : ExprOf<ExprKind::Unary> {
  UnaryOp op = UnaryOp::Not;
  const Expr* operand = nullptr;
};
struct Binary : ExprOf<ExprKind::Binary> {
  BinaryOp op = BinaryOp::Add;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};
/// `a and b and c` nests to the left, where CPython keeps one list.
struct BoolOp : ExprOf<ExprKind::BoolOp> {
  bool is_and = false;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};
struct Compare : ExprOf<ExprKind::Compare> {
  /// One more than there are operators.
  Exprs operands;
  std::span<const CompareOp> ops;
};
struct Conditional : ExprOf<ExprKind::Conditional> {
  const Expr* test = nullptr;
  const Expr* then = nullptr;
  const Expr* otherwise = nullptr;
};
struct Tuple : ExprOf<ExprKind::Tuple> {
  Exprs items;
};
struct List : ExprOf<ExprKind::List> {
  Exprs items;
};
struct Set : ExprOf<ExprKind::Set> {
  Exprs items;
};
struct Dict : ExprOf<ExprKind::Dict> {
  /// `**value` has no key.
  struct Item {
    const Expr* key = nullptr;
    const Expr* value = nullptr;
  };
  std::span<const Item> items;
};
struct Comprehension : ExprOf<ExprKind::Comprehension> {
  enum class Form : uint8_t { List, Set, Dict, Generator };
  struct Clause {
    const Expr* target = nullptr;
    const Expr* iterable = nullptr;
    Exprs conditions;
    bool is_async = false;
  };
  Form form = Form::List;
  /// Only a dict comprehension has a key.
  const Expr* key = nullptr;
  const Expr* element = nullptr;
  std::span<const Clause> clauses;
};
struct Lambda : ExprOf<ExprKind::Lambda> {
  std::span<const Parameter> parameters;
  const Expr* body = nullptr;
};
struct Walrus : ExprOf<ExprKind::Walrus> {
  const Name* target = nullptr;
  const Expr* value = nullptr;
};
struct Await : ExprOf<ExprKind::Await> {
  const Expr* value = nullptr;
};
struct Yield : ExprOf<ExprKind::Yield> {
  const Expr* value = nullptr;
  bool is_from = false;
};

// Statements

struct ExprStmt : StmtOf<StmtKind::ExprStmt> {
  const Expr* value = nullptr;
};
struct Assign : StmtOf<StmtKind::Assign> {
  Exprs targets;
  const Expr* value = nullptr;
};
struct AnnAssign : StmtOf<StmtKind::AnnAssign> {
  const Expr* target = nullptr;
  const Expr* annotation = nullptr;
  const Expr* value = nullptr;
};
struct AugAssign : StmtOf<StmtKind::AugAssign> {
  BinaryOp op = BinaryOp::Add;
  const Expr* target = nullptr;
  const Expr* value = nullptr;
};
struct Return : StmtOf<StmtKind::Return> {
  const Expr* value = nullptr;
};
struct Raise : StmtOf<StmtKind::Raise> {
  const Expr* exception = nullptr;
  const Expr* cause = nullptr;
};
struct Assert : StmtOf<StmtKind::Assert> {
  const Expr* test = nullptr;
  const Expr* message = nullptr;
};
struct Delete : StmtOf<StmtKind::Delete> {
  Exprs targets;
};
struct Pass : StmtOf<StmtKind::Pass> {};
struct Break : StmtOf<StmtKind::Break> {};
struct Continue : StmtOf<StmtKind::Continue> {};
/// An `elif` is an `If` alone in `otherwise`.
struct If : StmtOf<StmtKind::If> {
  const Expr* test = nullptr;
  Block body;
  Block otherwise;
};
struct While : StmtOf<StmtKind::While> {
  const Expr* test = nullptr;
  Block body;
  Block otherwise;
};
struct For : StmtOf<StmtKind::For> {
  const Expr* target = nullptr;
  const Expr* iterable = nullptr;
  Block body;
  Block otherwise;
  bool is_async = false;
};
struct With : StmtOf<StmtKind::With> {
  struct Item {
    const Expr* context = nullptr;
    const Expr* target = nullptr;
  };
  std::span<const Item> items;
  Block body;
  bool is_async = false;
};
struct Try : StmtOf<StmtKind::Try> {
  struct Handler {
    const Expr* type = nullptr;
    Identifier name;
    Block body;
    Span header;
  };
  Block body;
  std::span<const Handler> handlers;
  Block otherwise;
  Block finally;
};
struct Match : StmtOf<StmtKind::Match> {
  /// Patterns are not lowered: TorchScript refuses `match`, and evaluation treats them as unknown.
  struct Case {
    Span pattern;
    const Expr* guard = nullptr;
    Block body;
  };
  const Expr* subject = nullptr;
  std::span<const Case> cases;
};
/// As in CPython, the span starts at `def`, below any decorators.
struct FunctionDef : StmtOf<StmtKind::FunctionDef> {
  Identifier name;
  Exprs decorators;
  std::span<const Parameter> parameters;
  const Expr* returns = nullptr;
  Block body;
  bool is_async = false;
  bool is_generator = false;
};
struct ClassDef : StmtOf<StmtKind::ClassDef> {
  Identifier name;
  Exprs decorators;
  Exprs bases;
  std::span<const Keyword> keywords;
  Block body;
};

/// `name as alias`. The name may be dotted, or `*`; the alias may be empty.
struct ImportedName {
  Identifier name;
  Identifier alias;
};
struct Import : StmtOf<StmtKind::Import> {
  std::span<const ImportedName> names;
};
struct ImportFrom : StmtOf<StmtKind::ImportFrom> {
  /// The number of leading dots.
  int level = 0;
  std::string_view module;
  std::span<const ImportedName> names;
  /// It stands for code that is not valid Python. Like an import that cannot be followed, that
  /// gives unknown values to the names that it seems to bind, or to `*`.
  bool is_gap = false;
};
struct Global : StmtOf<StmtKind::Global> {
  std::span<const Identifier> names;
  bool is_nonlocal = false;
};
struct TypeAlias : StmtOf<StmtKind::TypeAlias> {
  Identifier name;
  const Expr* value = nullptr;
};

}  // namespace scriptlint::ast
