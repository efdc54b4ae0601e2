#pragma once

#include <string_view>

#include "analyzer/eval/language/scope.h"

/// A registry is a dict that other modules fill as they are imported. Imports are lazy, so before
/// a key is believed missing, those that may supply it are run.
namespace scriptlint::eval {

/// An import has made this dict empty.
void note_registry(Interpreter& in, Dict& dict);
/// To be called when a module's body has run. Its functions may be how others change its globals.
void note_writers(Interpreter& in, SourceModule& module);

/// The dict that a dict or a set keeps its keys in. Null for any other value.
Dict* table_in(Value value);

/// Runs what may add this key. Gives whether anything ran, in which case it is worth asking again.
bool supply_key(Interpreter& in, const Dict& dict, std::string_view key);
/// Runs what may add any key.
bool fill_registry(Interpreter& in, const Dict& dict);
/// The last resort before a KeyError: runs every import that was skipped.
bool run_skipped_imports(Interpreter& in, const Dict& dict);
/// The same for anything else that this module has made.
bool run_skipped_imports(Interpreter& in, const SourceModule& home);
/// For the table of a stand-in, which is in no module: runs the project's skipped imports that may
/// add this key.
void run_imports_naming(Interpreter& in, std::string_view key);

/// Whether the program has imported a file of the project that has not run.
bool has_skipped_imports(Interpreter& in);

}  // namespace scriptlint::eval
