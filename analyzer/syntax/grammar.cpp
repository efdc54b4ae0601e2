#include "analyzer/syntax/grammar.h"

#include <tree_sitter/api.h>
#include <tree_sitter/parser.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <utility>

#include "analyzer/syntax/skeleton.h"

// The grammar leaves layout to a scanner. Ours only reads the skeleton's marks, so has no state.
extern "C" {
const TSLanguage* tree_sitter_python();
void* tree_sitter_python_external_scanner_create() { return nullptr; }
void tree_sitter_python_external_scanner_destroy(void*) {}
unsigned tree_sitter_python_external_scanner_serialize(void*, char*) { return 0; }
void tree_sitter_python_external_scanner_deserialize(void*, const char*, unsigned) {}
bool tree_sitter_python_external_scanner_scan(void*, TSLexer* lexer, const bool* is_valid) {
  using scriptlint::syntax::Skeleton;
  // The grammar's first three external tokens are newline, indent and dedent.
  const int32_t mark = lexer->lookahead;
  if (mark < Skeleton::newline || mark > Skeleton::dedent) return false;
  lexer->result_symbol = static_cast<TSSymbol>(mark - Skeleton::newline);
  lexer->advance(lexer, false);
  return is_valid[lexer->result_symbol];
}
}

namespace scriptlint::syntax {
namespace {

constexpr std::pair<std::string_view, Rule> rule_names[] = {
    {"aliased_import", Rule::AliasedImport},
    {"argument_list", Rule::ArgumentList},
    {"assert_statement", Rule::AssertStatement},
    {"assignment", Rule::Assignment},
    {"attribute", Rule::Attribute},
    {"augmented_assignment", Rule::AugmentedAssignment},
    {"await", Rule::Await},
    {"binary_operator", Rule::BinaryOperator},
    {"block", Rule::Block},
    {"boolean_operator", Rule::BooleanOperator},
    {"break_statement", Rule::BreakStatement},
    {"call", Rule::Call},
    {"case_clause", Rule::CaseClause},
    {"class_definition", Rule::ClassDefinition},
    {"comparison_operator", Rule::ComparisonOperator},
    {"conditional_expression", Rule::ConditionalExpression},
    {"continue_statement", Rule::ContinueStatement},
    {"decorated_definition", Rule::DecoratedDefinition},
    {"default_parameter", Rule::DefaultParameter},
    {"delete_statement", Rule::DeleteStatement},
    {"dictionary", Rule::Dictionary},
    {"dictionary_comprehension", Rule::DictionaryComprehension},
    {"dictionary_splat", Rule::DictionarySplat},
    {"dictionary_splat_pattern", Rule::DictionarySplatPattern},
    {"elif_clause", Rule::ElifClause},
    {"ellipsis", Rule::Ellipsis},
    {"else_clause", Rule::ElseClause},
    {"except_clause", Rule::ExceptClause},
    {"expression_list", Rule::ExpressionList},
    {"expression_statement", Rule::ExpressionStatement},
    {"finally_clause", Rule::FinallyClause},
    {"for_in_clause", Rule::ForInClause},
    {"for_statement", Rule::ForStatement},
    {"function_definition", Rule::FunctionDefinition},
    {"generator_expression", Rule::GeneratorExpression},
    {"global_statement", Rule::GlobalStatement},
    {"identifier", Rule::Identifier},
    {"if_clause", Rule::IfClause},
    {"if_statement", Rule::IfStatement},
    {"import_from_statement", Rule::ImportFromStatement},
    {"import_statement", Rule::ImportStatement},
    {"integer", Rule::Integer},
    {"keyword_argument", Rule::KeywordArgument},
    {"keyword_separator", Rule::KeywordSeparator},
    {"lambda", Rule::Lambda},
    {"lambda_parameters", Rule::LambdaParameters},
    {"list", Rule::List},
    {"list_comprehension", Rule::ListComprehension},
    {"list_pattern", Rule::ListPattern},
    {"match_statement", Rule::MatchStatement},
    {"nonlocal_statement", Rule::NonlocalStatement},
    {"not_operator", Rule::NotOperator},
    {"pair", Rule::Pair},
    {"parameters", Rule::Parameters},
    {"parenthesized_expression", Rule::ParenthesizedExpression},
    {"pass_statement", Rule::PassStatement},
    {"pattern_list", Rule::PatternList},
    {"positional_separator", Rule::PositionalSeparator},
    {"raise_statement", Rule::RaiseStatement},
    {"return_statement", Rule::ReturnStatement},
    {"set", Rule::Set},
    {"set_comprehension", Rule::SetComprehension},
    {"slice", Rule::Slice},
    {"subscript", Rule::Subscript},
    {"try_statement", Rule::TryStatement},
    {"tuple", Rule::Tuple},
    {"tuple_pattern", Rule::TuplePattern},
    {"type", Rule::Type},
    {"type_alias_statement", Rule::TypeAliasStatement},
    {"typed_default_parameter", Rule::TypedDefaultParameter},
    {"typed_parameter", Rule::TypedParameter},
    {"unary_operator", Rule::UnaryOperator},
    {"while_statement", Rule::WhileStatement},
    {"wildcard_import", Rule::WildcardImport},
    {"with_statement", Rule::WithStatement},
    {"yield", Rule::Yield},
};

/// While one of these lives, tree-sitter's memory on this thread comes from it, and all of it is
/// dropped at once: no parser or tree needs deleting.
class Scratch {
 public:
  Scratch() { current = &arena_; }
  ~Scratch() { current = nullptr; }

