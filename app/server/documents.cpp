#include "app/server/documents.h"

#include <utility>

#include "app/usage_error.h"
#include "reporters/presentation.h"

namespace scriptlint::app {

Documents::Documents(const FileSystem& below, Preferences preferences, unsigned threads)
    : files_(&below),
      preferences_(std::move(preferences)),
      controls_{.threads = threads, .cache = &cache_} {}

void Documents::update(const std::string& path, Document document, std::string text) {
  open_[path] = std::move(document);
  files_.set_decoded(path, std::move(text));
  invalidate();
}

void Documents::close(const std::string& path) {
  open_.erase(path);
  files_.erase(path);
  invalidate();
}

const Documents::Document* Documents::find(const std::string& path) const {
  const auto found = open_.find(path);
  return found != open_.end() ? &found->second : nullptr;
}

std::string Documents::uri_of(const std::string& path) const {
  const Document* document = find(path);
  return document != nullptr ? document->uri : reporters::uri_of(path);
}

const Report& Documents::report() {
  refresh();
  return report_;
}

const Analysis& Documents::types_in(const std::string& path) {
  refresh();
  const auto [known, is_new] = typed_.try_emplace(path);
  if (!is_new) return known->second;
  Controls controls = controls_;
  controls.record_types_in = path;
  try {
    const Workspace workspace = open_workspaces({&path, 1}, preferences_, files_).front();
    known->second = analyze(workspace, files_, controls);
  } catch (const UsageError&) {
    // The report says what is wrong with the configuration; there are just no types.
  }
  return known->second;
}

void Documents::refresh() {
  if (!std::exchange(is_stale_, false)) return;
  typed_.clear();
  report_ = {};
  projects_.clear();

  std::vector<std::string> paths;
  paths.reserve(open_.size());
  for (const auto& [path, document] : open_) paths.push_back(path);
  try {
    for (const Workspace& workspace : open_workspaces(paths, preferences_, files_)) {
      Analysis analysis = analyze(workspace, files_, controls_);
      projects_.push_back(std::move(analysis.project));
      merge_into(report_, std::move(analysis.report));
    }
  } catch (const UsageError& error) {
    report_.failures.push_back({"", error.what()});
  }
}

}  // namespace scriptlint::app
