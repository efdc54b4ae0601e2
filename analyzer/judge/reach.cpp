#include "analyzer/judge/reach.h"

#include <algorithm>

#include "analyzer/judge/text_search.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/path.h"

namespace scriptlint::judging {

Reach::Reach(const Project& project, eval::ImportGraph& graph)
    : project_(project),
      graph_(graph),
      is_all_selected_(project.selects_data_file() ||
                       std::ranges::all_of(project.files(), [&](const std::string& path) {
                         return project.is_selected(path);
                       })) {}

bool Reach::may_import(File& importer, const std::function<bool(File&)>& is_wanted,
                       Answers& known) {
  if (const bool* answer = known.find(&importer)) return *answer;
  std::vector<File*> reached{&importer};
  PointerSet seen;
  seen.insert(&importer);
  for (size_t next = 0; next < reached.size(); ++next) {
    File& file = *reached[next];
    const bool* const answer = known.find(&file);
    if (answer && !*answer) continue;
    if (answer != nullptr || is_wanted(file)) return known[&importer] = true;
    for (File* imported : graph_.imports(file, /*with_functions=*/true)) {
      const bool* const settled = known.find(imported);
      if ((!settled || *settled) && eval::ImportGraph::is_first_party(*imported) &&
          seen.insert(imported))
        reached.push_back(imported);
    }
  }
  for (File* file : reached) known[file] = false;
  return false;
}

const std::vector<Reach::File*>& Reach::files_mentioning(std::string_view name) {
  return mentions_.get(name, [&] {
    std::vector<File*> files;
    for (const SourceFile* source : project_.files_with_word(name))
      files.push_back(&graph_.file(source->path()));
    return files;
  });
}

const std::vector<std::string>& Reach::files_calling(const std::string& path,
                                                     std::string_view name) {
  return callers_.get(path + '\n' + std::string(name), [&] {
    const ReadLog unlogged;
    File* const definer = &graph_.file(path);
    const auto is_definer = [&](File& each) { return &each == definer; };
    Answers known;
    std::vector<std::string> paths;
    for (File* other : files_mentioning(name)) {
      if (other == definer || !may_import(*other, is_definer, known)) continue;
      const std::string& caller = eval::ImportGraph::path_of(*other);
      if (mentions(project_.source(caller)->text(), name)) paths.push_back(caller);
    }
    return paths;
  });
}

bool Reach::may_import(const std::string& importer, const std::string& path) {
  Answers known;
  File* const wanted = &graph_.file(path);
  return may_import(
      graph_.file(importer), [&](File& each) { return &each == wanted; }, known);
}

size_t Reach::patches_behind(const std::string& path) {
  std::vector<File*> reached{&graph_.file(path)};
  PointerSet seen;
  seen.insert(reached.front());
  size_t hash = 0;
  for (size_t next = 0; next < reached.size(); ++next) {
    File& file = *reached[next];
    if (!graph_.has_side_effects(file)) continue;
    if (graph_.patches(file)) hash += std::hash<std::string>{}(eval::ImportGraph::path_of(file));
    if (!eval::ImportGraph::is_first_party(file)) continue;
    for (File* imported : graph_.imports(file)) {
      if (seen.insert(imported)) reached.push_back(imported);
    }
  }
  return hash;
}

bool Reach::may_read_selection(const std::string& path) {
  if (is_all_selected_) return true;
  const auto is_wanted = [&](File& file) {
    return project_.is_selected(eval::ImportGraph::path_of(file)) ||
           graph_.may_import_by_value(file);
  };
  const std::lock_guard lock(mutex_);
  return may_import(graph_.file(path), is_wanted, reads_selection_);
}

}  // namespace scriptlint::judging
