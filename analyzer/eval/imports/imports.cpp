#include "analyzer/eval/imports/imports.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/deferred.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/import_context.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/imports/registries.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/files/module_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/walk.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::eval {
namespace {

SourceModule* as_source_module(Value value) {
  return value && value->is<Module>() ? static_cast<SourceModule*>(value) : nullptr;
}

SourceModule& module_at(Interpreter& in, const ModuleLocation& location) {
  const std::string& path = location.file.empty() ? location.folders.at(0) : location.file;
  SourceModule*& module = in.modules().by_path[path];
  if (module == nullptr) {
    module = &blank_module(
        in, in.project().module_name(location.file.empty() ? path + "/__init__.py" : path));
    module->location = location;
    module->is_dependency = in.project().is_dependency(path);
    in.modules().all.push_back(module);
  }
  return *module;
}

Value submodule(Interpreter& in, Value package, std::string_view name) {
  if (as_graph_value(package)) return find_attribute(in, package, name);
  if (const auto* external = package->as<External>()) {
    return find_library_value(in, external->name, name);
  }
  const SourceModule* const source = as_source_module(package);
  if (source == nullptr || source->location.folders.empty()) return nullptr;
  if (source->is_dependency && is_unread_subpackage(Joined{source->name, ".", name}))
    return find_library_value(in, source->name, name);
  const auto& location = in.project().find_submodule(source->location, name);
  return location ? &module_at(in, *location) : nullptr;
}

Value descend(Interpreter& in, Value package, std::string_view dotted_name) {
  if (package && package->is<External>() && !dotted_name.empty()) {
    // In one step, since a function may hide the module that it comes from.
    return submodule(in, package, dotted_name);
  }
  while (package != nullptr && !dotted_name.empty()) {
    const size_t dot = std::min(dotted_name.find('.'), dotted_name.size());
    package = submodule(in, package, dotted_name.substr(0, dot));
    dotted_name.remove_prefix(std::min(dot + 1, dotted_name.size()));
  }
  return package;
}

Value top_level(Interpreter& in, std::string_view name, std::string_view importer) {
  if (is_modelled_package(name)) return find_library_value(in, name);
  const auto& location = in.project().find_top_level(name, importer);
  const bool is_own =
      location && !location->file.empty() && !in.project().is_dependency(location->file);
  if (!is_own && is_standard_module(name)) return find_library_value(in, name);
  if (!is_own && has_stand_in(name) &&
      (location || !in.frames().is_trying || !in.project().has_search_paths()))
    return find_library_value(in, name);
  if (const auto added = find_on_added_path(in, name, location.has_value()))
    return &module_at(in, *added);
  if (!is_own && is_graph_library(name) && (location || !in.frames().is_trying)) {
    return graph_library_value(in, std::string(name));
  }
  if (location) return &module_at(in, *location);
  // A module that has run is in `sys.modules`, even where the importer's folder does not lead to
  // it.
  const std::vector<SourceModule*>& all = in.modules().all;
  const auto loaded = std::ranges::find_if(
      all, [&](const SourceModule* module) { return module->has_started && module->name == name; });
  Value registered = registered_module(in, name);
  return registered || loaded == all.end() ? registered : *loaded;
}

std::string written_name(const ast::ImportFrom& statement) {
  return std::string(statement.level, '.').append(statement.module);
}

/// Whether a file may bind a name at its top level. This spares us parsing most of the files behind
/// a star import.
bool may_bind(Interpreter& in, const std::string& path, std::string_view name) {
  ImportGraph& graph = import_graph(in);
  const Outline& outline = graph.outline(graph.file(path));
  ReadLog::note(ImportGraph::outlines);
  const auto binds = [&](const ImportLine::Name& imported) {
    return imported.bound == name || imported.bound == "*";
  };
  return syntax::has_word(outline.top_level, lower_case(name)) ||
         syntax::has_word(outline.top_level, "globals") ||
         std::ranges::any_of(outline.imports, [&](const ImportLine& line) {
           return !line.is_in_function && std::ranges::any_of(line.names, binds);
         });
}

bool is_exported(Interpreter& in, SourceModule& module, std::string_view name) {
  Value all = module.globals->variables.contains("__all__")
                  ? find_local(in, *module.globals, "__all__")
                  : nullptr;
  const auto* const names = all ? sequence_of(all) : nullptr;
  if (names == nullptr) return !name.starts_with('_');
  return std::ranges::any_of(
      *names, [&](Value listed) { return text_of(listed) == nullptr || *text_of(listed) == name; });
}

Value exported_by(Interpreter& in, Value source, std::string_view name) {
  if (source->is<External>()) {
    // `typing` has two classes that are named like modules, and leaves them out of `__all__`.
    if ((name == "io" || name == "re") && source->as<External>()->name == "typing") return nullptr;
    Value value = name.starts_with('_') ? nullptr : submodule(in, source, name);
    const auto* const external = value ? value->as<External>() : nullptr;
    return external && !is_known_to_exist(*external) ? nullptr : value;
  }
  SourceModule* const module = as_source_module(source);
  if (module == nullptr || module->location.file.empty()) return nullptr;
  if (!module->has_started && module->location.folders.empty() &&
      !may_bind(in, module->location.file, name))
    return nullptr;
  load(in, *module);
  // A decorator that has yet to run may be what adds the name to `__all__`.
  if (const Variable* found = module->globals->variables.find(name);
      found && found->pending && !found->imported) {
    find_local(in, *module->globals, name);
  }
  if (!is_exported(in, *module, name)) return nullptr;
  if (Value value = find_local(in, *module->globals, name)) return value;
  return module->globals->variables.contains("__all__") ? submodule(in, module, name) : nullptr;
}

Value search_star_import(Interpreter& in, SourceModule& importer, size_t index,
                         std::string_view name) {
  const ast::ImportFrom& star = *importer.star_imports[index];
  Value source = source_of(in, importer, star);
  if (source == nullptr) {
    importer.doubt = missing_module(written_name(star), star.span);
    return nullptr;
  }
  auto searches = importer.star_searches;
  searches.emplace_back(name, index);
  const Override searching(importer.star_searches, searches);
  if (Value value = exported_by(in, source, name)) return value;

  const SourceModule* const module = as_source_module(source);
  if (module && module->doubt) importer.doubt = module->doubt;
  const auto* const external = source->as<External>();
  if (external && external->name != "typing" &&
      !(external->symbol && external->symbol->is_complete)) {
    importer.doubt = {fmt::format("not every name of `{}` is known", star.module), star.span};
  }
  return nullptr;
}

void import_star(Interpreter& in, SourceModule& importer, const ast::ImportFrom& statement) {
  commit(in);
  // As `from local_settings import *` does, it may replace what stands above it.
  const auto is_assigned = [](const auto& named) {
    return named.second.value && !named.first.starts_with("__");
  };
  if (std::ranges::any_of(importer.globals->variables, is_assigned) &&
      source_of(in, importer, statement) == nullptr)
    forget_settings(in, &importer, missing_module(written_name(statement), statement.span));
  importer.star_imports.push_back(&statement);
  importer.star_lookups.clear();
}

/// Whether a folder has an extension module of this name, whose source we cannot read.
bool has_extension(Interpreter& in, const std::vector<std::string>& folders,
                   std::string_view name) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return std::ranges::any_of(
        in.project().file_system().list(folder).value, [&](const FolderEntry& entry) {
          return package_of(entry.name) == name &&
                 (entry.name.ends_with(".so") || entry.name.ends_with(".pyd"));
        });
  });
}

