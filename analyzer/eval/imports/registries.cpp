#include "analyzer/eval/imports/registries.h"

#include <algorithm>

#include "analyzer/eval/imports/deferred.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/objects.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

bool has_started(Interpreter& in, const ImportGraph::File& file) {
  const SourceModule* const module = in.modules().by_path.get(ImportGraph::path_of(file));
  return module && module->has_started;
}

/// Null unless it is a registry that something may yet fill.
Registry* unfilled(Interpreter& in, const Dict& dict) {
  ModuleTable& modules = in.modules();
  const auto found =
      dict.may_be_registry ? modules.registries.find(&dict) : modules.registries.end();
  return found == modules.registries.end() || found->second.filled_at == modules.version
             ? nullptr
             : &found->second;
}

/// The files that Python would have run by now and we have not: those of the project, and those of
/// the package that the module `home` is in.
std::vector<ImportGraph::File*> skipped_imports(Interpreter& in, std::string_view home) {
  ImportGraph& graph = import_graph(in);
  const std::string_view package = package_of(home);
  auto& known = in.modules().skipped[std::string(package)];
  std::vector<ImportGraph::File*>& skipped = known.second;
  if (std::exchange(known.first, in.modules().version) == in.modules().version) return skipped;
  skipped.clear();
  PointerSet seen;
  const std::function<void(ImportGraph::File&)> visit = [&](ImportGraph::File& file) {
    if (!seen.insert(&file)) return;
    if (!ImportGraph::is_first_party(file) &&
        package_of(in.project().module_name(ImportGraph::path_of(file))) != package)
      return;
    if (!has_started(in, file) && ImportGraph::path_of(file) != in.libraries().main_script)
      skipped.push_back(&file);
    for (ImportGraph::File* imported : graph.imports(file)) visit(*imported);
  };
  for (const SourceModule* module : in.modules().all) {
    if (module->has_started && !module->location.file.empty())
      visit(graph.file(module->location.file));
  }
  for (ImportGraph::File* file : in.modules().late_imports) visit(*file);
  return skipped;
}

/// Runs the skipped imports whose outlines hold one of the words, and the packages that may import
/// more than their outlines show, as by scanning their folder.
bool run_where(Interpreter& in, std::string_view home, const std::vector<std::string>& words,
               std::vector<SourceModule*>* started = nullptr) {
  ReadLog::note(ImportGraph::outlines);
  bool any_ran = false;
  for (ImportGraph::File* file : skipped_imports(in, home)) {
    const std::string& path = ImportGraph::path_of(*file);
    const Outline& outline = import_graph(in).outline(*file);
    const auto holds = [&](const std::string& word) {
      return import_graph(in).top_level_has(*file, word);
    };
    if (!((!outline.actions.empty() && path.ends_with("/__init__.py")) ||
          std::ranges::any_of(words, holds)) ||
        has_started(in, *file))
      continue;
    SourceModule& module = module_in_file(in, path);
    load(in, module);
    if (started) started->push_back(&module);
    any_ran = true;
  }
  return any_ran;
}

template <class Test>
bool run_registrations(Interpreter& in, const Test& is_wanted) {
  std::vector<Registration>& waiting = in.modules().registrations;
  std::vector<Registration> wanted;
  std::ranges::copy_if(waiting, std::back_inserter(wanted), is_wanted);
  if (wanted.empty()) return false;
  std::erase_if(waiting, is_wanted);
  for (const Registration& each : wanted)
    find_local(in, *each.module->globals, each.function->name.text);
  return true;
}

/// Whether the statement defines something through which other files can reach one of the names.
bool leads_to(const ast::Stmt& statement, bool is_home, const NameTable<bool>& names) {
  const auto is_named = [&](const ast::Name* name) {
    return name && names.contains({name->id, name->hash});
  };
  const ast::Stmt* const whole = &statement;
  ast::Block code = statement.is<ast::Assign>() ? ast::Block(&whole, 1) : ast::Block();
  if (const auto* function = statement.as<ast::FunctionDef>()) code = function->body;
  bool found = false;
  if (const auto* cls = statement.as<ast::ClassDef>()) {
    found = std::ranges::any_of(cls->bases,
                                [&](const ast::Expr* base) { return is_named(root_of(*base)); });
    if (is_home) code = cls->body;
  }
  ast::walk(code, {.statement = [&](const ast::Stmt&) { return !found; },
                   .expression =
                       [&](const ast::Expr& part) {
                         found |= is_named(part.as<ast::Name>());
                         return !found;
                       }});
  return found;
}

/// Adds the module's functions and classes through which other files can reach these names.
void add_handles(Interpreter& in, const SourceModule& module, bool is_home,
                 NameTable<bool>& handles) {
  const syntax::Tree* const tree = in.project().tree(module.location.file);
  std::vector<const ast::Stmt*> others;
  if (tree) others.assign(tree->body.begin(), tree->body.end());
  for (size_t known = 0; std::exchange(known, handles.size()) < handles.size();) {
    std::erase_if(others, [&](const ast::Stmt* statement) {
      if (!leads_to(*statement, is_home, handles)) return false;
      for (const std::string_view name : names_bound_by(*statement)) handles[name] = true;
      return true;
    });
  }
}

}  // namespace