  static void install() {
    ts_set_allocator(allocate, allocate_zeroed, reallocate, [](void*) {});
  }

 private:
  static constexpr size_t reused_bytes = size_t{256} << 10;

  /// Each block follows its size. tree-sitter needs no more alignment than that gives.
  static void* allocate(size_t size) {
    auto* header = static_cast<size_t*>(current->allocate(sizeof(size_t) + size, alignof(size_t)));
    *header = size;
    return header + 1;
  }
  static void* allocate_zeroed(size_t count, size_t size) {
    return std::memset(allocate(count * size), 0, count * size);
  }
  static void* reallocate(void* block, size_t size) {
    if (!block) return allocate(size);
    const size_t old_size = static_cast<size_t*>(block)[-1];
    return size <= old_size ? block : std::memcpy(allocate(size), block, old_size);
  }
  static std::byte* reused_buffer() {
    thread_local const std::unique_ptr<std::byte[]> buffer(new std::byte[reused_bytes]);
    return buffer.get();
  }

  static inline thread_local std::pmr::monotonic_buffer_resource* current = nullptr;
  std::pmr::monotonic_buffer_resource arena_{reused_buffer(), reused_bytes};
};

/// Sets tree-sitter up, and gives the rule for each of its symbols.
std::vector<Rule> load_grammar() {
  Scratch::install();
  const TSLanguage* python = tree_sitter_python();
  std::vector<Rule> rules(ts_language_symbol_count(python), Rule::Unnamed);
  for (size_t index = 0; index < rules.size(); ++index) {
    const auto symbol = static_cast<TSSymbol>(index);
    if (ts_language_symbol_type(python, symbol) != TSSymbolTypeRegular) continue;
    const std::string_view name = ts_language_symbol_name(python, symbol);
    const auto* known =
        std::ranges::find(rule_names, name, &std::pair<std::string_view, Rule>::first);
    rules[index] = known == std::end(rule_names) ? Rule::Other : known->second;
  }
  return rules;
}

/// Null when `options` cancels the parse.
TSTree* run_parser(std::string_view text, TSParseOptions options, TSLogger logger) {
  TSParser* parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_python());
  ts_parser_set_logger(parser, logger);
  const auto read = [](void* payload, uint32_t offset, TSPoint, uint32_t* size) {
    const std::string_view whole = *static_cast<std::string_view*>(payload);
    const std::string_view rest = whole.substr(std::min<size_t>(offset, whole.size()));
    *size = static_cast<uint32_t>(rest.size());
    return rest.data();
  };
  return ts_parser_parse_with_options(parser, nullptr, {&text, read, TSInputEncodingUTF8}, options);
}

bool is_valid(const TSTree* tree) { return tree && !ts_node_has_error(ts_tree_root_node(tree)); }

/// Follows the parser's log. That is slow, but nothing else tells of the first error at once:
/// recovery can take quadratic time, and an error node may start long before the fault.
struct ErrorWatch {
  uint32_t offset = 0;
  bool has_failed = false;

  TSTree* parse(std::string_view text) {
    return run_parser(text, {this, must_stop}, {this, follow});
  }

  static bool must_stop(TSParseState* state) {
    return static_cast<ErrorWatch*>(state->payload)->has_failed;
  }

  static void follow(void* payload, TSLogType type, const char* line) {
    auto& watch = *static_cast<ErrorWatch*>(payload);
    if (type != TSLogTypeParse || watch.has_failed) return;
    const std::string_view message = line;
    watch.has_failed = message.starts_with("resume version");
    if (message.starts_with("process version")) {  // It ends with the column, on our only row.
      const auto column = std::strtoul(line + message.rfind(':') + 1, nullptr, 10);
      watch.offset = std::max(watch.offset, static_cast<uint32_t>(column));
    }
  }
};

/// Without recursion, since the tree may be of any depth.
std::vector<Node> named_nodes(const TSTree* tree, const std::vector<Rule>& rules) {
  std::vector<Node> nodes;
  std::vector<size_t> parents;
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  for (;;) {
    const TSNode node = ts_tree_cursor_current_node(&cursor);
    if (const Rule rule = rules[ts_node_symbol(node)]; rule != Rule::Unnamed) {
      nodes.push_back({rule, ts_node_start_byte(node), ts_node_end_byte(node) - 1});
      if (ts_tree_cursor_goto_first_child(&cursor)) {
        parents.push_back(nodes.size() - 1);
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor)) return nodes;
      nodes[parents.back()].size = static_cast<uint32_t>(nodes.size() - parents.back());
      parents.pop_back();
    }
  }
}

}  // namespace

Parsed run_grammar(std::string_view text) {
  static const std::vector<Rule> rules = load_grammar();
  constexpr size_t longest_unwatched = 1000;
  const Scratch scratch;
  const TSTree* tree = text.size() <= longest_unwatched ? run_parser(text, {}, {}) : nullptr;
  if (!is_valid(tree)) {
    ErrorWatch watch;
    tree = watch.parse(text);
    if (!is_valid(tree)) return {.error = watch.offset};
  }
  return {named_nodes(tree, rules)};
}

}  // namespace scriptlint::syntax
