#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/exceptions.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/library.h"

namespace scriptlint::eval {
namespace {

Value end_run(Interpreter& in, const Arguments& /*arguments*/) {
  if (in.is_importing) return in.none();
  if (in.path().trial_answers.empty()) in.path().is_test_skipped = true;
  throw RunEnded{};
}

Value expect_exception(Interpreter& in, const Arguments& arguments) {
  auto* const filter = in.make<ExceptionFilter>();
  filter->types = is_absent(arguments[0]) ? nullptr : arguments[0];
  filter->is_expectation = true;
  return filter;
}

Value import_if_found(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[0]);
  Value module = import_module(in, name, in.here ? in.here.file->path() : "");
  return module ? module : in.unknown_because(missing_module(name, in.here));
}

}  // namespace

void add_testing(Library& library) {
  library.add({
      {"_host.end_run", end_run},
      {"_host.expect_exception", expect_exception},
      {"_host.import_if_found", import_if_found},
  });
}

}  // namespace scriptlint::eval
