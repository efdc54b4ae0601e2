#include "analyzer/eval/imports/import_graph.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/patches.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/flat_map.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::eval {

struct ImportGraph::File {
  /// Each part is worked out when it is first needed.
  struct Contents {
    std::once_flag scanned, linked, linked_with_functions, searched, listed, probed;
    bool is_scanned = false;
    Outline outline;
    Memo<bool> texts_sought;
    std::vector<File*> imports;
    Memo<std::vector<File*>> imports_by_statement;
    std::vector<File*> imports_with_functions;
    std::vector<Link> links;
    bool patches = false;
    bool may_import_by_value = false;
    std::vector<Writer> writers;
  };
  enum class Answer : uint8_t { Unasked, No, Yes };

  std::string path;
  bool is_first_party = false;
  std::unique_ptr<Contents> contents = std::make_unique<Contents>();
  std::atomic<Answer> has_side_effects = Answer::Unasked;
};

/// Where a module's name leads from one folder.
struct ImportGraph::Resolved {
  std::vector<File*> files;
  std::optional<ModuleLocation> location;
};

ImportGraph::ImportGraph(const Project& project) : project_(project) {}

ImportGraph::~ImportGraph() = default;

ImportGraph::File& ImportGraph::file(const std::string& path) {
  return *files_.get(path, [&] {
    auto made = std::make_unique<File>();
    made->path = path;
    made->is_first_party = !project_.is_dependency(path) ||
                           (paths::is_within(path, project_.root()) &&
                            path.find("-packages/", project_.root().size()) == std::string::npos);
    return made;
  });
}

const std::string& ImportGraph::path_of(const File& file) { return file.path; }

bool ImportGraph::is_first_party(const File& file) { return file.is_first_party; }

const Outline& ImportGraph::outline(File& file) {
  std::call_once(file.contents->scanned, [&] {
    const ReadLog unlogged;
    if (const SourceFile* source = project_.source(file.path))
      file.contents->outline = outline_of(source->text());
    file.contents->is_scanned = true;
    const std::lock_guard lock(mutex_);
    all_.push_back(&file);
  });
  return file.contents->outline;
}

bool ImportGraph::top_level_has(File& file, std::string_view text) {
  const std::string& code = outline(file).top_level;
  const auto is_there = [&] { return search(code, text) != std::string_view::npos; };
  // Below this, a search is quicker than a look-up.
  constexpr size_t short_code = 256;
  return code.size() < short_code ? is_there() : file.contents->texts_sought.get(text, is_there);
}

const ImportGraph::Resolved& ImportGraph::resolve(const File& importer, const ImportLine& line) {
  // A folder's files find the same modules, but that none of them finds itself.
  const bool names_itself = paths::name(importer.path).starts_with(package_of(line.module));
  const Joined key{names_itself ? importer.path : paths::parent(importer.path), "\n",
                   std::to_string(line.level), line.module};
  return *resolved_.get(key, [&] {
    auto found = std::make_unique<Resolved>();
    const auto step = [&](const std::optional<ModuleLocation>& next) {
      found->location = next;
      if (next && !next->file.empty()) found->files.push_back(&file(next->file));
    };
    std::string_view rest = line.module;
    const auto take = [&] {
      const std::string_view part = package_of(rest);
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
      return part;
    };
    if (line.level > 0) {
      step(project_.find_relative(line.level, importer.path));
    } else {
      step(project_.find_top_level(take(), importer.path));
    }
    while (found->location && !rest.empty())
      step(project_.find_submodule(*found->location, take()));
    return found;
  });
}

std::vector<ImportGraph::File*> ImportGraph::imports(File& importer, const ImportLine& line) {
  if (line.level == 0 &&
      (is_modelled_package(package_of(line.module)) || has_stand_in(package_of(line.module))))
    return {};
  const Resolved& found = resolve(importer, line);
  std::vector<File*> files = found.files;
  for (const ImportLine::Name& imported : line.names) {
    if (imported.name.empty() || !found.location || found.location->folders.empty()) break;
    const auto& child = project_.find_submodule(*found.location, imported.name);
    if (child && !child->file.empty()) files.push_back(&file(child->file));
  }
  return files;
}

const std::vector<ImportGraph::File*>& ImportGraph::imports(File& importer, bool with_functions) {
  File::Contents& contents = *importer.contents;
  std::vector<File*>& files = with_functions ? contents.imports_with_functions : contents.imports;
  std::call_once(with_functions ? contents.linked_with_functions : contents.linked, [&] {
    if (with_functions) files = imports(importer);
    for (const ImportLine& line : outline(importer).imports) {
      if (line.is_in_function != with_functions) continue;
      for (File* imported : imports(importer, line)) {
        if (!with_functions) contents.links.push_back({imported, line.is_conditional});
        if (imported != &importer && std::ranges::count(files, imported) == 0)
          files.push_back(imported);
      }
    }
  });
  return files;
}

