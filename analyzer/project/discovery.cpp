#include "analyzer/project/discovery.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analyzer/project/git_index.h"
#include "analyzer/project/ignore.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/notebook.h"
#include "analyzer/source/path.h"
#include "analyzer/source/word_list.h"

namespace scriptlint {
namespace {

bool has(const FileSystem& files, std::string_view folder, std::string_view name) {
  return files.kind(paths::join(folder, name)) != FileKind::Missing;
}

bool has(const std::vector<FolderEntry>& entries, std::string_view name) {
  return std::ranges::binary_search(entries, name, std::less<>(), &FolderEntry::name);
}

/// Whether a folder of this name holds tools' files or installed packages.
bool is_foreign_folder(std::string_view name) {
  static constexpr std::string_view names[] = {
      ".direnv",       ".eggs",        ".git",         ".hg",           ".ipynb_checkpoints",
      ".mypy_cache",   ".nox",         ".pixi",        ".pytest_cache", ".ruff_cache",
      ".svn",          ".tox",         ".venv",        "__pycache__",   "__pypackages__",
      "dist-packages", "node_modules", "site-packages"};
  return std::ranges::find(names, name) != std::end(names);
}

/// Where exclusions are relative to: the root, or else the deepest folder that holds every path.
std::string base_of_excludes(const FileSystem& files, const ProjectOptions& options) {
  if (!options.root.empty() || options.paths.empty()) return options.root;
  std::string_view base = options.paths.front();
  if (files.kind(options.paths.front()) != FileKind::Folder) base = paths::parent(base);
  for (const std::string& path : options.paths) {
    while (!paths::is_within(path, base)) base = paths::parent(base);
  }
  return std::string(base);
}

class Walker {
 public:
  Walker(const FileSystem& files, const ProjectOptions& options, Layout& layout)
      : files_(files),
        excludes_(options.excludes),
        base_(base_of_excludes(files, options)),
        layout_(layout) {}

  bool is_excluded(const std::string& path, bool is_folder) const {
    return paths::is_within(path, base_) &&
           excludes_.covers(paths::relative(path, base_), is_folder);
  }

  /// A folder that the user names is entered even if git ignores it.
  void walk_from(const std::string& folder) {
    if (visited_.contains(folder)) return;
    ignores_.clear();
    inherit_ignores(folder);
    walk(folder, true, false);
  }

 private:
  struct FolderIgnores {
    std::string folder;
    IgnoreList list;
  };

  void read_ignores(std::string_view folder, std::string_view name) {
    const Read<std::string> file = files_.read(paths::join(folder, name));
    ignores_.push_back({std::string(folder), IgnoreList::from_file(file.value)});
  }

  /// Reads the `.gitignore` files above a folder, as far as its repository's top. Those that ignore
  /// the folder itself were overruled when the user named it, so then none counts.
  void inherit_ignores(std::string_view folder) {
    std::vector<std::string_view> chain{folder};
    while (!has(files_, chain.back(), ".git")) {
      if (chain.back() == "/") return;
      chain.push_back(paths::parent(chain.back()));
    }
    for (size_t above = chain.size() - 1; above > 0; --above) {
      if (above == chain.size() - 1) read_ignores(chain[above], ".git/info/exclude");
      read_ignores(chain[above], ".gitignore");
      if (is_ignored(chain[above - 1], true)) return ignores_.clear();
    }
  }

  bool is_ignored(std::string_view path, bool is_folder) const {
    for (auto level = ignores_.rbegin(); level != ignores_.rend(); ++level) {
      const auto decision = level->list.decide(paths::relative(path, level->folder), is_folder);
      if (decision) return *decision;
    }
    return false;
  }

  /// Whether git tracks the file, or one in the folder. `.gitignore` does not apply to those.
  bool is_tracked(const std::string& path, bool is_folder) {
    std::string_view top = paths::parent(path);
    while (top != "/" && !tracked_.contains(top) && !has(files_, top, ".git")) {
      top = paths::parent(top);
    }
    auto known = tracked_.find(top);
    if (known == tracked_.end()) {
      known = tracked_.emplace(top, tracked_paths(files_, std::string(top))).first;
    }
    const std::string name = std::string(paths::relative(path, top)) + (is_folder ? "/" : "");
    const auto first = std::ranges::lower_bound(known->second, name);
    return first != known->second.end() && (is_folder ? first->starts_with(name) : *first == name);
  }

  bool is_selected(const std::string& path) const {
    return std::ranges::any_of(layout_.selected,
                               [&](const auto& given) { return paths::is_within(path, given); });
  }