/// Raises for a module that was not found, if it is certainly missing. Without an environment to
/// look in, it may be installed where the program runs, and then only one path raises.
void raise_if_missing(Interpreter& in, const SourceModule& importer, int level,
                      std::string_view module) {
  const size_t dot = module.rfind('.');
  const std::string_view parent_name = module.substr(0, dot == std::string_view::npos ? 0 : dot);
  Value parent = nullptr;
  if (level > 0 || !parent_name.empty()) {
    ast::ImportFrom parent_import{};
    parent_import.level = level;
    parent_import.module = parent_name;
    parent = source_of(in, importer, parent_import);
    if (parent == nullptr && !parent_name.empty())
      return raise_if_missing(in, importer, level, parent_name);
  }
  const SourceModule* const package = as_source_module(parent);
  if (has_extension(in, package ? package->location.folders : in.project().readable_folders(),
                    module.substr(dot + 1)))
    return;
  if (parent == nullptr && !in.project().has_search_paths()) {
    Value is_missing = in.boolean({});
    is_missing->fingerprint = fingerprint_of(module);
    if (!choose(in, *is_missing, fmt::format("`{}` is not installed", module),
                fmt::format("`{}` is installed", module)))
      return;
  }
  raise(in, "ModuleNotFoundError", std::string(module));
}

