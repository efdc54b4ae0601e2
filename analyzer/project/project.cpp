#include "analyzer/project/project.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "analyzer/project/discovery.h"
#include "analyzer/project/imports.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/encoding.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/flat_map.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/memo.h"
#include "analyzer/source/notebook.h"
#include "analyzer/source/path.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/word_filter.h"
#include "analyzer/syntax/words.h"

namespace scriptlint {
namespace {

ProjectOptions with_absolute_paths(ProjectOptions options) {
  if (!options.root.empty()) options.root = paths::absolute(options.root);
  for (std::string& path : options.paths) path = paths::absolute(path);
  for (std::string& path : options.search_paths) path = paths::absolute(path);
  return options;
}

/// Sets the parts of a key apart. No path holds it.
constexpr std::string_view nul("\0", 1);

}  // namespace

/// Asks the file system each question once, though every run of a program asks it again.
class RememberedFiles final : public FileSystem {
 public:
  explicit RememberedFiles(const FileSystem& files) : files_(files) {}

  FileKind kind(const std::string& path) const override {
    return kinds_.get(path, [&] { return files_.kind(path); });
  }
  Read<std::vector<FolderEntry>> list(const std::string& folder) const override {
    return listings_.get(folder, [&] { return files_.list(folder); });
  }
  std::string real_path(const std::string& path) const override {
    return real_paths_.get(path, [&] { return files_.real_path(path); });
  }
  Read<std::string> read(const std::string& path) const override { return files_.read(path); }
  bool is_decoded(const std::string& path) const override { return files_.is_decoded(path); }

 private:
  const FileSystem& files_;
  mutable Memo<FileKind> kinds_;
  mutable Memo<Read<std::vector<FolderEntry>>> listings_;
  mutable Memo<std::string> real_paths_;
};

struct Project::State {
  /// One file, read at most once.
  struct Slot {
    std::once_flag loaded;
    /// Kept even when it could not be decoded, for the problem's span to point into.
    std::shared_ptr<const ParsedFile> file;
    bool is_usable = false;
    std::once_flag is_filtered;
    syntax::WordFilter words;
  };

  State(const FileSystem& files, ProjectOptions given)
      : files(files),
        options(with_absolute_paths(std::move(given))),
        layout(options.layout ? *options.layout : discover(files, options)),
        imports(files, layout, options.search_paths, options.repository) {
    for (const FileProblem& problem : layout.problems) record(problem);
    for (const std::string& path : layout.files) own_slots.add(path) = std::make_unique<Slot>();
  }

  const RememberedFiles files;
  const ProjectOptions options;
  const Layout layout;
  const ImportResolver imports;

  /// Every task resolves the same imports.
  Memo<std::optional<ModuleLocation>> top_levels;
  Memo<std::optional<ModuleLocation>> submodules;
  Memo<std::optional<ModuleLocation>> relatives;
  Memo<std::string> module_names;
  Memo<std::string> versions;

  /// One for each of `layout.files`, in order. Its keys never change, so the threads need no lock
  /// to find the files that they ask for most.
  NameTable<std::unique_ptr<Slot>> own_slots;
  std::atomic<size_t> words_sought = 0;
  std::mutex mutex;
  std::unordered_map<std::string, Slot> other_slots;
  /// By path and offset.
  std::map<std::pair<std::string, uint32_t>, FileProblem> problems;

  void record(const FileProblem& problem) {
    const std::lock_guard lock(mutex);
    problems.emplace(std::pair(problem.path, problem.span.begin), problem);
  }

  Slot& slot_of(const std::string& path) {
    if (const auto* own = own_slots.find(path)) return **own;
    const std::lock_guard lock(mutex);
    return other_slots[path];
  }

  const ParsedFile* open(const std::string& path) {
    ReadLog::note(path);
    return open(path, slot_of(path));
  }

  const ParsedFile* open(const std::string& path, Slot& slot) {
    std::call_once(slot.loaded, [&] { load(path, slot); });
    return slot.is_usable ? slot.file.get() : nullptr;
  }