  void walk(const std::string& folder, bool is_start, bool is_in_ignored) {
    const auto [entries, error] = files_.list(folder);
    if (error && is_selected(folder)) {
      layout_.problems.push_back({FileProblem::Kind::Unreadable, folder, error->message});
    }
    const bool is_environment = has(entries, "pyvenv.cfg") || has(entries, "conda-meta");
    // `python -m venv .` makes the project's own folder an environment.
    if (is_environment && !is_start) return;
    // Only its tracked files are taken, so it is walked again if the user names it.
    if (!is_in_ignored) visited_.insert(folder);
    if (has(entries, "pyproject.toml") || has(entries, "setup.py") ||
        has(entries, "scriptlint.toml")) {
      layout_.package_folders.push_back(folder);
    }

    const size_t inherited = ignores_.size();
    if (has(entries, ".git")) read_ignores(folder, ".git/info/exclude");
    if (has(entries, ".gitignore")) read_ignores(folder, ".gitignore");
    for (const FolderEntry& entry : entries) visit(folder, entry, is_in_ignored);
    ignores_.resize(inherited);
  }

  void visit(const std::string& folder, const FolderEntry& entry, bool is_in_ignored) {
    // As in git, links to folders are not followed, so no walk can loop.
    const bool is_folder = entry.kind == FileKind::Folder;
    const bool is_source = entry.name.ends_with(".py") || is_notebook(entry.name);
    if (is_folder ? entry.is_link || is_foreign_folder(entry.name) : !is_source) return;
    // A link may lead to a file that only other machines have, and macOS leaves `._x.py` about.
    if ((entry.is_link && entry.kind == FileKind::Missing) || entry.name.starts_with(".#") ||
        entry.name.starts_with("._")) {
      return;
    }
    const std::string path = paths::join(folder, entry.name);
    is_in_ignored = is_in_ignored || is_ignored(path, is_folder);
    if (is_excluded(path, is_folder) || (is_in_ignored && !is_tracked(path, is_folder))) return;

    if (is_folder) {
      if (!visited_.contains(path)) walk(path, false, is_in_ignored);
    } else if (entry.kind == FileKind::File) {
      layout_.files.push_back(path);
    } else if (is_selected(path)) {
      const auto error = files_.read(path).error;
      if (error) layout_.problems.push_back({FileProblem::Kind::Unreadable, path, error->message});
    }
  }

  const FileSystem& files_;
  IgnoreList excludes_;
  std::string base_;
  Layout& layout_;
  /// From the outermost folder inwards.
  std::vector<FolderIgnores> ignores_;
  std::set<std::string> visited_;
  /// By the top of each repository.
  std::map<std::string, std::vector<std::string>, std::less<>> tracked_;
};

std::vector<std::string> find_roots(const FileSystem& files, const ProjectOptions& options) {
  std::vector<std::string> roots;
  if (!options.root.empty()) roots.push_back(options.root);
  for (const std::string& path : options.paths) {
    const auto holds_path = [&](const std::string& root) { return paths::is_within(path, root); };
    const FileKind kind = files.kind(path);
    if (kind == FileKind::Missing || std::ranges::any_of(roots, holds_path)) continue;
    roots.emplace_back(kind == FileKind::Folder ? path : paths::parent(path));
  }
  return roots;
}

}  // namespace

bool is_data_file(std::string_view path) {
  return is_among(last_name(path), "yaml yml json toml ini cfg gin");
}

Layout discover(const FileSystem& files, const ProjectOptions& options) {
  Layout layout{.roots = find_roots(files, options)};
  const bool has_root = !layout.roots.empty();
  if (!has_root)
    layout.roots.emplace_back(options.paths.empty() ? "/" : paths::parent(options.paths[0]));

  Walker walker(files, options, layout);
  std::vector<std::string> folders = has_root ? layout.roots : std::vector<std::string>();
  for (const std::string& path : options.paths) {
    const FileKind kind = files.kind(path);
    if (walker.is_excluded(path, kind == FileKind::Folder)) continue;
    layout.selected.push_back(path);
    if (kind == FileKind::Folder) {
      folders.push_back(path);
    } else if (kind == FileKind::File) {
      if (!is_data_file(path)) layout.files.push_back(path);
    } else if (const auto error = files.read(path).error) {
      layout.problems.push_back({FileProblem::Kind::Unreadable, path, error->message});
    }
  }
  for (const std::string& folder : folders) walker.walk_from(folder);

  std::ranges::sort(layout.files);
  layout.files.erase(std::unique(layout.files.begin(), layout.files.end()), layout.files.end());
  return layout;
}

}  // namespace scriptlint
