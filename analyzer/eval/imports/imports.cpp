#include "analyzer/eval/imports/imports.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/imports/deferred.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/eval/values/open_values.h"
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
  if (!is_own && is_graph_library(name) && (location || !in.frames().is_trying)) {
    return graph_library_value(in, std::string(name));
  }
  return location ? &module_at(in, *location) : nullptr;
}

/// The module after `from`. Null if it is not found.
Value source_of(Interpreter& in, const SourceModule& importer, const ast::ImportFrom& statement) {
  if (statement.level == 0) return import_module(in, statement.module, importer.location.file);
  const auto& package = in.project().find_relative(statement.level, importer.location.file);
  return package ? descend(in, &module_at(in, *package), statement.module) : nullptr;
}

std::string written_name(const ast::ImportFrom& statement) {
  return std::string(statement.level, '.').append(statement.module);
}

std::string not_found(std::string_view module) {
  return fmt::format("the module `{}` was not found (see --search-path and --python)", module);
}

using syntax::is_word_byte;

/// Whether source text may bind a name at its top level. This spares us parsing most of the files
/// behind a star import.
bool may_bind(std::string_view text, std::string_view name) {
  for (size_t at = search(text, name); at != std::string_view::npos;
       at = search(text, name, at + 1)) {
    const size_t end = at + name.size();
    if (at > 0 && (is_word_byte(text[at - 1]) || text[at - 1] == '.')) continue;
    if (end < text.size() && is_word_byte(text[end])) continue;
    const size_t line_start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    const std::string_view before = text.substr(line_start, at - line_start);
    if (before.ends_with("def ") || before.ends_with("class ") || before.ends_with("as ") ||
        before.find("import") != std::string_view::npos) {
      return true;
    }
    // One of the targets of an assignment, or of the names in an import of several lines.
    const size_t next = text.find_first_not_of(' ', end);
    const bool starts_list = std::ranges::all_of(before, [](char c) {
      return is_word_byte(c) || std::string_view(" \t,=").find(c) != std::string_view::npos;
    });
    if (starts_list && (next == std::string_view::npos ||
                        std::string_view("=:,)\n#\\").find(text[next]) != std::string_view::npos)) {
      return true;
    }
  }
  return search(text, "import *") != std::string_view::npos ||
         search(text, "globals()") != std::string_view::npos;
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
    Value value = name.starts_with('_') ? nullptr : submodule(in, source, name);
    const auto* const external = value ? value->as<External>() : nullptr;
    return external && !is_known_to_exist(*external) ? nullptr : value;
  }
  SourceModule* const module = as_source_module(source);
  if (module == nullptr || module->location.file.empty()) return nullptr;
  if (!module->has_started && module->location.folders.empty()) {
    const SourceFile* const file = in.project().source(module->location.file);
    if (file && !may_bind(file->text(), name)) return nullptr;
  }
  load(in, *module);
  // A decorator that has yet to run may be what adds the name to `__all__`.
  if (const auto found = module->globals->variables.find(name);
      found != module->globals->variables.end() && found->second.pending &&
      !found->second.imported) {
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
    importer.doubt = {not_found(written_name(star)), star.span};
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
  importer.star_imports.push_back(&statement);
  importer.star_lookups.clear();
  if (!in.frames().is_trying) return;
  if (source_of(in, importer, statement) == nullptr) {
    importer.star_imports.pop_back();
    raise(in, "ModuleNotFoundError", written_name(statement));
  }
}

/// Within `try`, code may count on a failed import to raise at once.
void require_importable(Interpreter& in, SourceModule& importer, const ast::Stmt& statement,
                        const ast::ImportedName& imported) {
  const auto* const from = statement.as<ast::ImportFrom>();
  Value source = from ? source_of(in, importer, *from)
                      : import_module(in, imported.name.text, importer.location.file);
  if (source == nullptr) {
    raise(in, "ModuleNotFoundError", from ? written_name(*from) : std::string(imported.name.text));
  }
  if (from && find_attribute(in, source, imported.name.text) == nullptr) {
    raise(in, "ImportError", std::string(imported.name.text));
  }
}