  void load(const std::string& path, Slot& slot) {
    using enum FileProblem::Kind;
    auto [bytes, error] = files.read(path);
    // Code that the program generates has a path, but no file.
    if (error && !own_slots.contains(path) && files.kind(path) == FileKind::Missing) return;
    if (error) return record({error->is_over_limit ? OverLimit : Unreadable, path, error->message});

    Decoded decoded = files.is_decoded(path) && !is_notebook(path)
                          ? decode_utf8(std::move(bytes))
                          : decode_file(path, std::move(bytes));
    slot.file = options.cache
                    ? options.cache->get(path, std::move(decoded.text), decoded.cells)
                    : std::make_shared<ParsedFile>(path, std::move(decoded.text), decoded.cells);
    slot.is_usable = !decoded.error;
    if (decoded.error) {
      const uint32_t offset = decoded.error->offset;
      record({InvalidPython, path, decoded.error->message, {&slot.file->source(), offset, offset}});
    }
  }
};

Project::Project(const FileSystem& files, ProjectOptions options)
    : state_(std::make_unique<State>(files, std::move(options))) {}

Project::~Project() = default;

const std::string& Project::root() const { return state_->layout.roots.front(); }

std::vector<std::string> Project::readable_folders() const {
  std::vector<std::string> folders = state_->layout.roots;
  std::ranges::copy(state_->options.search_paths, std::back_inserter(folders));
  return folders;
}

const std::string& Project::installed_version(std::string_view names) const {
  return state_->versions.get(names, [&]() -> std::string {
    constexpr std::string_view suffix = ".dist-info";
    for (const std::string& folder : readable_folders()) {
      for (const FolderEntry& entry : file_system().list(folder).value) {
        const std::string& name = entry.name;
        const size_t dash = name.find('-');
        if (name.ends_with(suffix) && is_among(name.substr(0, dash), names))
          return name.substr(dash + 1, name.size() - suffix.size() - dash - 1);
      }
    }
    return "";
  });
}

bool Project::has_search_paths() const { return !state_->options.search_paths.empty(); }

const FileSystem& Project::file_system() const { return state_->files; }

const std::vector<std::string>& Project::files() const { return state_->layout.files; }

bool Project::is_selected(std::string_view path) const {
  const auto holds_it = [&](const std::string& folder) { return paths::is_within(path, folder); };
  return (!is_dependency(path) || is_data_file(path)) &&
         std::ranges::any_of(state_->layout.selected, holds_it) &&
         std::ranges::none_of(state_->options.nested_roots, holds_it);
}

bool Project::selects_data_file() const {
  return std::ranges::any_of(state_->layout.selected, is_data_file);
}

bool Project::is_dependency(std::string_view path) const {
  return !state_->own_slots.contains(path);
}

const SourceFile* Project::source(const std::string& path) const {
  const ParsedFile* file = state_->open(path);
  return file ? &file->source() : nullptr;
}

std::vector<const SourceFile*> Project::files_with_word(std::string_view word) const {
  // A file's filter costs as much as this many searches of its text.
  constexpr size_t most_searches = 12;
  const bool filters = ++state_->words_sought > most_searches && !word.empty() &&
                       std::ranges::all_of(word, syntax::is_word_byte);
  const HashedName hashed(word);
  std::vector<const SourceFile*> found;
  const auto* own = state_->own_slots.begin();
  for (const std::string& path : files()) {
    State::Slot& slot = *(own++)->second;
    const ParsedFile* const file = state_->open(path, slot);
    if (file == nullptr) continue;
    if (filters) {
      std::call_once(slot.is_filtered,
                     [&] { slot.words = syntax::WordFilter(file->source().text()); });
      if (!slot.words.may_have(hashed)) continue;
    }
    if (syntax::has_word(file->source().text(), word)) found.push_back(&file->source());
  }
  return found;
}

const syntax::Tree* Project::tree(const std::string& path) const {
  using enum FileProblem::Kind;
  const ParsedFile* file = state_->open(path);
  if (!file) return nullptr;
  const syntax::Tree& tree = file->tree();
  if (!tree.error) return &tree;
  const syntax::SyntaxError& error = *tree.error;
  state_->record(
      {error.is_over_limit ? OverLimit : InvalidPython, path, error.message, error.span});
  for (const syntax::SyntaxError& later : tree.later_errors) {
    state_->record({InvalidPython, path, later.message, later.span});
  }
  return tree.body.empty() || !is_selected(path) ? nullptr : &tree;
}

std::vector<FileProblem> Project::problems() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<FileProblem> problems;
  problems.reserve(state_->problems.size());
  for (const auto& [path, problem] : state_->problems) problems.push_back(problem);
  return problems;
}

void Project::forget(const std::string& path) {
  if (auto* own = state_->own_slots.find(path)) *own = std::make_unique<State::Slot>();
  state_->other_slots.erase(path);
  std::erase_if(state_->problems, [&](const auto& each) { return each.second.path == path; });
}

const std::optional<ModuleLocation>& Project::find_top_level(std::string_view name,
                                                             std::string_view importer) const {
  return state_->top_levels.get(Joined{name, nul, importer},
                                [&] { return state_->imports.find_top_level(name, importer); });
}

const std::optional<ModuleLocation>& Project::find_submodule(const ModuleLocation& package,
                                                             std::string_view name) const {
  Joined key{name};
  for (const std::string& folder : package.folders) {
    key.append(nul);
    key.append(folder);
  }
  return state_->submodules.get(key,
                                [&] { return state_->imports.find_in(package.folders, name); });
}

const std::optional<ModuleLocation>& Project::find_relative(int level,
                                                            std::string_view importer) const {
  return state_->relatives.get(Joined{std::to_string(level), nul, importer},
                               [&] { return state_->imports.find_relative(level, importer); });
}

const std::string& Project::module_name(std::string_view path) const {
  return state_->module_names.get(path, [&] { return state_->imports.module_name(path); });
}

}  // namespace scriptlint