const std::vector<ImportGraph::File*>& ImportGraph::imports(File& importer,
                                                            const ast::Stmt& statement) {
  const auto* const from = statement.as<ast::ImportFrom>();
  Joined key{from ? std::to_string(from->level) : "", from ? from->module : ""};
  for (const ast::ImportedName& name : from ? from->names : statement.to<ast::Import>().names) {
    key.append(" ");
    key.append(name.name.text);
  }
  return importer.contents->imports_by_statement.get(key, [&] {
    std::vector<File*> files;
    for (const ImportLine& line : lines_of(statement))
      std::ranges::copy(imports(importer, line), std::back_inserter(files));
    return files;
  });
}

const std::vector<ImportGraph::Link>& ImportGraph::links(File& importer) {
  imports(importer);
  return importer.contents->links;
}

bool ImportGraph::may_import_by_value(File& file) {
  constexpr std::array loaders{"import_module",    "__import__",  "spec_from_file_location",
                               "SourceFileLoader", "load_source", "run_path",
                               "resolve_name",     "pydoc",       "hydra",
                               "hyperpyyaml",      "mmengine",    "hub.load",
                               "sys.path",         "exec"};
  std::call_once(file.contents->probed, [&] {
    const ReadLog unlogged;
    const SourceFile* const source = project_.source(file.path);
    file.contents->may_import_by_value =
        source && std::ranges::any_of(loaders, [&](const char* name) {
          return syntax::has_word(source->text(), name);
        });
  });
  return file.contents->may_import_by_value;
}

bool ImportGraph::patches(File& file) {
  std::call_once(file.contents->searched, [&] {
    const ReadLog unlogged;
    const std::string_view package =
        file.is_first_party ? "" : package_of(project_.module_name(file.path));
    const syntax::Tree* const tree =
        may_patch(outline(file), package) ? project_.tree(file.path) : nullptr;
    file.contents->patches =
        tree && patches_other_modules(tree->body, outline(file).imports, package);
  });
  return file.contents->patches;
}

bool ImportGraph::has_side_effects(File& start) {
  using enum File::Answer;
  if (const File::Answer known = start.has_side_effects; known != Unasked) return known == Yes;
  std::vector<File*> reached{&start};
  PointerSet seen;
  seen.insert(&start);
  for (size_t next = 0; next < reached.size(); ++next) {
    File& each = *reached[next];
    if (each.has_side_effects == No) continue;
    if (each.has_side_effects == Yes || patches(each)) {
      start.has_side_effects = Yes;
      return true;
    }
    // Of an installed package, only what the project itself imports is searched.
    if (!each.is_first_party) continue;
    for (File* imported : imports(each)) {
      if (seen.insert(imported)) reached.push_back(imported);
    }
  }
  for (File* each : reached) each->has_side_effects = No;
  return false;
}

const std::vector<ImportGraph::Writer>& ImportGraph::writers(File& file) {
  std::call_once(file.contents->listed, [&] {
    const syntax::Tree* const tree = project_.tree(file.path);
    for (const ast::Stmt* statement : tree ? tree->body : ast::Block{}) {
      const auto* const function = statement->as<ast::FunctionDef>();
      if (function == nullptr) continue;
      const Writes writes = writes_of(*function);
      for (const auto* globals : {&writes.patched, &writes.filled}) {
        for (const std::string_view global : *globals)
          file.contents->writers.push_back({function->name.text, global});
      }
    }
  });
  return file.contents->writers;
}

size_t ImportGraph::digest_of(File& file) {
  std::string all = outline(file).top_level;
  // Only its words are ever searched, so an edit that moves lines changes nothing.
  const auto are_blank = [](char first, char second) { return first == '\n' && second == '\n'; };
  all.erase(std::unique(all.begin(), all.end(), are_blank), all.end());
  for (const ImportLine& line : outline(file).imports) {
    all += fmt::format("\n{}{}", line.level, line.module);
    for (const ImportLine::Name& name : line.names) all.append(" ").append(name.name);
  }
  return std::hash<std::string>{}(all);
}

void ImportGraph::forget(const std::string& path) {
  File& edited = file(path);
  if (edited.contents->is_scanned && std::ranges::count(edited_, &edited, &Edited::file) == 0)
    edited_.push_back({&edited, digest_of(edited), has_side_effects(edited)});
  std::erase(all_, &edited);
  edited.contents = std::make_unique<File::Contents>();
}

ImportGraph::Change ImportGraph::take_change() {
  if (edited_.empty()) return Change::None;
  for (File* each : all_) each->has_side_effects = File::Answer::Unasked;
  for (const Edited& edited : edited_) edited.file->has_side_effects = File::Answer::Unasked;
  Change change = Change::None;
  for (const Edited& edited : std::exchange(edited_, {})) {
    if (digest_of(*edited.file) != edited.digest) change = std::max(change, Change::Outlines);
    if (has_side_effects(*edited.file) != edited.has_side_effects) change = Change::SideEffects;
  }
  return change;
}

}  // namespace scriptlint::eval
