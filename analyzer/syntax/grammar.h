#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace scriptlint::syntax {

/// The rules of tree-sitter's Python grammar that lowering tells apart.
enum class Rule : uint8_t {
  /// A keyword or punctuation. The tokens already say all about those.
  Unnamed,
  Other,
  AliasedImport,
  ArgumentList,
  AssertStatement,
  Assignment,
  Attribute,
  AugmentedAssignment,
  Await,
  BinaryOperator,
  Block,
  BooleanOperator,
  BreakStatement,
  Call,
  CaseClause,
  ClassDefinition,
  ComparisonOperator,
  ConditionalExpression,
  ContinueStatement,
  DecoratedDefinition,
  DefaultParameter,
  DeleteStatement,
  Dictionary,
  DictionaryComprehension,
  DictionarySplat,
  DictionarySplatPattern,
  ElifClause,
  Ellipsis,
  ElseClause,
  ExceptClause,
  ExpressionList,
  ExpressionStatement,
  FinallyClause,
  ForInClause,
  ForStatement,
  FunctionDefinition,
  GeneratorExpression,
  GlobalStatement,
  Identifier,
  IfClause,
  IfStatement,
  ImportFromStatement,
  ImportStatement,
  Integer,
  KeywordArgument,
  KeywordSeparator,
  Lambda,
  LambdaParameters,
  List,
  ListComprehension,
  ListPattern,
  MatchStatement,
  NonlocalStatement,
  NotOperator,
  Pair,
  Parameters,
  ParenthesizedExpression,
  PassStatement,
  PatternList,
  PositionalSeparator,
  RaiseStatement,
  ReturnStatement,
  Set,
  SetComprehension,
  Slice,
  Subscript,
  TryStatement,
  Tuple,
  TuplePattern,
  Type,
  TypeAliasStatement,
  TypedDefaultParameter,
  TypedParameter,
  UnaryOperator,
  WhileStatement,
  WildcardImport,
  WithStatement,
  Yield,
};

/// A named node of tree-sitter's tree. Nodes lie in one array, each followed by its descendants.
struct Node {
  Rule rule = Rule::Other;
  /// Its range, with both ends included.
  uint32_t first = 0;
  uint32_t last = 0;
  /// The number of nodes in this subtree.
  uint32_t size = 1;
};

/// A node's children, to be taken one at a time or in a loop.
class Children {
 public:
  explicit Children(const Node& parent) : next_(&parent + 1), end_(&parent + parent.size) {}

  bool empty() const { return next_ == end_; }
  bool next_is(Rule rule) const { return !empty() && next_->rule == rule; }
  const Node& peek() const { return *next_; }
  const Node& take() {
    const Node& child = *next_;
    next_ += child.size;
    return child;
  }
  /// Those before the first of this rule.
  Children until(Rule rule) const {
    Children rest = *this;
    while (!rest.empty() && !rest.next_is(rule)) rest.take();
    Children before = *this;
    before.end_ = rest.next_;
    return before;
  }
  uint32_t count() const {
    uint32_t count = 0;
    for (Children rest = *this; !rest.empty(); rest.take()) ++count;
    return count;
  }

 private:
  const Node* next_;
  const Node* end_;
};

struct Parsed {
  /// The root is a module. Each node's `first` and `last` are offsets of bytes.
  std::vector<Node> nodes;
  /// Where the first token is that the grammar cannot take.
  std::optional<uint32_t> error;
};

/// Runs tree-sitter on text in the spelling of a skeleton.
Parsed run_grammar(std::string_view text);

}  // namespace scriptlint::syntax
