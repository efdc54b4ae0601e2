// Finding modules by name while the program runs: `sys.path`, `sys.modules` and dotted paths.

#include "analyzer/eval/library/files/module_files.h"

#include <algorithm>

#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/words.h"

namespace scriptlint::eval {
namespace {

/// A stand-in has no file, so it imports as the code that called it does.
Value import_here(Interpreter& in, std::string_view name) {
  if (Value module = registered_module(in, name)) return module;
  const Scope* const scope = in.frames().calling_scope;
  std::string importer = scope ? scope->module->location.file : "";
  if (importer.empty()) importer = in.libraries().main_script;
  if (importer.empty() && in.here) importer = in.here.file->path();
  return import_module(in, name, importer);
}

/// See `locate` in _host.pyi.
Value locate(Interpreter& in, const Arguments& arguments) {
  if (text_of(arguments[0]) == nullptr) return in.unknown_from(*arguments[0]);
  const std::string_view path = need_text(arguments[0]);
  size_t end = path.find('.');
  Value found = import_here(in, package_of(path));
  if (found == nullptr) found = find_library_value(in, "builtins", package_of(path));
  if (found == nullptr && end != std::string_view::npos)
    return in.unknown_because(missing_module(package_of(path), in.here));
  while (found && end != std::string_view::npos) {
    const size_t start = end + 1;
    end = path.find('.', start);
    const bool may_be_module = found->is<Module>() && end != std::string_view::npos;
    Value module = may_be_module ? import_here(in, path.substr(0, end)) : nullptr;
    found = module ? module : find_attribute(in, found, path.substr(start, end - start));
  }
  return found ? found : in.none();
}

Value module_folder(Interpreter& in, const Arguments& arguments) {
  Value module = text_of(arguments[0]) ? import_here(in, need_text(arguments[0])) : arguments[0];
  if (module == nullptr)
    return in.unknown_because(missing_module(need_text(arguments[0]), in.here));
  const ModuleLocation& location = need<SourceModule>(module).location;
  if (!location.folders.empty()) return in.string(location.folders.front());
  if (location.file.empty()) throw NotKnown{module};
  return in.string(std::string(paths::parent(location.file)));
}

bool defines(Interpreter& in, const std::string& path, std::string_view name) {
  const SourceFile* const file = in.project().source(path);
  if (file == nullptr || search(file->text(), name) == std::string_view::npos) return false;
  ImportGraph& graph = import_graph(in);
  if (!syntax::has_word(graph.outline(graph.file(path)).top_level, lower_case(name))) return false;
  const syntax::Tree* const tree = in.project().tree(path);
  return tree && std::ranges::any_of(tree->body, [&](const ast::Stmt* statement) {
           const auto* const cls = statement->as<ast::ClassDef>();
           const auto* const function = statement->as<ast::FunctionDef>();
           return (cls && cls->name.text == name) || (function && function->name.text == name);
         });
}

void find_definitions(Interpreter& in, const std::string& folder, std::string_view name,
                      List& modules) {
  for (const FolderEntry& entry : entries_of(in, folder).value_or(std::vector<FolderEntry>{})) {
    const std::string path = paths::join(folder, entry.name);
    if (entry.kind == FileKind::Folder && !entry.is_link) find_definitions(in, path, name, modules);
    if (entry.kind == FileKind::File && path.ends_with(".py") && defines(in, path, name))
      modules.items.push_back(in.string(in.project().module_name(path)));
  }
}

Value modules_defining(Interpreter& in, const Arguments& arguments) {
  List* const modules = in.list({});
  find_definitions(in, need_text(arguments[0]), need_text(arguments[1]), *modules);
  return modules;
}

/// The module of this name if it has run, or else null.
Value running_module(Interpreter& in, const std::string& name) {
  if (Value module = registered_module(in, name)) return module;
  for (SourceModule* module : in.modules().all) {
    Value own_name = module->globals->variables.get("__name__").value;
    if (own_name && text_of(own_name) && *text_of(own_name) == name) return module;
  }
  return nullptr;
}

Value loaded_module(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  Value module = running_module(in, name);
  if (module == nullptr) module = import_here(in, name);
  if (module == nullptr) throw NotKnown{arguments[1]};
  return module;
}

/// Our imports are lazy, so a module that has not run here may have in Python.
Value is_loaded(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  if (name == "torch" || running_module(in, name)) return in.boolean(true);
  if (in.project().has_search_paths() && !import_here(in, name)) return in.boolean(false);
  return derived(in, Kind::Bool, "is imported", {arguments[1]});
}

Value get_module(Interpreter& in, const Arguments& arguments) {
  if (truth(in, is_loaded(in, arguments))) return loaded_module(in, arguments);
  return arguments.size() > 2 ? arguments[2] : in.none();
}

Value register_module(Interpreter& in, const Arguments& arguments) {
  Dict*& modules = in.libraries().registered_modules;
  if (modules == nullptr) {
    modules = in.make<Dict>();
    modules->is_imported = true;
  }
  if (text_of(arguments[1])) dict_set(in, *modules, arguments[1], arguments[2]);
  return in.none();
}

}  // namespace

std::optional<ModuleLocation> find_on_added_path(Interpreter& in, std::string_view name,
                                                 bool is_found_elsewhere) {
  Value used = in.libraries().values.get("sys.path");
  const std::vector<Value>* const entries = used ? items_of(*unwrap(used)) : nullptr;
  if (entries == nullptr) return std::nullopt;
  ModuleLocation added;
  for (Value entry : *entries) {
    // The entry that no code of the user's made stands for all that were there at the start.
    if (!entry->origin && is_found_elsewhere) break;
    const std::string* const folder = entry->origin ? text_of(entry) : nullptr;
    if (folder &&
        kind_at(in, paths::join(folder->empty() ? "." : *folder, ".")) == FileKind::Folder)
      added.folders.push_back(*absolute_path(in, *folder));
  }
  if (added.folders.empty()) return std::nullopt;
  const auto& location = in.project().find_submodule(added, name);
  // A bare folder gives way to a real module anywhere on the path.
  return location && location->file.empty() && is_found_elsewhere ? std::nullopt : location;
}

Value registered_module(Interpreter& in, std::string_view dotted_name) {
  Dict* const modules = in.libraries().registered_modules;
  return modules ? dict_find(in, *modules, in.string_of(dotted_name)) : nullptr;
}

void add_module_files(Library& library) {
  library.add({
      {"sys.modules.__getitem__", loaded_module},
      {"sys.modules.__setitem__", register_module},
      {"sys.modules.__contains__", is_loaded, Kind::Bool},
      {"sys.modules.get", get_module},
      {"_host.module_folder", module_folder},
      {"_host.modules_defining", modules_defining},
  });
  library.add({"_host.locate", "pydoc.locate"}, locate);
  library.add_attributes({
      {"sys.modules", [](In in, Args) -> Value { return in.opaque("sys.modules"); }},
  });
}

}  // namespace scriptlint::eval
