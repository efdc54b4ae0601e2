#pragma once

#include <string_view>

#include "analyzer/eval/interpreter.h"

/// A stand-in is a model of a library that is written in Python, in the folder `python`. Its syntax
/// has no spans, so whatever it does happens at the user's call. A name that it lacks is unknown.
namespace scriptlint::eval {

/// Whether this top-level package, which is not of the standard library, is never read from source.
bool has_stand_in(std::string_view package);
/// Whether this part of an installed package is never read from source, though the rest is.
bool is_unread_subpackage(std::string_view dotted_name);
/// Runs a `class` at the top of a stand-in, which waits until its name is read.
void define_stand_in_class(Interpreter& in, Scope& globals, const ast::ClassDef& definition);
/// Whether a stand-in would be asked for this name.
bool may_have_stand_in(std::string_view dotted_name);

/// The class or constant of this public name. Null if there is none, and for a function, which
/// stays an `External` so that no compiler looks into it.
Value find_stand_in(Interpreter& in, std::string_view dotted_name);
/// Null if no stand-in has a function of this public name.
Value call_stand_in(Interpreter& in, std::string_view dotted_name, const Arguments& arguments);

/// What takes the place of this class or function of a package that is read from source, or null.
Value replacing_stand_in(Interpreter& in, std::string_view module, std::string_view name);

}  // namespace scriptlint::eval
