#pragma once

#include <cstddef>
#include <functional>

namespace scriptlint::judging {

/// Calls `work` for each index below `count`, on threads whose stacks are large enough for the
/// limits of the parser, evaluator and checker. Zero threads means one for each core.
/// `work` must not throw.
void for_each_index(size_t count, unsigned threads, const std::function<void(size_t)>& work);

}  // namespace scriptlint::judging
