#include "app/server/documents.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/notebook.h"
#include "app/roots.h"
#include "app/usage_error.h"
#include "reporters/presentation.h"

namespace scriptlint::app {

Documents::Documents(const FileSystem& below, Preferences preferences, unsigned threads)
    : files_(&below),
      preferences_(std::move(preferences)),
      controls_{.threads = threads, .cache = &cache_} {}

void Documents::update(const std::string& path, Document document, std::string text) {
  const bool is_new = open_.insert_or_assign(path, std::move(document)).second;
  files_.set_decoded(path, std::move(text));
  edited_.insert(path);
  is_stale_ = true;
  if (is_new) invalidate();
}

void Documents::close(const std::string& path) {
  open_.erase(path);
  files_.erase(path);
  invalidate();
}

void Documents::add_folder(const std::string& path) {
  preferences_.editor_folders.push_back(path);
  invalidate();
}

void Documents::remove_folder(const std::string& path) {
  std::erase(preferences_.editor_folders, path);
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

std::string Documents::path_of(const std::string& uri) const {
  for (const auto& [path, document] : open_) {
    if (std::ranges::count(document.cells, uri, &OpenCell::uri) > 0) return path;
  }
  return path_of_uri(uri).value_or("");
}

Documents::Location Documents::location_of(Span span) const {
  const SourceFile& file = *span.file;
  Location location{uri_of(file.path()), editor_position(file, span.begin),
                    editor_position(file, span.end)};
  const Cell* cell = file.cell_at(span.begin);
  if (cell == nullptr) return location;
  const Document* document = find(file.path());
  if (document == nullptr || cell->number > document->cells.size()) {
    // To the client this notebook's file is JSON.
    location.start = location.end = {cell->line_in_file - 1};
    return location;
  }
  const uint32_t first_line = editor_position(file, cell->offset).line;
  location.uri = document->cells[cell->number - 1].uri;
  location.start.line -= first_line;
  location.end.line -= first_line;
  return location;
}

Json Documents::changes_for(const Fix& fix) const {
  Json changes = Json::object();
  std::map<std::string, std::vector<Replacement>> in_notebooks;
  for (const Edit& edit : fix.edits) {
    if (edit.span.file->cells().empty()) {
      const Location at = location_of(edit.span);
      changes[at.uri].push_back(
          {{"range", range_between(at.start, at.end)}, {"newText", edit.replacement}});
    } else {
      in_notebooks[edit.span.file->path()].push_back(
          {edit.span.begin, edit.span.end, edit.replacement});
    }
  }
  // A cell is edited as `--fix` would edit it, with the same care for magics and for its last line.
  for (auto& [path, replacements] : in_notebooks) {
    const Document* document = find(path);
    if (document == nullptr || document->cells.empty()) return {};
    std::stable_sort(replacements.begin(), replacements.end(),
                     [](const Replacement& a, const Replacement& b) { return a.begin < b.begin; });
    const auto edited = rewrite_notebook(notebook_bytes(document->cells), replacements);
    if (!edited) return {};
    const std::vector<std::string> texts = cell_texts(*edited);
    for (size_t index = 0; index < texts.size(); ++index) {
      const OpenCell& cell = document->cells.at(index);
      if (texts[index] == cell.text) continue;
      const EditorPosition end = editor_position({"", cell.text}, cell.text.size());
      changes[cell.uri].push_back({{"range", range_between({}, end)}, {"newText", texts[index]}});
    }
  }
  return changes;
}

const Report& Documents::report() {
  refresh();
  return report_;
}

const Analysis& Documents::types_in(const std::string& path) {
  refresh();
  const auto [known, is_new] = typed_.try_emplace(path);
  if (!is_new) return known->second;
  for (OpenProject& open : projects_) {
    if (!open.project->is_selected(path)) continue;
    // The tasks that read this file did not note its types. Others may have noted another's.
    open.memory.forget(path);
    known->second = run(open, path);
    std::erase_if(known->second.typed_names,
                  [&](const script::TypedName& name) { return name.span.file->path() != path; });
  }
  return known->second;
}

Analysis Documents::run(OpenProject& open, const std::string& record_types_in) {
  Controls controls = controls_;
  controls.memory = &open.memory;
  controls.record_types_in = record_types_in;
  return analyze(open.workspace, *open.project, files_, controls);
}

void Documents::refresh() {
  if (!std::exchange(is_stale_, false)) return;
  typed_.clear();
  report_ = {};
  for (const std::string& path : std::exchange(edited_, {})) {
    for (OpenProject& open : projects_) {
      open.memory.forget(path);
      open.project->forget(path);
    }
  }
  // A faulty configuration may have been mended with no word from the editor.
  if (must_reopen_ || !failures_.empty()) reopen();
  for (OpenProject& open : projects_) merge_into(report_, run(open).report);
  fold_shared_remedies(report_);
  std::ranges::copy(failures_, std::back_inserter(report_.failures));
}

void Documents::reopen() {
  projects_.clear();
  failures_.clear();
  must_reopen_ = false;
  // Each project is opened on its own, so that one's faulty configuration silences no other.
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const UsageError& error) {
      failures_.push_back({"", error.what()});
    }
  };
  std::map<std::string, std::vector<std::string>> paths_by_root;
  for (const auto& document : open_) {
    const std::string& path = document.first;
    attempt([&] {
      const std::string folder = folder_of(path, files_);
      const std::string root = root_above(folder, preferences_, files_);
      paths_by_root[root.empty() ? folder : root].push_back(path);
    });
  }
  for (const auto& group : paths_by_root) {
    attempt([&] {
      for (Workspace& workspace : open_workspaces(group.second, preferences_, files_)) {
        std::unique_ptr<Project> project = open_project(workspace, files_, &cache_);
        projects_.push_back({std::move(workspace), std::move(project)});
      }
    });
  }
}

}  // namespace scriptlint::app
