#include "analyzer/syntax/print.h"

#include <fmt/core.h>

namespace scriptlint::ast {
namespace {

class Printer {
 public:
  explicit Printer(Spans spans) : spans_(spans) {}

  std::string out;

  template <class Node>
  void write_node(const Node* node) {
    if (!node) return write("_");
    write_contents(*node);
    if (spans_ == Spans::Shown) out += fmt::format("@{}:{}", node->span.begin, node->span.end);
  }

 private:
  template <class... Parts>
  void list(std::string_view head, const Parts&... parts) {
    out.append("(").append(head);
    ((out += ' ', write(parts)), ...);
    out += ')';
  }

  template <class T>
  void write(std::span<T> items) {
    out += '[';
    for (const T& item : items) {
      if (&item != items.data()) out += ' ';
      write(item);
    }
    out += ']';
  }
  void write(std::string_view word) { out += word.empty() ? "_" : word; }
  void write(const Expr* expression) { write_node(expression); }
  void write(const Stmt* statement) { write_node(statement); }
  void write(const Identifier& name) { write(name.text); }
  void write(CompareOp op) { write(spelling(op)); }
  void write(const Keyword& keyword) { list("=", keyword.name, keyword.value); }
  void write(const Dict::Item& item) { list(":", item.key, item.value); }
  void write(const With::Item& item) { list("as", item.context, item.target); }
  void write(const ImportedName& name) { list("as", name.name, name.alias); }
  void write(const Match::Case& branch) { list("case", branch.guard, branch.body); }
  void write(const Try::Handler& handler) {
    list("except", handler.type, handler.name, handler.body);
  }
  void write(const Comprehension::Clause& clause) {
    list(clause.is_async ? "async-for" : "for", clause.target, clause.iterable, clause.conditions);
  }
  void write(const Parameter& parameter) {
    static constexpr std::string_view kinds[] = {"positional", "param", "*", "keyword", "**"};
    list(kinds[static_cast<size_t>(parameter.kind)], parameter.name, parameter.annotation,
         parameter.default_value);
  }
  void write(const FString::Part& part) {
    if (!part.value) return write_string(part.text);
    list("field", part.value, std::string_view(&part.conversion, part.conversion ? 1 : 0),
         part.format ? part.format->parts : std::span<const FString::Part>());
  }

  void write_string(std::string_view text) {
    out += '"';
    for (const char c : text) {
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
        out += c;
      } else {
        out += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
      }
    }
    out += '"';
  }

  void write_contents(const Expr& expression) {
    switch (expression.kind) {
      case ExprKind::Name:
        return write(expression.to<Name>().id);
      case ExprKind::NoneLiteral:
        return write("None");
      case ExprKind::Ellipsis:
        return write("...");
      case ExprKind::BoolLiteral:
        return write(expression.to<BoolLiteral>().value ? "True" : "False");
      case ExprKind::IntLiteral: {
        const auto value = expression.to<IntLiteral>().value;
        return value ? write(fmt::format("{}", *value)) : list("huge-int");
      }
      case ExprKind::FloatLiteral:
        return list("float", fmt::format("{:.17g}", expression.to<FloatLiteral>().value));
      case ExprKind::ComplexLiteral:
        return list("complex");
      case ExprKind::StringLiteral:
        if (expression.to<StringLiteral>().is_bytes) out += 'b';
        return write_string(expression.to<StringLiteral>().value);
      case ExprKind::Comprehension: {
        static constexpr std::string_view forms[] = {"list-for", "set-for", "dict-for",
                                                     "generator"};
        const auto& node = expression.to<Comprehension>();
        return list(forms[static_cast<size_t>(node.form)], node.key, node.element, node.clauses);
      }
      case ExprKind::FString:
        return list("f-string", expression.to<FString>().parts);
      case ExprKind::Attribute: {
        const auto& node = expression.to<Attribute>();
        return list(".", node.value, node.name);
      }
      case ExprKind::Subscript: {
        const auto& node = expression.to<Subscript>();
        return list("index", node.value, node.index);
      }
      case ExprKind::Slice: {
        const auto& node = expression.to<Slice>();
        return list("slice", node.lower, node.upper, node.step);
      }
      case ExprKind::Call: {
        const auto& node = expression.to<Call>();
        return list("call", node.callee, node.arguments, node.keywords);
      }
      case ExprKind::Starred:
        return list("star", expression.to<Starred>().value);
      case ExprKind::Unary: {
        const auto& node = expression.to<Unary>();
        return list(spelling(node.op), node.operand);
      }
      case ExprKind::Binary: {
        const auto& node = expression.to<Binary>();
        return list(spelling(node.op), node.left, node.right);
      }
      case ExprKind::BoolOp: {
        const auto& node = expression.to<BoolOp>();
        return list(node.is_and ? "and" : "or", node.left, node.right);
      }
      case ExprKind::Compare: {
        const auto& node = expression.to<Compare>();
        return list("compare", node.ops, node.operands);
      }
      case ExprKind::Conditional: {
        const auto& node = expression.to<Conditional>();
        return list("if-else", node.test, node.then, node.otherwise);
      }
      case ExprKind::Tuple:
        return list("tuple", expression.to<Tuple>().items);
      case ExprKind::List:
        return list("list", expression.to<List>().items);
      case ExprKind::Set:
        return list("set", expression.to<Set>().items);
      case ExprKind::Dict:
        return list("dict", expression.to<Dict>().items);
      case ExprKind::Lambda: {
        const auto& node = expression.to<Lambda>();
        return list("lambda", node.parameters, node.body);
      }
      case ExprKind::Walrus: {
        const auto& node = expression.to<Walrus>();
        return list(":=", node.target, node.value);
      }
      case ExprKind::Await:
        return list("await", expression.to<Await>().value);
      case ExprKind::Yield: {
        const auto& node = expression.to<Yield>();
        return list(node.is_from ? "yield-from" : "yield", node.value);
      }
    }
  }

