#pragma once

#include <cstddef>

#include "analyzer/eval/interpreter.h"
#include "analyzer/judge/sites.h"

/// Running a test as pytest or unittest would: with its fixtures, its set-up and each of its
/// parameters.
namespace scriptlint::judging {

/// How many of one test's cases are run.
constexpr size_t most_test_cases = 32;

/// Whether the site stands in a function that those tools collect.
bool is_in_test(const Site& site);

/// Runs the case with this number of the test around the site, and sets `count` to how many it has.
/// `owner` is the test's class or module. Gives false if the test is not one that we can read.
bool run_test_case(eval::Interpreter& in, eval::Value owner, const ast::FunctionDef& test,
                   size_t number, size_t& count);

}  // namespace scriptlint::judging