/// A module of the project fails to import if a package that it plainly imports is missing.
void require_own_imports(Interpreter& in, const SourceModule& module) {
  const std::string& path = module.location.file;
  const bool is_own = !path.empty() && ImportGraph::is_first_party(import_graph(in).file(path));
  const syntax::Tree* const tree = is_own ? in.project().tree(path) : nullptr;
  for (const ast::Stmt* statement : tree ? tree->body : ast::Block{}) {
    if (!statement->is<ast::Import>() && !statement->is<ast::ImportFrom>()) continue;
    for (const ImportLine& line : lines_of(*statement)) {
      const std::string_view package = package_of(line.module);
      if (line.level == 0 && !import_module(in, package, path))
        raise_if_missing(in, module, 0, package);
    }
  }
}

/// Within `try`, code may count on a failed import to raise at once.
void require_importable(Interpreter& in, SourceModule& importer, const ast::Stmt& statement,
                        const ast::ImportedName& imported) {
  const auto* const from = statement.as<ast::ImportFrom>();
  Value source = from ? source_of(in, importer, *from)
                      : import_module(in, imported.name.text, importer.location.file);
  if (source == nullptr)
    return raise_if_missing(in, importer, from ? from->level : 0,
                            from ? from->module : imported.name.text);
  SourceModule* const module = as_source_module(source);
  if (module && !module->has_started) require_own_imports(in, *module);
  const std::string_view name = imported.name.text;
  if (from && name != "*" && find_attribute(in, source, name) == nullptr &&
      !(module && has_extension(in, module->location.folders, name)))
    raise(in, "ImportError", std::string(name));
}

void run_body(Interpreter& in, SourceModule& module, bool is_main) {
  module.has_started = true;
  ++in.modules().version;
  Scope& scope = *module.globals;
  std::optional<ImportContext> context;
  if (!is_main) context.emplace(in);
  const Override place(in.here, in.here);
  bind_name(in, scope, "__name__", in.string(is_main ? "__main__" : module.name));
  const bool is_package = !module.location.folders.empty();
  const size_t dot = is_package ? module.name.size() : module.name.rfind('.');
  bind_name(in, scope, "__package__",
            in.string(module.name.substr(0, dot == std::string::npos ? 0 : dot)));
  if (is_package) {
    List* const folders = in.list({});
    for (const std::string& folder : module.location.folders)
      folders->items.push_back(in.string(folder));
    bind_name(in, scope, "__path__", folders);
  }
  if (module.location.file.empty()) return;
  bind_name(in, scope, "__file__", in.string(module.location.file));
  bind_name(in, scope, "__doc__", in.string({}));
  const syntax::Tree* const tree = in.project().tree(module.location.file);
  if (tree == nullptr) {
    module.doubt = {fmt::format("the module `{}` could not be read", module.name), in.here,
                    Doubt::Kind::UnreadFile, module.location.file};
    return;
  }
  for (const ast::Stmt* statement : tree->body) execute_top_level(in, scope, *statement);
  if (!is_main) note_writers(in, module);
}

/// Runs the files behind an import that patch others. Those that only lead there stay unrun, unless
/// running them is what decides whether they do.
void run_side_effects(Interpreter& in, ImportGraph::File& file) {
  ImportGraph& graph = import_graph(in);
  if (!graph.has_side_effects(file) || !in.modules().side_effects_run.insert(&file)) return;
  bool must_run = graph.patches(file);
  for (const auto& [imported, is_conditional] : graph.links(file)) {
    if (must_run) break;
    if (is_conditional) {
      must_run =
          graph.has_side_effects(*imported) && !in.modules().side_effects_run.contains(imported);
    } else {
      run_side_effects(in, *imported);
    }
  }
  if (must_run) load(in, module_in_file(in, ImportGraph::path_of(file)));
}