void note_registry(Interpreter& in, Dict& dict) {
  const auto [home, maker] = in.modules().running;
  if (home == nullptr) return;
  dict.may_be_registry = true;
  in.modules().registries.try_emplace(&dict, Registry{home, maker});
}

void note_writers(Interpreter& in, SourceModule& module) {
  ImportGraph& graph = import_graph(in);
  std::vector<std::string> patchers;
  for (const auto& [function, global] : graph.writers(graph.file(module.location.file))) {
    Value value = module.globals->variables.get(global).value;
    if (Dict* table = value ? table_in(value) : nullptr) {
      table->may_be_registry = true;
      in.modules()
          .registries.try_emplace(table, Registry{&module})
          .first->second.fillers.push_back(function);
    } else if (value && (value->is<Class>() || value->is<List>())) {
      patchers.push_back(lower_case(function));
    }
  }
  // No lookup would tell us to run the callers of these.
  if (!patchers.empty()) run_where(in, module.name, patchers);
}

bool supply_key(Interpreter& in, const Dict& dict, std::string_view key) {
  const Registry* const registry = unfilled(in, dict);
  // Nothing else can have filled a table that the running statement is still making.
  if (registry == nullptr || (in.is_importing && registry->maker == in.modules().running.second))
    return false;
  const std::string word = lower_case(key);
  const auto names_key = [&](const Registration& each) {
    return each.name == word || (each.decorators.size() > key.size() &&
                                 search(each.decorators, word) != std::string_view::npos);
  };
  if (run_registrations(in, names_key)) return true;
  if (in.is_importing) {
    // An import that looks for a key mostly makes sure that its own is new, unless it builds
    // something by name, as in `model = create("resnet")`.
    const auto [importer, statement] = in.modules().running;
    return importer && importer != registry->home && !importer->is_dependency &&
           statement->is<ast::Assign>() && run_where(in, registry->home->name, {word});
  }
  // What mentions the key is likeliest to supply it, and spares us the rest.
  return run_where(in, registry->home->name, {word}) || fill_registry(in, dict);
}

bool fill_registry(Interpreter& in, const Dict& dict) {
  Registry* const registry = in.is_importing ? nullptr : unfilled(in, dict);
  if (registry == nullptr) return false;
  NameTable<bool> handles;
  for (const std::string_view name :
       registry->maker ? names_bound_by(*registry->maker) : std::vector<std::string_view>{})
    handles[name] = true;
  // A table that a decorator makes on first use, as one for each base class, is that decorator's.
  const auto* const first = registry->maker ? registry->maker->as<ast::ClassDef>() : nullptr;
  for (const ast::Expr* decorator : first ? first->decorators : ast::Exprs{}) {
    const auto* const call = decorator->as<ast::Call>();
    if (const ast::Name* root = root_of(call ? *call->callee : *decorator))
      handles[root->id] = true;
  }
  for (const std::string_view name : registry->fillers) handles[name] = true;
  add_handles(in, *registry->home, true, handles);
  bool any_ran = false;
  for (bool has_grown = true; has_grown;) {
    std::vector<std::string> words;
    for (const auto& handle : handles) words.push_back(lower_case(handle.first));
    std::vector<SourceModule*> started;
    has_grown = run_where(in, registry->home->name, words, &started);
    for (const SourceModule* module : started) add_handles(in, *module, false, handles);
    any_ran |= has_grown;
  }
  any_ran |= run_registrations(in, [&](const Registration& each) {
    return std::ranges::any_of(in.modules().fills.at(each.function),
                               [&](const Dict* filled) { return filled == &dict; });
  });
  registry->filled_at = in.modules().version;
  return any_ran;
}

bool run_skipped_imports(Interpreter& in, const Dict& dict) {
  const auto registry = in.modules().registries.find(&dict);
  return registry != in.modules().registries.end() &&
         run_skipped_imports(in, *registry->second.home);
}

bool run_skipped_imports(Interpreter& in, const SourceModule& home) {
  const bool any_ran = run_where(in, home.name, {""});
  return run_registrations(in, [](const Registration&) { return true; }) || any_ran;
}

void run_imports_naming(Interpreter& in, std::string_view key) {
  run_where(in, "", {lower_case(key)});
}

Dict* table_in(Value value) {
  const auto* const set = opaque_as<Set>(value);
  return set ? set->members : value->as<Dict>();
}

bool has_skipped_imports(Interpreter& in) {
  ImportGraph& graph = import_graph(in);
  return std::ranges::any_of(in.modules().all, [&](const SourceModule* module) {
    if (!module->has_started || module->location.file.empty()) return false;
    ImportGraph::File& importer = graph.file(module->location.file);
    return ImportGraph::is_first_party(importer) &&
           std::ranges::any_of(graph.imports(importer), [&](const ImportGraph::File* file) {
             return ImportGraph::is_first_party(*file) && !has_started(in, *file);
           });
  });
}

}  // namespace scriptlint::eval
