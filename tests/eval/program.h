#pragma once

#include <catch2/catch.hpp>
#include <map>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/text.h"
#include "analyzer/source/file_system.h"

namespace scriptlint::eval {

using Files = std::map<std::string, std::string>;

inline Overlay in_memory(const Files& files) {
  Overlay overlay;
  for (const auto& [path, text] : files) overlay.set("/project/" + path, text);
  return overlay;
}

/// A project in memory whose `main.py` has run.
class Program {
 public:
  explicit Program(const Files& files) : files_(in_memory(files)) {}
  explicit Program(const char* source) : Program(Files{{"main.py", source}}) {}

  Value operator[](std::string_view name) { return look_up(in, *main.globals, name); }
  std::string shown(std::string_view name) { return to_repr(in, (*this)[name]).value_or("?"); }
  std::string reason(std::string_view name) {
    const auto* const unknown = (*this)[name]->as<Unknown>();
    return unknown ? unknown->doubt.reason : "it is known";
  }
  bool has_run(const std::string& path) {
    return module_in_file(in, "/project/" + path).has_started;
  }

 private:
  Overlay files_;
  Project project_{files_, {.paths = {"/project"}}};
  const torch::Release& release_ = *torch::known_releases().back();

 public:
  Interpreter in{project_, release_, release_.version()};
  SourceModule& main = run_as_main(in, "/project/main.py");
};

/// Checks each side of an `and` apart, so that a failure names its cause.
inline void check_holds(Interpreter& in, Scope& scope, const ast::Expr& test) {
  if (const auto* both = test.as<ast::BoolOp>(); both && both->is_and) {
    check_holds(in, scope, *both->left);
    check_holds(in, scope, *both->right);
    return;
  }
  Value value = evaluate_in(in, scope, test);
  INFO(test.span.text() << (value->is<Unknown>() ? ": " + value->as<Unknown>()->doubt.reason : ""));
  CHECK(known_truth(in, value).value_or(false));
}

}  // namespace scriptlint::eval