void note_late_import(Interpreter& in, ImportGraph::File& file) {
  std::vector<ImportGraph::File*>& late = in.modules().late_imports;
  if (std::ranges::count(late, &file) > 0) return;
  late.push_back(&file);
  ++in.modules().version;
}

/// Runs those of the files that a statement imports that cannot wait.
void run_eager_imports(Interpreter& in, const Scope& scope, const ast::Stmt& statement) {
  const std::string& path = scope.module->location.file;
  if (path.empty()) return;
  ImportGraph& graph = import_graph(in);
  ImportGraph::File& importer = graph.file(path);
  const bool is_late = scope.kind != Scope::Kind::Module;
  if (!ImportGraph::is_first_party(importer) || (!is_late && !graph.has_side_effects(importer)))
    return;
  for (ImportGraph::File* file : graph.imports(importer, statement)) {
    if (is_late) note_late_import(in, *file);
    run_side_effects(in, *file);
  }
}

/// In `net/train.py`, `from net import` reads `net/net.py` when it is run as a script, although an
/// `__init__.py` makes a package of the folder. Null if there is no such file.
Value hidden_neighbour(Interpreter& in, const SourceModule& importer, const ast::ImportFrom& from) {
  if (from.level != 0 || importer.is_dependency) return nullptr;
  const ModuleLocation folder{"", {std::string(paths::parent(importer.location.file))}};
  const auto& found = in.project().find_submodule(folder, from.module);
  return found && found->file != importer.location.file ? &module_at(in, *found) : nullptr;
}

}  // namespace

SourceModule& blank_module(Interpreter& in, std::string name) {
  auto* const module = in.make<SourceModule>();
  module->name = std::move(name);
  module->globals = in.frames().captured_scopes.emplace_back(std::make_unique<Scope>()).get();
  module->globals->module = module;
  module->globals->is_captured = true;
  return *module;
}

SourceModule& module_in_file(Interpreter& in, const std::string& path) {
  ModuleLocation location{path, {}};
  if (path.ends_with("/__init__.py")) location.folders.push_back(path.substr(0, path.rfind('/')));
  return module_at(in, location);
}

void load(Interpreter& in, SourceModule& module) {
  if (!module.has_started) run_body(in, module, false);
}

void load_or_defer(Interpreter& in, SourceModule& module) {
  if (module.has_started || module.location.file.empty()) return;
  ImportGraph& graph = import_graph(in);
  ImportGraph::File& file = graph.file(module.location.file);
  if (in.is_importing && ImportGraph::is_first_party(file)) {
    note_late_import(in, file);
    run_side_effects(in, file);
  } else {
    load(in, module);
  }
}

SourceModule& run_as_main(Interpreter& in, const std::string& path) {
  SourceModule& module = blank_module(in, in.project().module_name(path));
  module.location = module_in_file(in, path).location;
  in.modules().all.push_back(&module);
  if (in.checkpoint)
    in.checkpoint->on_undo([&modules = in.modules(), &module] {
      std::erase(modules.all, &module);
      modules.skipped.clear();
    });
  in.libraries().main_script = path;
  run_body(in, module, true);
  return module;
}

Doubt missing_module(std::string_view module, Span place) {
  return {fmt::format("the module `{}` was not found", module), place, Doubt::Kind::MissingModule,
          std::string(module)};
}

ImportGraph& import_graph(Interpreter& in) {
  std::shared_ptr<ImportGraph>& graph = in.modules().graph;
  if (!graph) graph = std::make_shared<ImportGraph>(in.project());
  return *graph;
}

Value import_module(Interpreter& in, std::string_view dotted_name, std::string_view importer) {
  const size_t dot = dotted_name.find('.');
  Value package = top_level(in, dotted_name.substr(0, dot), importer);
  return dot == std::string_view::npos ? package
                                       : descend(in, package, dotted_name.substr(dot + 1));
}

