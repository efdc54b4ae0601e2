#pragma once

#include <vector>

#include "analyzer/syntax/grammar.h"
#include "analyzer/syntax/skeleton.h"

namespace scriptlint::syntax {

/// The grammar's tree for a whole skeleton, with each node's `first` and `last` as indices of
/// tokens. Throws at a token that the grammar cannot take.
///
/// Each statement, and each item in brackets, is parsed alone, with a hole `h` for what its own
/// blocks and brackets hold. `a=a(a,a=0)` is three pieces: `a=a(h)`, `a(a)` and `a(a=0)`. Real code
/// repeats a few thousand such pieces, so their trees are remembered, and tree-sitter sees
/// only a few percent of the input.
std::vector<Node> parse_skeleton(const Tokens& tokens, const Skeleton& skeleton);

}  // namespace scriptlint::syntax
