#pragma once

#include <vector>

#include "rules/rule.h"

/// Each function gives the rules of one file in `families/`.
namespace scriptlint::rules {

std::vector<Rule> after_rules();
std::vector<Rule> call_rules();
std::vector<Rule> compile_rules();
std::vector<Rule> export_rules();
std::vector<Rule> hazard_rules();
std::vector<Rule> mobile_rules();
std::vector<Rule> module_rules();
std::vector<Rule> name_rules();
std::vector<Rule> syntax_rules();
std::vector<Rule> trace_rules();
std::vector<Rule> tvm_rules();
std::vector<Rule> type_rules();

}  // namespace scriptlint::rules
