#include "analyzer/syntax/ast.h"

namespace scriptlint::ast {

std::string_view spelling(UnaryOp op) {
  static constexpr std::string_view spellings[] = {"not", "-", "+", "~"};
  return spellings[static_cast<size_t>(op)];
}

std::string_view spelling(BinaryOp op) {
  static constexpr std::string_view spellings[] = {"+",  "-",  "*",  "@", "/", "//", "%",
                                                   "**", "<<", ">>", "&", "|", "^"};
  return spellings[static_cast<size_t>(op)];
}

std::string_view spelling(CompareOp op) {
  static constexpr std::string_view spellings[] = {"==", "!=", "<",      "<=", ">",
                                                   ">=", "is", "is not", "in", "not in"};
  return spellings[static_cast<size_t>(op)];
}

}  // namespace scriptlint::ast