Value source_of(Interpreter& in, const SourceModule& importer, const ast::ImportFrom& statement) {
  if (statement.level == 0) return import_module(in, statement.module, importer.location.file);
  const auto& package = in.project().find_relative(statement.level, importer.location.file);
  return package ? descend(in, &module_at(in, *package), statement.module) : nullptr;
}

Value module_attribute(Interpreter& in, SourceModule& module, const HashedName& name) {
  const Nesting nesting(in);
  if (Value model = module.is_dependency ? replacing_stand_in(in, module.name, name) : nullptr;
      model && model->is<External>())
    return model;
  load(in, module);
  Scope& globals = *module.globals;
  // A submodule goes before the star imports, which are costly to search, unless it may be hidden
  // by a function of its own name.
  Value child = globals.variables.contains(name) ? nullptr : submodule(in, &module, name);
  const bool is_starred = std::ranges::any_of(
      module.star_imports,
      [&](const ast::ImportFrom* star) { return star->module.ends_with(name); });
  if (child && !is_starred) return child;
  if (Value value = find_local(in, globals, name)) return value;
  if (Value late_child = child ? child : submodule(in, &module, name)) return late_child;
  if (globals.variables.contains("__getattr__")) {
    return call(in, find_local(in, globals, "__getattr__"), {in.string_of(name)});
  }
  return module.doubt ? in.unknown_because(*module.doubt) : nullptr;
}

void execute_import(Interpreter& in, Scope& scope, const ast::Stmt& statement) {
  SourceModule& importer = *scope.module;
  const auto* const from = statement.as<ast::ImportFrom>();
  run_eager_imports(in, scope, statement);
  for (const ast::ImportedName& name : from ? from->names : statement.to<ast::Import>().names) {
    if (in.frames().is_trying) require_importable(in, importer, statement, name);
    if (from && from->module == "__future__") {
      importer.has_string_annotations |= name.name.text == "annotations";
    } else if (from && name.name.text == "*") {
      import_star(in, importer, *from);
    } else {
      if (scope.kind == Scope::Kind::Class) {
        bind_name(in, scope, name_bound_by(name), resolve_import(in, importer, statement, name));
      } else {
        bind_lazily(scope, name_bound_by(name), statement, &name);
      }
    }
  }
}

Value resolve_import(Interpreter& in, SourceModule& importer, const ast::Stmt& statement,
                     const ast::ImportedName& imported) {
  const Override place(in.here, statement.span);
  const std::string_view name = imported.name.text;
  const auto* const from = statement.as<ast::ImportFrom>();
  if (from == nullptr) {
    const std::string_view bound = imported.alias.text.empty() ? name_bound_by(imported) : name;
    Value module = import_module(in, bound, importer.location.file);
    return module ? module : in.unknown_because(missing_module(bound, in.here));
  }
  if (from->level == 0 && is_modelled_package(package_of(from->module))) {
    if (Value value = find_library_value(in, from->module, name)) {
      return value;
    }
  }
  Value source = source_of(in, importer, *from);
  if (source == nullptr) return in.unknown_because(missing_module(written_name(*from), in.here));
  if (Value value = find_attribute(in, source, name)) return value;
  Value neighbour = hidden_neighbour(in, importer, *from);
  if (Value value = neighbour ? find_attribute(in, neighbour, name) : nullptr) return value;
  return in.unknown(fmt::format("`{}` was not found in `{}`", name, written_name(*from)));
}

Value star_import_of(Interpreter& in, SourceModule& module, std::string_view name, size_t skipped) {
  if (const auto* known = module.star_lookups.find(name))
    return known->second >= skipped ? known->first : nullptr;
  const Nesting nesting(in);
  name = in.intern(name);
  bool is_final = skipped == 0;
  for (size_t index = module.star_imports.size(); index-- > skipped;) {
    // In a cycle of imports, a module sees only what the other star imports give.
    if (std::ranges::count(module.star_searches, std::pair(name, index)) > 0) {
      is_final = false;
      continue;
    }
    if (Value value = search_star_import(in, module, index, name)) {
      module.star_lookups[name] = {value, index};
      return value;
    }
  }
  if (is_final) module.star_lookups[name] = {nullptr, 0};
  return nullptr;
}

}  // namespace scriptlint::eval
