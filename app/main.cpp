#include <cstdio>
#include <exception>
#include <string>
#include <system_error>
#include <vector>

#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"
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

ExitStatus run(const std::vector<std::string>& arguments) {
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  Options options = parse_options(static_cast<int>(argv.size()), argv.data());
  if (options.explain) options.answer = explanation(*options.explain);
  if (!options.answer.empty()) {
    print(stdout, options.answer);
    return ExitStatus::Clean;
  }
  options.preferences.working_folder = paths::absolute(".");
  options.preferences.environments = {paths::from_environment("VIRTUAL_ENV"),
                                      paths::from_environment("CONDA_PREFIX"),
                                      platform::environment_variable("PATH"),
                                      !platform::environment_variable("PRE_COMMIT").empty()};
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
  try {
    return static_cast<int>(app::run(scriptlint::platform::start(argc, argv)));
  } catch (const app::UsageError& error) {
    return app::give_up(error.what());
  } catch (const std::system_error& error) {
    return app::give_up(error.what());
  } catch (const std::exception& error) {
    return app::give_up(std::string("internal error in scriptlint: ") + error.what());
  }
}
