// From a file's bytes to the report in every format. The input's size picks the release and target.

#include "analyzer/source/file_system.h"
#include "app/analysis.h"
#include "fuzz/fuzz.h"
#include "reporters/reporters.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  Overlay files;
  files.set("/project/model.py", std::string(fuzz::as_text(data, size)));

  app::Workspace workspace{.project = {.paths = {"/project"}, .root = "/project"}};
  const auto releases = torch::known_releases();
  workspace.settings.root = "/project";
  workspace.settings.scope = EntryScope::Modules;
  workspace.settings.torch_version = releases[size % releases.size()]->version();
  if (const size_t target = size / releases.size() % 16; target < target_names.size()) {
    workspace.settings.target = static_cast<Target>(target);
  }

  const app::Analysis analysis = app::analyze(workspace, files, {.threads = 1});
  for (const Failure& failure : analysis.report.failures) {
    fuzz::require(!failure.message.starts_with("internal error"), failure.message.c_str());
  }
  for (const Diagnostic& diagnostic : analysis.report.diagnostics) {
    fuzz::require_in_file(diagnostic.span);
  }
  for (size_t format = 0; format < reporters::format_names.size(); ++format) {
    const std::string output =
        reporters::render(analysis.report, static_cast<reporters::Format>(format),
                          {.working_folder = "/project", .verbose = true});
    fuzz::require(output.find('\x1b') == std::string::npos, "output has no terminal escapes");
  }
  return 0;
}
