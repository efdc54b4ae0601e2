#include <csignal>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>

#include "analyzer/source/path.h"
#include "app/command.h"
#include "app/server/transport.h"
#include "app/usage_error.h"
#include "rules/rules.h"

namespace scriptlint::app {
namespace {

std::string explanation(const std::string& rule) {
  if (rule != "all") {
    require_rule(rule);
    return std::string(rules::page(rule));
  }
  std::string list;
  for (const std::string_view name : rules::rule_names()) list.append(name).append("\n");
  return list;
}

ExitStatus run(int argc, const char* const* argv) {
  Options options = parse_options(argc, argv);
  if (options.explain) options.answer = explanation(*options.explain);
  if (!options.answer.empty()) {
    print(stdout, options.answer);
    return ExitStatus::Clean;
  }
  options.preferences.working_folder = paths::absolute(".");
  options.preferences.environments = {
      environment_variable("VIRTUAL_ENV"), environment_variable("CONDA_PREFIX"),
      environment_variable("PATH"), !environment_variable("PRE_COMMIT").empty()};
  if (!options.server) return run_check(options);
  return serve_stdio(options.preferences, options.threads) ? ExitStatus::Clean : ExitStatus::Errors;
}

int give_up(const std::string& message) {
  std::fputs(reporters::describe({"", message}, {}).c_str(), stderr);
  return static_cast<int>(ExitStatus::NotDone);
}

}  // namespace
}  // namespace scriptlint::app

int main(int argc, char** argv) {
  namespace app = scriptlint::app;
  // A closed pipe or a file size limit then fails the write, where we can answer for it.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(app::run(argc, argv));
  } catch (const app::UsageError& error) {
    return app::give_up(error.what());
  } catch (const std::system_error& error) {
    return app::give_up(error.what());
  } catch (const std::exception& error) {
    return app::give_up(std::string("internal error in scriptlint: ") + error.what());
  }
}