  void write_contents(const Stmt& statement) {
    switch (statement.kind) {
      case StmtKind::ExprStmt:
        return list("do", statement.to<ExprStmt>().value);
      case StmtKind::Assign: {
        const auto& node = statement.to<Assign>();
        return list("assign", node.targets, node.value);
      }
      case StmtKind::AnnAssign: {
        const auto& node = statement.to<AnnAssign>();
        return list("annotate", node.target, node.annotation, node.value);
      }
      case StmtKind::AugAssign: {
        const auto& node = statement.to<AugAssign>();
        return list("update", spelling(node.op), node.target, node.value);
      }
      case StmtKind::Return:
        return list("return", statement.to<Return>().value);
      case StmtKind::Raise: {
        const auto& node = statement.to<Raise>();
        return list("raise", node.exception, node.cause);
      }
      case StmtKind::Assert: {
        const auto& node = statement.to<Assert>();
        return list("assert", node.test, node.message);
      }
      case StmtKind::Delete:
        return list("del", statement.to<Delete>().targets);
      case StmtKind::Pass:
        return list("pass");
      case StmtKind::Break:
        return list("break");
      case StmtKind::Continue:
        return list("continue");
      case StmtKind::If: {
        const auto& node = statement.to<If>();
        return list("if", node.test, node.body, node.otherwise);
      }
      case StmtKind::While: {
        const auto& node = statement.to<While>();
        return list("while", node.test, node.body, node.otherwise);
      }
      case StmtKind::For: {
        const auto& node = statement.to<For>();
        return list(node.is_async ? "async-for" : "for", node.target, node.iterable, node.body,
                    node.otherwise);
      }
      case StmtKind::With: {
        const auto& node = statement.to<With>();
        return list(node.is_async ? "async-with" : "with", node.items, node.body);
      }
      case StmtKind::Try: {
        const auto& node = statement.to<Try>();
        return list("try", node.body, node.handlers, node.otherwise, node.finally);
      }
      case StmtKind::Match: {
        const auto& node = statement.to<Match>();
        return list("match", node.subject, node.cases);
      }
      case StmtKind::FunctionDef: {
        const auto& node = statement.to<FunctionDef>();
        return list(node.is_async ? "async-def" : "def", node.name, node.decorators,
                    node.parameters, node.returns, node.body);
      }
      case StmtKind::ClassDef: {
        const auto& node = statement.to<ClassDef>();
        return list("class", node.name, node.decorators, node.bases, node.keywords, node.body);
      }
      case StmtKind::Import:
        return list("import", statement.to<Import>().names);
      case StmtKind::ImportFrom: {
        const auto& node = statement.to<ImportFrom>();
        return list("from", std::string(node.level, '.').append(node.module), node.names);
      }
      case StmtKind::Global: {
        const auto& node = statement.to<Global>();
        return list(node.is_nonlocal ? "nonlocal" : "global", node.names);
      }
      case StmtKind::TypeAlias: {
        const auto& node = statement.to<TypeAlias>();
        return list("type", node.name, node.value);
      }
    }
  }

  Spans spans_;
};

}  // namespace

std::string print(Block block, Spans spans) {
  Printer printer(spans);
  for (const Stmt* statement : block) {
    if (!printer.out.empty()) printer.out += '\n';
    printer.write_node(statement);
  }
  return std::move(printer.out);
}

std::string print(const Expr& expression, Spans spans) {
  Printer printer(spans);
  printer.write_node(&expression);
  return std::move(printer.out);
}

}  // namespace scriptlint::ast
