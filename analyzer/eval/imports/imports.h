#pragma once

#include <string>
#include <string_view>

#include "analyzer/eval/language/scope.h"

/// Imports are lazy, since most of what a file imports has no bearing on its models. One that may
/// change what another module owns runs at once, and one that may fill a registry when that is
/// read.
namespace scriptlint::eval {

class ImportGraph;

/// "a" for the module "a.b.c".
inline std::string_view package_of(std::string_view module_name) {
  return module_name.substr(0, module_name.find('.'));
}

/// A module with no file and no names.
SourceModule& blank_module(Interpreter& in, std::string name);
/// The module in this file. Its body has not run unless something needed it.
SourceModule& module_in_file(Interpreter& in, const std::string& path);
/// Runs its body as an import does, if that has not begun.
void load(Interpreter& in, SourceModule& module);
/// For an import by name. A package that imports all of its folder runs only what cannot wait.
void load_or_defer(Interpreter& in, SourceModule& module);
/// Runs a file as `python file.py` does, in a module that lasts as long as the run.
SourceModule& run_as_main(Interpreter& in, const std::string& path);

/// `import a.b.c` as written in `importer`; gives `c`. Null if it is not found.
Value import_module(Interpreter& in, std::string_view dotted_name, std::string_view importer);
/// The module after `from`. Null if it is not found.
Value source_of(Interpreter& in, const SourceModule& importer, const ast::ImportFrom& statement);
/// A global or a submodule. Null if there is certainly none.
Value module_attribute(Interpreter& in, SourceModule& module, const HashedName& name);

void execute_import(Interpreter& in, Scope& scope, const ast::Stmt& statement);
/// The value that an import binds to one of its names.
Value resolve_import(Interpreter& in, SourceModule& importer, const ast::Stmt& statement,
                     const ast::ImportedName& imported);
/// What the module's star imports give for a name, leaving out the first `skipped`. May be null.
Value star_import_of(Interpreter& in, SourceModule& module, std::string_view name, size_t skipped);

Doubt missing_module(std::string_view module, Span place);

ImportGraph& import_graph(Interpreter& in);

}  // namespace scriptlint::eval