void run_body(Interpreter& in, SourceModule& module, bool is_main) {
  module.has_started = true;
  Scope& scope = *module.globals;
  const Override place(in.here, in.here);
  bind_name(in, scope, "__name__", in.string(is_main ? "__main__" : module.name));
  if (module.location.file.empty()) return;
  bind_name(in, scope, "__file__", in.string(module.location.file));
  bind_name(in, scope, "__doc__", in.string({}));

  const syntax::Tree* const tree = in.project().tree(module.location.file);
  if (tree == nullptr) {
    module.doubt = {fmt::format("the module `{}` could not be read", module.name), in.here};
    return;
  }
  // An import is no part of whatever happened to need it first.
  const Override importing(in.is_importing, !is_main);
  const Override speculating(in.path().is_speculating, !is_main);
  const Override trying(in.frames().is_trying, false);
  const Override loop(in.frames().open_loop, {});
  for (const ast::Stmt* statement : tree->body) execute_top_level(in, scope, *statement);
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

void run_as_main(Interpreter& in, SourceModule& module) { run_body(in, module, true); }

Value import_module(Interpreter& in, std::string_view dotted_name, std::string_view importer) {
  const size_t dot = dotted_name.find('.');
  Value package = top_level(in, dotted_name.substr(0, dot), importer);
  return dot == std::string_view::npos ? package
                                       : descend(in, package, dotted_name.substr(dot + 1));
}

Value module_attribute(Interpreter& in, SourceModule& module, std::string_view name) {
  const Nesting nesting(in);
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
    return call(in, find_local(in, globals, "__getattr__"), {in.string(std::string(name))});
  }
  if (!module.doubt) return nullptr;
  Unknown* const unknown = in.unknown({});
  unknown->doubt = *module.doubt;
  return unknown;
}

void execute_import(Interpreter& in, Scope& scope, const ast::Stmt& statement) {
  SourceModule& importer = *scope.module;
  const auto* const from = statement.as<ast::ImportFrom>();
  if (scope.kind == Scope::Kind::Module) importer.imports.push_back(&statement);
  for (const ast::ImportedName& name : from ? from->names : statement.to<ast::Import>().names) {
    if (from && from->module == "__future__") {
      importer.has_string_annotations |= name.name.text == "annotations";
    } else if (from && name.name.text == "*") {
      import_star(in, importer, *from);
    } else {
      if (in.frames().is_trying) require_importable(in, importer, statement, name);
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
    return module ? module : in.unknown(not_found(bound));
  }
  if (from->level == 0 && is_modelled_package(package_of(from->module))) {
    if (Value value = find_library_value(in, from->module, name)) {
      return value;
    }
  }
  Value source = source_of(in, importer, *from);
  if (source == nullptr) return in.unknown(not_found(written_name(*from)));
  if (Value value = find_attribute(in, source, name)) return value;
  return in.unknown(fmt::format("`{}` was not found in `{}`", name, written_name(*from)));
}

Value star_import_of(Interpreter& in, SourceModule& module, std::string_view name, size_t skipped) {
  if (const auto known = module.star_lookups.find(name); known != module.star_lookups.end()) {
    return known->second.second >= skipped ? known->second.first : nullptr;
  }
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

std::vector<SourceModule*> imported_by(Interpreter& in, SourceModule& importer,
                                       const ast::Stmt& statement) {
  std::vector<SourceModule*> modules;
  const auto add = [&](Value module) {
    if (SourceModule* source = as_source_module(module)) modules.push_back(source);
  };
  if (const auto* from = statement.as<ast::ImportFrom>()) {
    Value source = source_of(in, importer, *from);
    add(source);
    for (const ast::ImportedName& name : from->names) {
      if (as_source_module(source)) add(submodule(in, source, name.name.text));
    }
  } else {
    for (const ast::ImportedName& name : statement.to<ast::Import>().names) {
      add(import_module(in, name.name.text, importer.location.file));
    }
  }
  return modules;
}

}  // namespace scriptlint::eval
